// Package shop is the client under test. It has a bug, which the guide finds and mends.
package shop

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

var client = http.Client{Timeout: 2 * time.Second}

type Order struct{ ID int }

func PlaceOrder(apiURL, item string) (Order, error) {
	for attempt := 1; ; attempt++ {
		key := rand.Text()
		order, retryAfter, err := post(apiURL, item, key)
		if err == nil || attempt == 3 {
			return order, err
		}
		time.Sleep(max(retryAfter, time.Duration(attempt)*100*time.Millisecond))
	}
}

func post(apiURL, item, key string) (order Order, retryAfter time.Duration, err error) {
	request, err := http.NewRequest("POST", apiURL+"/orders", strings.NewReader(url.Values{"item": {item}}.Encode()))
	if err != nil {
		return order, 0, err
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Idempotency-Key", key)
	response, err := client.Do(request)
	if err != nil {
		return order, 0, err
	}
	defer response.Body.Close()
	if response.StatusCode >= 300 {
		return order, wait(response.Header.Get("Retry-After")), fmt.Errorf("the API answered %s", response.Status)
	}
	err = json.NewDecoder(response.Body).Decode(&order)
	return order, 0, err
}

// wait reads a Retry-After, which is a date or a number of seconds.
func wait(retryAfter string) time.Duration {
	if date, err := http.ParseTime(retryAfter); err == nil {
		return time.Until(date)
	}
	seconds, _ := strconv.Atoi(retryAfter)
	return time.Duration(seconds) * time.Second
}
