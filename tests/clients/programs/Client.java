import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;

public class Client {
  private static final HttpClient CLIENT = HttpClient.newHttpClient();

  private static int get() throws Exception {
    var request = HttpRequest.newBuilder(URI.create("https://api.pay.test/java")).build();
    return CLIENT.send(request, BodyHandlers.ofString()).statusCode();
  }

  public static void main(String[] args) throws Exception {
    System.out.println("java " + get() + " " + get());
  }
}
