package shop

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

var (
	server *httptest.Server
	drops  atomic.Int32
)

func handle(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.URL.Path == "/front":
		Get(context.Background(), http.DefaultClient, server.URL+"/behind")
	case r.URL.Path == "/dropped" && drops.Add(1) == 1:
		panic(http.ErrAbortHandler)
	}
	fmt.Fprint(w, r.Proto)
}

func TestMain(m *testing.M) {
	server = httptest.NewServer(http.HandlerFunc(handle))
	if os.Getenv("HELPER_URL") == "" {
		Get(context.Background(), http.DefaultClient, server.URL+"/main")
	}
	os.Exit(m.Run())
}

func get(t *testing.T, client *http.Client, url string) string {
	body, err := Get(context.Background(), client, url)
	if err != nil {
		t.Fatal(err)
	}
	return body
}

func TestTable(t *testing.T) {
	for _, name := range []string{"users", "users/1", "two words"} {
		path := strings.ReplaceAll(name, " ", "-")
		t.Run(name, func(t *testing.T) {
			t.Run("inner", func(t *testing.T) { get(t, http.DefaultClient, server.URL+"/table/"+path+"?q=a%20b") })
		})
	}
}

func TestParallel(t *testing.T) {
	var both sync.WaitGroup
	both.Add(2)
	for _, name := range []string{"a", "b"} {
		url := server.URL + "/parallel/" + name
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			both.Done()
			both.Wait()
			if err := InBackground(url); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestHandler(t *testing.T) {
	t.Run("front", func(t *testing.T) { get(t, http.DefaultClient, server.URL+"/front") })
}

func TestCleanup(t *testing.T) {
	t.Cleanup(func() { get(t, http.DefaultClient, server.URL+"/cleanup") })
}

func TestSkipped(t *testing.T) { t.Skip() }

func TestLimits(t *testing.T) {
	get(t, &http.Client{Timeout: time.Hour}, server.URL+"/limit/client")
	get(t, &http.Client{Transport: &http.Transport{ResponseHeaderTimeout: time.Minute}}, server.URL+"/limit/header")
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	Get(ctx, http.DefaultClient, server.URL+"/limit/unknown")
	ctx, cancel = context.WithTimeout(ctx, 10*time.Minute)
	defer cancel()
	Get(ctx, &http.Client{Timeout: time.Hour}, server.URL+"/limit/context")
}

func TestSilentRetry(t *testing.T) {
	client := &http.Client{Transport: &http.Transport{}}
	get(t, client, server.URL+"/warm")
	get(t, client, server.URL+"/dropped")
}

func TestHTTP2(t *testing.T) {
	secure := httptest.NewUnstartedServer(http.HandlerFunc(handle))
	secure.EnableHTTP2 = true
	secure.StartTLS()
	defer secure.Close()
	for _, path := range []string{"/h2/new", "/h2/reused"} {
		if protocol := get(t, secure.Client(), secure.URL+path); protocol != "HTTP/2.0" {
			t.Error(protocol)
		}
	}
}

type mock struct{}

func (mock) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: 200}, nil
}

func TestMock(t *testing.T) { get(t, &http.Client{Transport: mock{}}, server.URL+"/mock") }

func TestPorts(t *testing.T) {
	free, _ := net.Listen("tcp", "127.0.0.1:0")
	free.Close()
	address := free.Addr().String()
	Get(context.Background(), http.DefaultClient, "http://"+address+"/refused")
	fixed, err := net.Listen("tcp", address)
	if err != nil {
		t.Fatal(err)
	}
	defer fixed.Close()
	conn, _ := net.Dial("tcp", address)
	conn.Close()
}

func TestChild(t *testing.T) {
	child := exec.Command(os.Args[0], "-test.run=^TestHelper$")
	child.Env = append(os.Environ(), "HELPER_URL="+server.URL+"/child")
	if output, err := child.CombinedOutput(); err != nil {
		t.Fatal(string(output))
	}
}

func TestHelper(t *testing.T) {
	if url := os.Getenv("HELPER_URL"); url != "" {
		get(t, http.DefaultClient, url)
	}
}

func TestDeadline(t *testing.T) {
	deadline, _ := t.Deadline()
	get(t, http.DefaultClient, server.URL+"/lifted/"+strconv.FormatBool(time.Until(deadline) > 24*time.Hour))
}

func FuzzPath(f *testing.F) {
	f.Add("seed")
	f.Fuzz(func(t *testing.T, path string) { get(t, http.DefaultClient, server.URL+"/fuzz/"+path) })
}

func ExampleGet() {
	fmt.Println(Get(context.Background(), http.DefaultClient, server.URL+"/example"))
	// Output: HTTP/1.1 <nil>
}
