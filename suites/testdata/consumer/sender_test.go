package shop

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/jarcoal/httpmock"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/wire"
)

const hookURL = "https://shop.example/hook"

func TestSignedBody(t *testing.T) {
	provider, err := sim.Load("molnpay", sim.Options{})
	if err != nil {
		t.Fatal(err)
	}
	body := `{"id": "evt_1", "type": "invoice.paid", "livemode": true, "sequence": 1, "data": {"id": "inv_1", "status": "paid"}}`
	request, err := provider.SignBody(t.Context(), hookURL, secret, []byte(body))
	if err != nil {
		t.Fatal(err)
	}
	shop := open()
	shop.ServeHTTP(httptest.NewRecorder(), request)
	if got := shop.Account("inv_1"); got.Status != "paid" {
		t.Errorf("the invoice is %+v", got)
	}
}

func TestLadder(t *testing.T) {
	shop, mock := open(), httpmock.NewMockTransport()
	// The shop gets each attempt, but a gateway loses its answer.
	mock.RegisterResponder(http.MethodPost, hookURL, func(r *http.Request) (*http.Response, error) {
		shop.ServeHTTP(httptest.NewRecorder(), r)
		return httpmock.NewStringResponse(http.StatusBadGateway, ""), nil
	})
	provider, err := sim.Load("molnpay", sim.Options{Transport: wire.RoundTripper(mock)})
	if err != nil {
		t.Fatal(err)
	}
	delivery, err := provider.Deliver(t.Context(), hookURL, secret, sim.Occurrence{})
	if err != nil {
		t.Fatal(err)
	}
	if got := shop.Account(delivery.Event.Resource.ID); got.Entries != 1 || delivery.State != sim.Exhausted {
		t.Errorf("booked %d times in %d attempts", got.Entries, len(delivery.Attempts))
	}
}
