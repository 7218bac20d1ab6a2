package wrapped

import (
	"testing"

	"github.com/h2non/gock"
)

func TestOnce(t *testing.T) {
	defer gock.Off()
	gock.New("https://api.test").Post("/payments").MatchHeader("X-Signed", "yes").Reply(200)
	if status, attempts, err := Post("/payments"); status != 200 || attempts == 0 {
		t.Fatal(status, attempts, err)
	}
}

func TestRetried(t *testing.T) {
	defer gock.Off()
	gock.New("https://api.test").Post("/search").Reply(500)
	gock.New("https://api.test").Post("/search").Reply(200)
	if status, attempts, err := Post("/search"); status != 200 || attempts < 2 {
		t.Fatal(status, attempts, err)
	}
}
