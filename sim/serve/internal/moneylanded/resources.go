package moneylanded

import (
	"encoding/json"
	"net/http"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/serve/internal/api"
)

// The contract's kinds of resource.
const (
	intentKind = "intent"
	creditKind = "credit"
)

// credits holds each credit as its event spelt it, overrides included.
type credits struct {
	Credits []json.RawMessage `json:"credits"`
	Total   int               `json:"total"`
}

// getIntent answers with the latest event less its envelope, as the provider
// promises that the two are the same.
func (d *dialect) getIntent(r *api.Request) (api.Answer, error) {
	id := r.PathValue("id")
	if e, ok := d.host.Ledger.Latest(id); ok && e.Resource.Kind == intentKind {
		intent, err := without(d.host.Provider.Body(e), "event", "event_id", "occurred_at")
		return api.Answer{Body: intent}, err
	}
	// An order that a credit names as a candidate may have no event of its own.
	for _, e := range d.host.Ledger.Resources(creditKind) {
		for _, candidate := range gjson.GetBytes(d.host.Provider.Body(e), "candidates").Array() {
			if candidate.Get("intent_id").Str == id {
				return api.Answer{Body: json.RawMessage(candidate.Raw)}, nil
			}
		}
	}
	return api.Answer{}, api.Errorf(http.StatusNotFound, "intent_not_found", "no intent has this id")
}

func (d *dialect) listCredits(r *api.Request) (api.Answer, error) {
	offset, limit, err := readPage(r)
	if err != nil {
		return api.Answer{}, err
	}
	all := d.host.Ledger.Resources(creditKind)
	page := all[min(offset, len(all)):]
	page = page[:min(limit, len(page))]
	answer := credits{make([]json.RawMessage, len(page)), len(all)}
	for i, e := range page {
		if answer.Credits[i], err = d.creditAfter(e); err != nil {
			return api.Answer{}, err
		}
	}
	return api.Answer{Body: answer}, nil
}

// creditAfter returns an event's credit, with its candidates as ids.
func (d *dialect) creditAfter(e *sim.Event) (json.RawMessage, error) {
	body := gjson.ParseBytes(d.host.Provider.Body(e))
	ids := []string{}
	for _, id := range body.Get("candidates.#.intent_id").Array() {
		ids = append(ids, id.String())
	}
	credit, err := sjson.SetBytes([]byte(body.Get("credit").Raw), "candidates", ids)
	if now := d.now.Load(); err == nil && now != nil && pruned(e, *now) {
		return without(credit, payerKeys...) // outside a replay, an absent value is an absent key
	}
	return credit, err
}

func without(object []byte, keys ...string) (rest json.RawMessage, err error) {
	for _, key := range keys {
		if object, err = sjson.DeleteBytes(object, key); err != nil {
			return nil, err
		}
	}
	return object, nil
}
