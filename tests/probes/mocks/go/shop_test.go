package shop

import (
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
)

// once answers each of its paths once.
type once map[string]string

func (answers once) RoundTrip(request *http.Request) (*http.Response, error) {
	text, ok := answers[request.URL.Path]
	if !ok {
		return nil, errors.New("no answer")
	}
	delete(answers, request.URL.Path)
	return &http.Response{StatusCode: 200, Body: io.NopCloser(strings.NewReader(text))}, nil
}

func TestPay(t *testing.T) {
	if id, err := Pay(&http.Client{Transport: once{"/payments": "p1"}}); id != "p1" {
		t.Fatal(id, err)
	}
}

func TestPrices(t *testing.T) {
	if got := Prices(&http.Client{Transport: &once{"/prices": "1 2"}}); got != "1 2" {
		t.Fatalf("got %q, want %q", got, "1 2")
	}
}
