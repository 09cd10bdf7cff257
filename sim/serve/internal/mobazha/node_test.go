package mobazha_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/hookassay/hookassay/sim/serve"
	"github.com/hookassay/hookassay/sim/serve/internal/servetest"
)

const (
	onePoll     = "5s"
	wholeLadder = "10m"
)

// noon is on the hour, and so on a poll too.
var noon = time.Date(2026, time.August, 1, 12, 0, 0, 0, time.UTC)

type node struct{ *servetest.Rig }

type endpoint struct {
	*servetest.Receiver
	id, path, secret string
}

func start(t *testing.T) node { return node{servetest.Start(t, "mobazha", serve.Options{Start: noon})} }

// register starts a receiver. An empty filter is the default one.
func (n node) register(filter string) endpoint {
	receiver := n.Receiver()
	created := n.data("POST", "/v1/webhooks", fmt.Sprintf(`{"url": %q, "event_types": %q}`, receiver.URL, filter))
	id := created.Get("id").Str
	return endpoint{receiver, id, "/v1/webhooks/" + id, created.Get("secret").Str}
}

// data unwraps a success.
func (n node) data(method, path, body string) gjson.Result {
	return n.Expect(http.StatusOK, method, path, body).Get("data")
}

func (n node) history(e endpoint, query string) gjson.Result {
	return n.data("GET", e.path+"/deliveries"+query, "")
}

// emit sends events about one fresh order, a minute apart, and returns its id.
func (n node) emit(eventTypes ...string) (order string) {
	for i, eventType := range eventTypes {
		if i > 0 {
			n.Advance("1m")
		}
		emitted := n.Expect(http.StatusAccepted, "POST", "/_sim/events", fmt.Sprintf(`{"type": %q, "resource": %q}`, eventType, order))
		order = emitted.Get("resource").Str
	}
	return order
}

// acknowledged returns a field of each request that the receiver took.
func (e endpoint) acknowledged(path string) (values []string) {
	for _, request := range e.Requests() {
		if request.Status == http.StatusOK {
			values = append(values, request.Get(path).Str)
		}
	}
	return values
}
