package shop

import "testing"

func TestFaultsLostAnswer(t *testing.T) {
	t.Parallel()
	apiURL := lane(t, `
routes:
  POST /orders:
    - when: { first: 2 }
      dropConnection: { phase: response }
`)
	if _, err := PlaceOrder(apiURL, "teapot"); err != nil {
		t.Fatal(err)
	}
}
