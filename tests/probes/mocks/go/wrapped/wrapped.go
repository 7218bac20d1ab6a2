// Package wrapped has a client whose own RoundTrippers lie between it and the default transport.
package wrapped

import (
	"net/http"
	"strings"
	"time"
)

type signing struct{ next http.RoundTripper }

func (s signing) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("X-Signed", "yes")
	return s.next.RoundTrip(request)
}

type retrying struct {
	http.RoundTripper
	attempts int
}

func (r *retrying) RoundTrip(request *http.Request) (response *http.Response, err error) {
	for i := 0; i < 3; i++ {
		r.attempts++
		request.Body, _ = request.GetBody()
		if response, err = r.RoundTripper.RoundTrip(request); err == nil && response.StatusCode < 500 {
			break
		}
		time.Sleep(100 * time.Millisecond)
	}
	return response, err
}

func Post(path string) (status, attempts int, err error) {
	retries := &retrying{RoundTripper: signing{http.DefaultTransport}}
	client := http.Client{Transport: retries}
	response, err := client.Post("https://api.test"+path, "application/json", strings.NewReader("{}"))
	if retries.RoundTripper.(signing).next != http.DefaultTransport {
		panic("the wrappers have changed")
	}
	if err != nil {
		return 0, retries.attempts, err
	}
	return response.StatusCode, retries.attempts, response.Body.Close()
}
