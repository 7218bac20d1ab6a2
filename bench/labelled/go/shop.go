// Package shop is a correct client. mutants.ts breaks it, one line at a time.
package shop

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"sync"
	"time"
)

var (
	client = &http.Client{Timeout: time.Second}
	lock   sync.Mutex
	keys   struct{ Keys []string }
)

func get(path string, into any) error {
	response, err := client.Get(os.Getenv("CHAOS_URL") + path)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", path, response.Status)
	}
	return json.NewDecoder(response.Body).Decode(into)
}

func Recipients(names []string) ([]string, error) {
	var blocked []string
	if err := get("/blocked", &blocked); err != nil {
		return nil, fmt.Errorf("reading the blocked users: %w", err)
	}
	return slices.DeleteFunc(names, func(name string) bool { return slices.Contains(blocked, name) }), nil
}

func Key() (string, error) {
	lock.Lock()
	if err := get("/keys", &keys); err != nil {
		defer lock.Unlock()
		return "", err
	}
	defer lock.Unlock()
	return keys.Keys[0], nil
}
