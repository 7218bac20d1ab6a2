package shop

import (
	"context"
	"io"
	"net/http"

	"example.test/lib"
)

func Get(ctx context.Context, client *http.Client, url string) (string, error) {
	request, _ := http.NewRequestWithContext(ctx, "GET", url, nil)
	response, err := client.Do(request) // site: get
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

func InBackground(url string) error {
	return lib.Fetch(url) // site: background
}
