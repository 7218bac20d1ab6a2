// Calls by grpc-go and x/net/http2. With FAILS set, the server really fails in the way that a method's name says.
package peer

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/net/http2"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/stats"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"
)

const retries = `{"methodConfig": [{"name": [{}], "retryPolicy": {"maxAttempts": 3, "initialBackoff": "0.1s",
	"maxBackoff": "0.1s", "backoffMultiplier": 1, "retryableStatusCodes": ["UNAVAILABLE"]}}]}`

type counter struct {
	attempts int
}

func (*counter) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context { return ctx }
func (*counter) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context   { return ctx }
func (*counter) HandleConn(context.Context, stats.ConnStats)                       {}
func (c *counter) HandleRPC(_ context.Context, event stats.RPCStats) {
	if _, ok := event.(*stats.OutHeader); ok {
		c.attempts++
	}
}

type listener struct {
	net.Listener
	last atomic.Pointer[net.TCPConn]
}

func (l *listener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil {
		l.last.Store(conn.(*net.TCPConn))
	}
	return conn, err
}

func serve(t *testing.T, security credentials.TransportCredentials) string {
	inner, _ := net.Listen("tcp", "127.0.0.1:0")
	open := &listener{Listener: inner}
	var seen atomic.Int32
	server := grpc.NewServer(grpc.Creds(security), grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		method, _ := grpc.MethodFromServerStream(stream)
		stream.RecvMsg(&emptypb.Empty{})
		switch fault, isFirst := path.Base(method), seen.Add(1) == 1; {
		case os.Getenv("FAILS") == "":
		case fault == "outage", fault == "error" && isFirst, fault == "lost-answer" && isFirst:
			return status.Error(codes.Unavailable, "")
		case fault == "rate-limit":
			return status.Error(codes.ResourceExhausted, "")
		case fault == "reset" && isFirst:
			open.last.Load().SetLinger(0)
			open.last.Load().Close()
		case fault == "cut":
			stream.SendMsg(&emptypb.Empty{})
			return status.Error(codes.Unavailable, "")
		case fault == "hang":
			<-stream.Context().Done()
			return status.Error(codes.DeadlineExceeded, "")
		}
		return stream.SendMsg(&emptypb.Empty{})
	}))
	go server.Serve(open)
	t.Cleanup(server.Stop)
	return inner.Addr().String()
}

func TestGRPC(t *testing.T) {
	site := httptest.NewTLSServer(nil)
	t.Cleanup(site.Close)
	trust := site.Client().Transport.(*http.Transport).TLSClientConfig
	for _, scheme := range []string{"http", "https"} {
		for _, fault := range []string{"none", "error", "rate-limit", "reset", "lost-answer", "cut", "hang", "outage"} {
			t.Run(scheme+"-"+fault, func(t *testing.T) {
				t.Parallel()
				ours, theirs := insecure.NewCredentials(), insecure.NewCredentials()
				if scheme == "https" {
					ours, theirs = credentials.NewTLS(trust), credentials.NewServerTLSFromCert(&site.TLS.Certificates[0])
				}
				count := &counter{}
				conn, _ := grpc.NewClient(serve(t, theirs), grpc.WithTransportCredentials(ours), grpc.WithStatsHandler(count),
					grpc.WithDefaultServiceConfig(retries))
				defer conn.Close()
				ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
				defer cancel()
				err := Invoke(ctx, conn, "/test."+scheme+"/"+fault)
				fmt.Println("case", scheme, fault, status.Code(err), count.attempts)
			})
		}
	}
}

func TestNamedHost(t *testing.T) {
	if host := os.Getenv("NAMED_HOST"); host != "" {
		conn, _ := grpc.NewClient(host+":443", grpc.WithTransportCredentials(credentials.NewTLS(nil)))
		defer conn.Close()
		fmt.Println("named", status.Code(Invoke(context.Background(), conn, "/test.named/Get")))
	}
}

func TestHTTP2(t *testing.T) {
	secure, plain := httptest.NewUnstartedServer(http.NotFoundHandler()), httptest.NewUnstartedServer(http.NotFoundHandler())
	secure.EnableHTTP2 = true
	plain.Config.Protocols = new(http.Protocols)
	plain.Config.Protocols.SetUnencryptedHTTP2(true)
	secure.StartTLS()
	plain.Start()
	defer secure.Close()
	defer plain.Close()
	dial := func(_ context.Context, network, address string, _ *tls.Config) (net.Conn, error) {
		return net.Dial(network, address)
	}
	for url, transport := range map[string]*http2.Transport{
		secure.URL + "/x-net/https": {TLSClientConfig: secure.Client().Transport.(*http.Transport).TLSClientConfig},
		plain.URL + "/x-net/http":   {AllowHTTP: true, DialTLSContext: dial},
	} {
		status, err := Status(&http.Client{Transport: transport}, url)
		fmt.Println("case", "x-net", path.Base(url), status, err)
	}
}
