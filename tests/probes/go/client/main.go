// The program of differential.ts for net/http.
package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"
)

type call struct{ ID, Client, Method, URL, WarmUpURL string }

// The second has roots and a dialer of its own, and notes the addresses that its guard is shown.
func transportOf(name string, guarded *[]string) *http.Transport {
	if name == "default" {
		return http.DefaultTransport.(*http.Transport).Clone()
	}
	roots := x509.NewCertPool()
	ca, _ := os.ReadFile(os.Getenv("CA_FILE"))
	roots.AppendCertsFromPEM(ca)
	dialer := net.Dialer{Control: func(_, address string, _ syscall.RawConn) error {
		*guarded = append(*guarded, address)
		return nil
	}}
	return &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: roots},
		DialContext: func(ctx context.Context, _, address string) (net.Conn, error) {
			return dialer.DialContext(ctx, "tcp4", address)
		},
	}
}

func send(client *http.Client, method, url string, result map[string]any) error {
	var body io.Reader
	if method == "POST" {
		body = strings.NewReader("an order")
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	request, _ := http.NewRequestWithContext(ctx, method, url, body)
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	// No limit of the transport's covers a body that stalls.
	stalled := time.AfterFunc(client.Transport.(*http.Transport).ResponseHeaderTimeout, cancel)
	defer stalled.Stop()
	text, err := io.ReadAll(response.Body)
	result["status"], result["protocol"], result["body"] = response.StatusCode, response.Proto, string(text)
	if response.TLS != nil {
		result["issuer"] = response.TLS.PeerCertificates[0].Issuer.CommonName
	}
	return err
}

func play(c call) map[string]any {
	var guarded, chain []string
	limit, _ := time.ParseDuration(os.Getenv("TIMEOUT_MS") + "ms")
	transport := transportOf(c.Client, &guarded)
	// Client.Timeout words its error in one of two ways, by a race.
	transport.ResponseHeaderTimeout = limit
	client := &http.Client{Transport: transport}
	result := map[string]any{"id": c.ID}
	if c.WarmUpURL != "" {
		send(client, "GET", c.WarmUpURL, map[string]any{})
	}
	for err := send(client, c.Method, c.URL, result); err != nil; err = errors.Unwrap(err) {
		chain = append(chain, fmt.Sprintf("%T: %v", err, err))
	}
	result["errors"], result["guarded"] = chain, guarded
	return result
}

func main() {
	var calls []call
	json.Unmarshal([]byte(os.Getenv("CASES")), &calls)
	var all sync.WaitGroup
	for _, c := range calls {
		all.Add(1)
		go func(c call) {
			defer all.Done()
			line, _ := json.Marshal(play(c))
			fmt.Println(string(line))
		}(c)
	}
	all.Wait()
}
