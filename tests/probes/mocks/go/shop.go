package shop

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"
)

func call(client *http.Client, method, path string) (string, error) {
	request, _ := http.NewRequest(method, "https://api.test"+path, io.NopCloser(strings.NewReader("{}")))
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != 200 {
		return "", fmt.Errorf("the status is %d", response.StatusCode)
	}
	text, err := io.ReadAll(response.Body)
	return string(text), err
}

func Pay(client *http.Client) (string, error) {
	if id, err := call(client, "POST", "/payments"); err == nil {
		return id, nil
	}
	time.Sleep(100 * time.Millisecond)
	return call(client, "POST", "/payments")
}

func Prices(client *http.Client) string {
	for _, path := range []string{"/prices", "/old-prices"} {
		if prices, err := call(client, "GET", path); err == nil {
			return prices
		}
	}
	return ""
}

func Note() error {
	_, err := call(http.DefaultClient, "POST", "/notes")
	return err
}

type Receipt struct{ text string }

func (r *Receipt) Text() string { return r.text }
