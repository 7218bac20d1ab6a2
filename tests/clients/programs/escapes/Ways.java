import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;

/** Gets /NAME from each host in the arguments, which may have a scheme, with both of the JDK's clients. */
public class Ways {
  public static void main(String[] places) throws Exception {
    var client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    for (var place : places) {
      var base = place.contains("://") ? place : "http://" + place;
      System.out.println(place + "/connection\n" + place + "/client");
      URI.create(base + "/connection").toURL().openStream().readAllBytes();
      client.send(HttpRequest.newBuilder(URI.create(base + "/client")).build(), BodyHandlers.discarding());
    }
  }
}
