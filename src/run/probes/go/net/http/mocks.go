package http

import (
	"bytes"
	"context"
	"fmt"
	"internal/nettrace"
	"io"
	"net"
	"os"
	"reflect"
	"runtime"
	"strings"
	"sync/atomic"
	"time"
)

const chaosMaxBody = 8 << 20

var chaosHasMetFault atomic.Bool

// chaosMock asks a test's RoundTripper first, and then has a real Transport fetch its answer from the proxy.
type chaosMock struct{ mock RoundTripper }

// chaosMockReply is the MockReply of protocol.ts.
type chaosMockReply struct {
	Port     int
	MetFault bool
	Why      string
}

// chaosMocked goes beneath the program's own RoundTrippers: a cache is no upstream, and a retry has to meet the fault.
func chaosMocked(transport RoundTripper) (_ RoundTripper, end func()) {
	if _, isReal := transport.(*Transport); isReal || !runtime.ChaosIsOn || transport == nil {
		return transport, func() {}
	}
	if chaosIsTests(transport) {
		return chaosMock{transport}, func() {}
	}
	return chaosUnderWrappers(transport)
}

func chaosIsTests(transport RoundTripper) bool {
	isInTest := func(function reflect.Value) bool {
		found := runtime.FuncForPC(function.Pointer())
		if found == nil {
			return false
		}
		file, _ := found.FileLine(found.Entry())
		return strings.HasSuffix(file, "_test.go")
	}
	value := reflect.ValueOf(transport)
	kind := value.Type()
	if kind.Kind() == reflect.Func {
		return isInTest(value)
	}
	if _, isOurs := transport.(chaosInnerMock); isOurs {
		return false
	}
	for _, word := range []string{"mock", "gock", "fake", "stub"} {
		if strings.Contains(strings.ToLower(kind.String()), word) {
			return true
		}
	}
	if kind.Kind() == reflect.Pointer && kind.Elem().Implements(reflect.TypeOf(&transport).Elem()) {
		kind = kind.Elem()
	}
	method, _ := kind.MethodByName("RoundTrip")
	return isInTest(method.Func)
}

func chaosCanSweep() bool {
	call := nettrace.ChaosCurrent().Call
	// The clock of testing/synctest starts in 2000, and stands still while a socket is read.
	return call != nil && call.Goroutine == runtime.ChaosGoroutineID() && time.Now().Year() != 2000
}

func (m chaosMock) RoundTrip(req *Request) (*Response, error) {
	if !chaosCanSweep() {
		return m.mock.RoundTrip(req)
	}
	call := nettrace.ChaosCurrent().Call
	// A mock may change the request, or use its body up.
	sent := req.Clone(req.Context())
	req = req.WithContext(req.Context())
	body, isWhole := chaosRequestBody(req)
	what := call.Method + " " + call.URL
	tell := func(question string, fields nettrace.ChaosFields) (reply chaosMockReply) {
		fields["mock"] = question
		fields["call"] = nettrace.ChaosFields{
			"pid": os.Getpid(), "method": call.Method, "url": call.URL, "body": body, "frames": nettrace.ChaosFrames(),
			"hasTestsClient": reflect.TypeOf(m.mock) != reflect.TypeOf(DefaultTransport),
		}
		net.ChaosAskAside(fields, &reply)
		return reply
	}
	owedPort := func(question string) int {
		if !isWhole || !chaosHasMetFault.Load() {
			return 0
		}
		return tell(question, nettrace.ChaosFields{}).Port
	}
	if port := owedPort("about-to-ask"); port != 0 {
		if req.Body != nil {
			req.Body.Close()
		}
		return chaosFetch(sent, body, port, what, nil)
	}

	response, err := m.mock.RoundTrip(req)
	if call.ReachedTransport.Load() || req.Context().Err() != nil {
		return response, err
	}
	if err != nil || response == nil {
		if port := owedPort("refused"); port != 0 {
			return chaosFetch(sent, body, port, what, nil)
		}
		nettrace.ChaosRefused(what)
		return response, err
	}
	reply := chaosMockReply{Why: "a mock answers it, and its body or its answer's is a stream, or over 8 MiB"}
	if answer, ok := chaosInMemory(&response.Body); ok && isWhole {
		headers := []string{}
		for name, values := range response.Header {
			for _, value := range values {
				headers = append(headers, name, value)
			}
		}
		reply = tell("answered", nettrace.ChaosFields{"status": response.StatusCode, "headers": headers, "body": answer})
	}
	if reply.Port != 0 {
		return chaosFetch(sent, body, reply.Port, what, response)
	}
	if reply.Why != "" {
		call.ReachedTransport.Store(true)
		nettrace.ChaosUnswept(what, reply.Why)
	}
	return response, nil
}

// chaosFetch gives the mock's own response, if there is one and the real Transport meets no fault.
func chaosFetch(req *Request, body []byte, port int, what string, mocksOwn *Response) (*Response, error) {
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(net.ChaosDirect(ctx), "tcp", fmt.Sprintf("127.0.0.1:%d", port))
	}
	req.Body, req.ContentLength = NoBody, int64(len(body))
	if len(body) > 0 {
		req.Body = io.NopCloser(bytes.NewReader(body))
	}
	confined := &Transport{DialContext: dial, DialTLSContext: dial, DisableKeepAlives: true, DisableCompression: true}
	response, err := confined.RoundTrip(req)
	var reply chaosMockReply
	net.ChaosAskAside(nettrace.ChaosFields{"mock": "over", "port": port}, &reply)
	if reply.Why != "" {
		nettrace.ChaosUnswept(what, reply.Why)
	}
	if reply.MetFault {
		chaosHasMetFault.Store(true)
	}
	if reply.MetFault || mocksOwn == nil {
		return response, err
	}
	if err == nil {
		io.Copy(io.Discard, response.Body)
		response.Body.Close()
	}
	return mocksOwn, nil
}

func chaosRequestBody(req *Request) (body []byte, isWhole bool) {
	if req.GetBody == nil || req.Body == nil {
		return chaosInMemory(&req.Body)
	}
	reader, err := req.GetBody()
	if err == nil {
		defer reader.Close()
		body, err = io.ReadAll(reader)
	}
	return body, err == nil && len(body) <= chaosMaxBody
}

// chaosInMemory reads only what is in memory, since any other reader may wait or fail on purpose, and puts it back.
func chaosInMemory(place *io.ReadCloser) (body []byte, isWhole bool) {
	own := *place
	if own == nil || own == NoBody {
		return []byte{}, true
	}
	var inner any = own
	if value := reflect.ValueOf(own); strings.HasPrefix(value.Type().String(), "io.nopCloser") {
		inner = value.Field(0).Interface()
	}
	switch fmt.Sprintf("%T", inner) {
	case "*bytes.Reader", "*bytes.Buffer", "*strings.Reader", "*httpmock.dummyReadCloser":
	default:
		return nil, false
	}
	body, err := io.ReadAll(own)
	*place = struct {
		io.Reader
		io.Closer
	}{bytes.NewReader(body), own}
	return body, err == nil && len(body) <= chaosMaxBody
}
