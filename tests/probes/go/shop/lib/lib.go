// Package lib stands for a library that makes a call on a goroutine of its own, as errgroup does.
package lib

import "net/http"

func Fetch(url string) error {
	done := make(chan error)
	go func() {
		response, err := http.Get(url)
		if err == nil {
			response.Body.Close()
		}
		done <- err
	}()
	return <-done
}
