// Package moderncollections is Modern Collections' management API, for one
// creditor and the one partner that it may be linked to.
package moderncollections

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/serve/internal/api"
)

// The kinds of key, which are also their tokens' prefixes.
const (
	creditorKey = "ca"
	partnerKey  = "pa"
)

// The reasons that the provider documents.
const (
	reasonNotFound   = "delivery_not_found"
	reasonPending    = "delivery_already_pending"
	reasonURLUnset   = "webhook_url_unset"
	reasonURLBlocked = "webhook_url_blocked"
)

type dialect struct {
	host *api.Host

	// mutex guards what follows. It is taken before the sender's lock, and is
	// never held during an exchange.
	mutex             sync.Mutex
	creditor, partner party
	linked            bool
	callbacks         callbacks
}

// New returns the API of a creditor whose partner link is active, with no URL set.
func New(h *api.Host) api.Dialect {
	return &dialect{host: h, partner: party{isPartner: true}, linked: true, callbacks: newCallbacks()}
}

type handler = func(*api.Request) (api.Answer, error)

func (d *dialect) Routes() []api.Route {
	routes := []api.Route{
		{Pattern: "GET /v1/settings", Handle: forKind(creditorKey, d.getSettings)},
		{Pattern: "PATCH /v1/settings", Handle: forDashboard(d.patchSettings)},
		{Pattern: "GET /v1/partner", Handle: forKind(partnerKey, d.getPartner)},
		{Pattern: "PATCH /v1/partner", Handle: forKind(partnerKey, d.patchPartner)},
		{Pattern: "PUT /v1/partner/link", Handle: forDashboard(d.setLink(true))},
		{Pattern: "DELETE /v1/partner/link", Handle: forDashboard(d.setLink(false))},
		{Pattern: "POST /v1/placements", Handle: forKind(creditorKey, d.createPlacement)},
		{Pattern: "GET /v1/placements/{id}", Resource: true, Handle: d.getPlacement},
		{Pattern: "POST /v1/placements/{id}/recall", Handle: forKind(creditorKey, d.recallPlacement)},
	}
	return slices.Concat(routes,
		d.selfService("/v1/settings", creditorKey, &d.creditor),
		d.selfService("/v1/partner", partnerKey, &d.partner))
}

// selfService returns the routes that each party has under its own path.
func (d *dialect) selfService(base, kind string, p *party) []api.Route {
	h := history{d, p}
	return []api.Route{
		{Pattern: "GET " + base + "/webhook-deliveries", Handle: forKind(kind, h.list)},
		{Pattern: "POST " + base + "/webhook-deliveries/{id}/redeliver", Handle: forKind(kind, h.redeliver)},
		{Pattern: "POST " + base + "/webhook-deliveries/test", Handle: forKind(kind, h.test)},
		{Pattern: "GET " + base + "/webhook-events", Handle: forKind(kind, d.catalogue)},
	}
}

func forKind(kind string, next handler) handler {
	return func(r *api.Request) (api.Answer, error) {
		if !r.Key.Dashboard && r.Key.Kind != kind {
			return api.Answer{}, api.Errorf(http.StatusForbidden, "wrong_principal", "this route needs a %s_ key or the server's own", kind)
		}
		return next(r)
	}
}

func forDashboard(next handler) handler {
	return func(r *api.Request) (api.Answer, error) {
		if !r.Key.Dashboard {
			return api.Answer{}, api.Errorf(http.StatusForbidden, "dashboard_session_required", "this change needs a dashboard session, which here is the server's own key")
		}
		return next(r)
	}
}

func (d *dialect) NewKey(kind string, scopes []string) (string, api.Key, error) {
	kind = cmp.Or(kind, creditorKey)
	if kind != creditorKey && kind != partnerKey {
		return "", api.Key{}, api.Errorf(http.StatusBadRequest, "", `"kind" must be "ca" for the creditor or "pa" for the partner`)
	}
	if len(scopes) > 0 {
		return "", api.Key{}, api.Errorf(http.StatusBadRequest, "", `these keys have no scopes, so leave "scopes" out`)
	}
	return strings.ToLower(kind + "_" + rand.Text()[:8] + "_" + rand.Text()), api.Key{Kind: kind}, nil
}

type errorBody struct {
	Reason string `json:"reason"`
	Detail string `json:"detail,omitempty"`
}

func (d *dialect) ErrorBody(e *api.Error) any {
	switch e.Code {
	case reasonNotFound, reasonPending, reasonURLUnset, reasonURLBlocked:
		return errorBody{Reason: e.Code} // the provider shows these with no other key
	case "":
		return errorBody{strings.ReplaceAll(strings.ToLower(http.StatusText(e.Status)), " ", "_"), e.Message}
	}
	return errorBody{e.Code, e.Message}
}

// Dispatch sends the creditor's copy to the placement's callback_url, or else to
// webhook_url, and the partner's copy unless it would go to the same URL.
func (d *dialect) Dispatch(e *sim.Event) []*sim.Delivery {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	return d.dispatch(e)
}

func (d *dialect) dispatch(e *sim.Event) []*sim.Delivery {
	var to []*sim.Endpoint
	creditorURL := d.creditor.url
	if callback, ok := d.callbacks.byPlacement[e.Resource.ID]; ok {
		to, creditorURL = append(to, callback.endpoint), callback.url
	} else if creditorURL != "" {
		to = append(to, d.creditor.endpoint)
	}
	isTest := e.Type == d.host.Provider.Contract().TestEvent
	if d.linked && !isTest && d.partner.url != "" && d.partner.url != creditorURL {
		to = append(to, d.partner.endpoint)
	}
	return d.host.Sender.EmitTo(e, to...)
}
