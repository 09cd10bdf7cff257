// Package moneylanded is MoneyLanded's API, and routes of our own for what the
// provider offers only in its dashboard.
package moneylanded

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/serve/internal/api"
)

const (
	defaultLimit = 50
	maxLimit     = 100
)

type dialect struct {
	host *api.Host
	// now is the virtual time at the last sweep, and nil during a check run.
	now atomic.Pointer[time.Time]

	// mutex guards what follows. It is taken before the sender's lock, and is
	// never held during an exchange.
	mutex       sync.Mutex
	url, secret string
	// endpoint outlives a cleared URL, to keep its deliveries.
	endpoint  *sim.Endpoint
	sendLimit *rate.Limiter
}

// New returns the API of a merchant who has neither a URL nor a secret.
func New(h *api.Host) api.Dialect {
	return &dialect{host: h, sendLimit: perMinute(defaultSendsPerMinute)}
}

func (d *dialect) Routes() []api.Route {
	return []api.Route{
		{Pattern: "GET /v1/intents/{id}", Resource: true, Handle: d.getIntent},
		{Pattern: "GET /v1/credits", Resource: true, Handle: d.listCredits},
		dashboard("GET /v1/settings", d.getSettings),
		dashboard("PATCH /v1/settings", d.patchSettings),
		dashboard("POST /v1/settings/secret", d.mintSecret),
		dashboard("GET /v1/deliveries", d.listDeliveries),
		dashboard("POST /v1/deliveries/{id}/send_again", d.sendAgain),
	}
}

// dashboard makes a route that stands for a part of the Settings page.
func dashboard(pattern string, handle func(*api.Request) (api.Answer, error)) api.Route {
	return api.Route{Pattern: pattern, Handle: func(r *api.Request) (api.Answer, error) {
		if !r.Key.Dashboard {
			return api.Answer{}, api.Errorf(http.StatusForbidden, "dashboard_only", "this route stands for the dashboard, so it needs the server's own key")
		}
		return handle(r)
	}}
}

func (d *dialect) NewKey(kind string, scopes []string) (string, api.Key, error) {
	if kind != "" || len(scopes) > 0 {
		return "", api.Key{}, api.Errorf(http.StatusBadRequest, "", `there is one kind of key and it has no scopes, so leave "kind" and "scopes" out`)
	}
	return "ml_" + strings.ToLower(rand.Text()), api.Key{}, nil
}

type errorBody struct {
	Error   string `json:"error"`
	Message string `json:"message"`
}

func (d *dialect) ErrorBody(e *api.Error) any {
	return errorBody{cmp.Or(e.Code, strings.ToLower(strings.ReplaceAll(http.StatusText(e.Status), " ", "_"))), e.Message}
}

// Dispatch queues nothing until there are both a URL and a secret.
func (d *dialect) Dispatch(e *sim.Event) []*sim.Delivery {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if !d.sending() {
		return d.host.Sender.EmitTo(e)
	}
	return d.host.Sender.EmitTo(e, d.endpoint)
}

func readPage(r *api.Request) (offset, limit int, err error) {
	if offset, err = r.Int("offset", 0); err != nil {
		return 0, 0, err
	}
	if limit, err = r.Int("limit", defaultLimit); err != nil {
		return 0, 0, err
	}
	if offset < 0 || limit < 1 || limit > maxLimit {
		return 0, 0, api.Errorf(http.StatusBadRequest, "", "limit must be from 1 to %d, and offset 0 or more", maxLimit)
	}
	return offset, limit, nil
}
