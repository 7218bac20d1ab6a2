package shop

import (
	"crypto/rand"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
)

// lane gives a base URL that has these rules, and checks its verdict when the test ends.
func lane(t *testing.T, rules string) string {
	name := rand.Text()
	var made struct{ URL string }
	control(t, "PUT", "lanes/"+name, rules, &made)
	t.Cleanup(func() {
		var verdict struct {
			Findings []struct{ Message string }
			Warnings []string
		}
		control(t, "GET", "verdict?lane="+name, "", &verdict)
		control(t, "DELETE", "lanes/"+name, "", nil)
		if len(verdict.Findings)+len(verdict.Warnings) > 0 {
			t.Errorf("%+v", verdict)
		}
	})
	return made.URL
}

func control(t *testing.T, method, path, rules string, answer any) {
	request, _ := http.NewRequest(method, os.Getenv("CHAOS_CONTROL_URL")+"/_chaos/"+path, strings.NewReader(rules))
	request.Header.Set("Content-Type", "application/yaml")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatalf("this test needs chaos-edge run: %v", err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	if response.StatusCode >= 300 || answer != nil && json.Unmarshal(body, answer) != nil {
		t.Fatalf("%s: %s", response.Status, body)
	}
}
