package libraries

import (
	"net/http"
	"shop"
	"testing"

	"github.com/h2non/gock"
	"github.com/jarcoal/httpmock"
)

func TestHttpmock(t *testing.T) {
	httpmock.Activate()
	defer httpmock.DeactivateAndReset()
	httpmock.RegisterResponder("POST", "https://api.test/payments", httpmock.NewStringResponder(200, "p1").Once())
	if id, err := shop.Pay(http.DefaultClient); id != "p1" || httpmock.GetTotalCallCount() != 1 {
		t.Fatal(id, err)
	}
}

func TestGock(t *testing.T) {
	defer gock.Off()
	gock.New("https://api.test").Post("/payments").Reply(200).BodyString("p1")
	if id, err := shop.Pay(http.DefaultClient); id != "p1" || !gock.IsDone() {
		t.Fatal(id, err)
	}
}

func TestGoesOn(t *testing.T) {
	httpmock.Activate()
	defer httpmock.DeactivateAndReset()
	httpmock.RegisterResponder("POST", "https://api.test/notes", httpmock.NewStringResponder(200, "n1"))
	if shop.Note() != nil {
		t.Fail()
	}
	httpmock.RegisterResponder("POST", "https://api.test/notes", httpmock.ConnectionFailure)
	if shop.Note() == nil {
		t.Fail()
	}
}

func TestCallsAgain(t *testing.T) {
	httpmock.Activate()
	defer httpmock.DeactivateAndReset()
	httpmock.RegisterResponder("POST", "https://api.test/notes", httpmock.NewStringResponder(200, "n1"))
	var receipt *shop.Receipt
	if shop.Note() == nil {
		receipt = &shop.Receipt{}
	} else {
		t.Fail()
		shop.Note()
	}
	t.Log(receipt.Text())
}

func TestRefusedFirst(t *testing.T) {
	httpmock.Activate()
	defer httpmock.DeactivateAndReset()
	shop.Prices(http.DefaultClient)
	httpmock.RegisterResponder("POST", "https://api.test/notes", httpmock.NewStringResponder(200, "n1"))
	if err := shop.Note(); err != nil {
		t.Fatal(err)
	}
}
