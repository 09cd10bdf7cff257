package serve_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"time"

	"github.com/jarcoal/httpmock"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/serve"
	"github.com/hookassay/hookassay/sim/wire"
)

// post stands for the code under test, which talks to the provider.
func post(client *http.Client, url, body string) int {
	request, err := http.NewRequest(http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		log.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer test-key")
	response, err := client.Do(request)
	if err != nil {
		log.Fatal(err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

// The provider on a port of its own, with a receiver that is down for good.
func Example() {
	provider, err := sim.Load("molnpay", sim.Options{})
	if err != nil {
		log.Fatal(err)
	}
	server, err := serve.New(serve.Options{Provider: provider, Key: "test-key"})
	if err != nil {
		log.Fatal(err)
	}
	molnpay, receiver := httptest.NewServer(server), httptest.NewServer(http.NotFoundHandler())
	defer molnpay.Close()
	defer receiver.Close()

	post(molnpay.Client(), molnpay.URL+"/_sim/endpoints", `{"url": "`+receiver.URL+`"}`)
	post(molnpay.Client(), molnpay.URL+"/_sim/events", `{"type": "deposit.confirmed"}`)
	post(molnpay.Client(), molnpay.URL+"/_sim/clock", `{"advance": "60h"}`)

	delivery := server.Sender().Deliveries()[0]
	fmt.Println(delivery.State, "after", len(delivery.Attempts), "attempts")
	// Output: exhausted after 10 attempts
}

// The provider and the receiver both in httpmock, with no port open.
func ExampleServer_RoundTrip() {
	mock := httpmock.NewMockTransport()
	provider, err := sim.Load("molnpay", sim.Options{Transport: wire.RoundTripper(mock)})
	if err != nil {
		log.Fatal(err)
	}
	server, err := serve.New(serve.Options{Provider: provider, Key: "test-key"})
	if err != nil {
		log.Fatal(err)
	}
	for _, method := range []string{"GET", "POST", "PATCH", "DELETE"} {
		mock.RegisterResponder(method, `=~^https://molnpay\.test/`, server.RoundTrip)
	}
	mock.RegisterResponder("POST", "http://127.0.0.1/hook", httpmock.NewStringResponder(200, ""))
	if _, err := server.Register("http://127.0.0.1/hook", "whsec_test", false); err != nil {
		log.Fatal(err)
	}

	fmt.Println(post(&http.Client{Transport: mock}, "https://molnpay.test/_sim/events", "{}"))
	if err := server.Sender().Advance(context.Background(), time.Minute); err != nil {
		log.Fatal(err)
	}
	fmt.Println(server.Sender().Deliveries()[0].State)
	// Output:
	// 202
	// succeeded
}
