package broken

import (
	"fmt"
	"io"
	"testing"
)

func check(t *testing.T, got, want int) {
	t.Helper()
	if got != want {
		t.Errorf("got %d, want %d", got, want) // site: assertion
	}
}

func TestAssertion(t *testing.T) {
	t.Log("not the failure")
	t.Run("sum", func(t *testing.T) {
		check(t, 1, 2)
		check(t, 3, 4)
	})
}

func TestError(t *testing.T) {
	t.Fatalf("no cart: %v", fmt.Errorf("reading it: %w", io.ErrUnexpectedEOF))
}

func TestPanic(t *testing.T) {
	t.Run("index", func(t *testing.T) {
		var items []int
		t.Log(items[0]) // site: panic
	})
}
