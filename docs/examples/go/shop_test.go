package shop

import (
	"os"
	"testing"
)

func TestAnOrderIsPlaced(t *testing.T) {
	if _, err := PlaceOrder(os.Getenv("CHAOS_URL"), "teapot"); err != nil {
		t.Fatal(err)
	}
}
