package shop

import (
	"slices"
	"testing"
)

func TestRecipients(t *testing.T) {
	got, err := Recipients([]string{"ada", "mal"})
	if err != nil {
		t.Fatal(err)
	}
	if want := []string{"ada"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestKey(t *testing.T) {
	if key, err := Key(); err != nil || key != "k1" {
		t.Errorf("Key() = %q, %v; want k1", key, err)
	}
}
