package molnpay_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/hookassay/hookassay/sim/serve"
	"github.com/hookassay/hookassay/sim/serve/internal/servetest"
)

// wholeLadder is past the tenth attempt, whatever the jitter.
const wholeLadder = "60h"

// project is a MolnPay project with one endpoint, which is sent every event.
type project struct {
	*servetest.Rig
	receiver         *servetest.Receiver
	id, path, secret string
}

func start(t *testing.T) *project { return startWith(t, serve.Options{}) }

func startWith(t *testing.T, o serve.Options) *project {
	t.Helper()
	p := &project{Rig: servetest.Start(t, "molnpay", o)}
	p.receiver = p.Receiver()
	created := p.Expect(http.StatusCreated, "POST", "/v1/webhooks", fmt.Sprintf(`{"url": %q}`, p.receiver.URL))
	p.id, p.secret = created.Get("id").Str, created.Get("secret").Str
	p.path = "/v1/webhooks/" + p.id
	return p
}

func (p *project) get(path string) gjson.Result { return p.Expect(http.StatusOK, "GET", path, "") }

func (p *project) delivery(id string) gjson.Result { return p.get("/v1/webhook_deliveries/" + id) }

func (p *project) emit(eventType string) gjson.Result {
	return p.Expect(http.StatusAccepted, "POST", "/_sim/events", fmt.Sprintf(`{"type": %q}`, eventType))
}

// emitMany returns the events' ids, in order.
func (p *project) emitMany(n int) (ids []string) {
	for range n {
		ids = append(ids, p.emit("deposit.confirmed").Get("id").Str)
	}
	return ids
}

func (p *project) setStatus(status string) gjson.Result {
	return p.Expect(http.StatusOK, "PATCH", p.path, fmt.Sprintf(`{"status": %q}`, status))
}

// replayGap takes more members of the body, each after a comma.
func (p *project) replayGap(more string) gjson.Result {
	return p.Expect(http.StatusAccepted, "POST", "/v1/webhook_deliveries/replay", fmt.Sprintf(`{"endpoint_id": %q%s}`, p.id, more))
}

// acknowledged returns an event's id for each time that the receiver took it.
func (p *project) acknowledged() (ids []string) {
	for _, request := range p.receiver.Requests() {
		if request.Status == http.StatusOK {
			ids = append(ids, request.Get("id").Str)
		}
	}
	return ids
}

// column returns one key of each row of a list.
func column(list gjson.Result, key string) (values []string) {
	for _, row := range list.Get("data").Array() {
		values = append(values, row.Get(key).String())
	}
	return values
}
