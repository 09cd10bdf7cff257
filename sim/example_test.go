package sim_test

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/jarcoal/httpmock"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/wire"
)

func ExampleProvider_Sign() {
	provider, err := sim.Load("molnpay", sim.Options{})
	if err != nil {
		log.Fatal(err)
	}
	request, err := provider.Sign(context.Background(), "http://localhost/hook", "whsec_mine", sim.Occurrence{Name: "invoice.paid"})
	if err != nil {
		log.Fatal(err)
	}

	handler := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		fmt.Println(r.Method, r.URL.Path, r.Header.Get("MolnPay-Event-Type"), "attempt", r.Header.Get("MolnPay-Attempt"))
	})
	handler.ServeHTTP(httptest.NewRecorder(), request)
	// Output: POST /hook invoice.paid attempt 1
}

func ExampleProvider_SignBody() {
	provider, err := sim.Load("molnpay", sim.Options{Now: func() time.Time { return time.Unix(1800000000, 0) }})
	if err != nil {
		log.Fatal(err)
	}
	body := `{"id": "evt_1", "type": "invoice.paid"}`
	request, err := provider.SignBody(context.Background(), "http://localhost/hook", "whsec_mine", []byte(body))
	if err != nil {
		log.Fatal(err)
	}

	mac := hmac.New(sha256.New, []byte("whsec_mine"))
	mac.Write([]byte("1800000000." + body))
	fmt.Println(request.Header.Get("MolnPay-Signature") == fmt.Sprintf("t=1800000000,v1=%x", mac.Sum(nil)))
	fmt.Println(request.Header.Get("MolnPay-Event-Id"), request.Header.Get("MolnPay-Event-Type"))
	// Output:
	// true
	// evt_1 invoice.paid
}

// A ladder runs through any http.RoundTripper, and its waits take no real time.
func ExampleProvider_Deliver() {
	mock := httpmock.NewMockTransport()
	busy, ok := httpmock.NewStringResponder(503, ""), httpmock.NewStringResponder(200, "")
	mock.RegisterResponder("POST", "https://shop.example/hook", busy.Then(busy).Then(ok))

	provider, err := sim.Load("molnpay", sim.Options{Transport: wire.RoundTripper(mock)})
	if err != nil {
		log.Fatal(err)
	}
	delivery, err := provider.Deliver(context.Background(), "https://shop.example/hook", "whsec_mine", sim.Occurrence{})
	if err != nil {
		log.Fatal(err)
	}

	for _, attempt := range delivery.Attempts {
		fmt.Println(attempt.Number, attempt.Response().Status)
	}
	fmt.Println(delivery.State)
	// Output:
	// 1 503
	// 2 503
	// 3 200
	// succeeded
}

// A handler needs no socket.
func ExampleProvider_Deliver_handler() {
	socket, stop := wire.Serve(http.NotFoundHandler())
	provider, err := sim.Load("molnpay", sim.Options{Transport: socket})
	if err != nil {
		log.Fatal(err)
	}
	delivery, err := provider.Deliver(context.Background(), "http://localhost/hook", "whsec_mine", sim.Occurrence{})
	stop()
	if err != nil {
		log.Fatal(err)
	}

	fmt.Println(delivery.State, "after", len(delivery.Attempts), "attempts")
	// Output: exhausted after 10 attempts
}
