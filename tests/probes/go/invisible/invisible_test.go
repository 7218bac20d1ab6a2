// These pass alone, and must pass through the proxy. A path that starts with /carried is to be redirected.
package invisible

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httptrace"
	"net/url"
	"os"
	"strings"
	"syscall"
	"testing"
)

func serve(t *testing.T, start func(*httptest.Server), prepare ...func(*httptest.Server)) *httptest.Server {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		io.WriteString(w, r.Proto+" "+r.Host)
	}))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	for _, change := range prepare {
		change(server)
	}
	start(server)
	t.Cleanup(server.Close)
	return server
}

var plain, secure = (*httptest.Server).Start, (*httptest.Server).StartTLS

func expect(t *testing.T, client *http.Client, url, want string) *http.Response {
	t.Helper()
	response, err := client.Get(url)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); !strings.HasPrefix(string(body), want) {
		t.Errorf("got %q, want %q", body, want)
	}
	return response
}

func TestHTTP2(t *testing.T) {
	server := serve(t, secure, func(server *httptest.Server) { server.EnableHTTP2 = true })
	expect(t, server.Client(), server.URL+"/carried/h2", "HTTP/2.0")
}

func TestPinnedCertificate(t *testing.T) {
	for _, version := range []uint16{tls.VersionTLS12, tls.VersionTLS13} {
		server := serve(t, secure, func(server *httptest.Server) { server.TLS = &tls.Config{MaxVersion: version} })
		pin := func(state tls.ConnectionState) error {
			if !state.PeerCertificates[0].Equal(server.Certificate()) || state.Version != version {
				return errors.New("another server")
			}
			return nil
		}
		config := &tls.Config{InsecureSkipVerify: true, VerifyConnection: pin}
		client := &http.Client{Transport: &http.Transport{TLSClientConfig: config, ForceAttemptHTTP2: true}}
		response := expect(t, client, server.URL+"/carried/pinned", "HTTP/1.1")
		if err := pin(*response.TLS); err != nil || response.ProtoMajor != 1 {
			t.Error(err, response.Proto)
		}
	}
}

func TestUntrustedCertificate(t *testing.T) {
	if _, err := http.Get(serve(t, secure).URL); !errors.As(err, &x509.UnknownAuthorityError{}) {
		t.Error(err)
	}
}

func TestClientCertificate(t *testing.T) {
	server := serve(t, secure, func(server *httptest.Server) { server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert} })
	server.Client().Transport.(*http.Transport).TLSClientConfig.Certificates = server.TLS.Certificates
	expect(t, server.Client(), server.URL+"/direct", "HTTP/1.1")
}

func TestWrongScheme(t *testing.T) {
	if _, err := http.Get("https://" + serve(t, plain).Listener.Addr().String()); !errors.Is(err, http.ErrSchemeMismatch) {
		t.Error(err)
	}
}

func TestDialerThatChangesTheAddress(t *testing.T) {
	server := serve(t, plain)
	dial := func(network, _ string) (net.Conn, error) { return net.Dial(network, server.Listener.Addr().String()) }
	expect(t, &http.Client{Transport: &http.Transport{Dial: dial}}, "http://shop.localhost/carried/dialer", "HTTP/1.1 shop.localhost")
}

func TestGuard(t *testing.T) {
	server := serve(t, plain)
	address := server.Listener.Addr().String()
	dialer := net.Dialer{Control: func(_, address string, _ syscall.RawConn) error { return errors.New("not " + address) }}
	_, err := (&http.Client{Transport: &http.Transport{DialContext: dialer.DialContext}}).Get(server.URL)
	if err == nil || !strings.HasSuffix(err.Error(), "dial tcp "+address+": not "+address) {
		t.Error(err)
	}
}

func TestTrace(t *testing.T) {
	server := serve(t, plain)
	var seen []string
	ctx := httptrace.WithClientTrace(context.Background(), &httptrace.ClientTrace{
		ConnectStart: func(_, address string) { seen = append(seen, address) },
		GotConn:      func(info httptrace.GotConnInfo) { seen = append(seen, info.Conn.RemoteAddr().String()) },
	})
	request, _ := http.NewRequestWithContext(ctx, "GET", server.URL+"/carried/trace", nil)
	response, err := server.Client().Do(request)
	if address := server.Listener.Addr().String(); err != nil || response.Request != request || strings.Join(seen, " ") != address+" "+address {
		t.Error(err, seen)
	}
}

// The host has a stand-in, so its certificate is the proxy's.
func TestNamedHost(t *testing.T) {
	host := os.Getenv("NAMED_HOST")
	if host == "" {
		t.Skip()
	}
	for _, transport := range []*http.Transport{
		{Proxy: http.ProxyFromEnvironment},
		{TLSClientConfig: &tls.Config{RootCAs: x509.NewCertPool()}},
	} {
		ctx := httptrace.WithClientTrace(context.Background(), &httptrace.ClientTrace{GetConn: func(address string) {
			if address != host+":443" {
				t.Error("it went to", address)
			}
		}})
		request, _ := http.NewRequestWithContext(ctx, "GET", "https://"+host+"/carried/named", nil)
		if _, err := transport.RoundTrip(request); err != nil {
			t.Error(err)
		}
	}
}

func TestOwnProxy(t *testing.T) {
	proxy, _ := url.Parse(serve(t, plain).URL)
	expect(t, &http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(proxy)}}, "http://shop.localhost/direct", "HTTP/1.1 shop.localhost")
}
