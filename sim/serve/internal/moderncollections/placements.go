package moderncollections

import (
	"encoding/json"
	"net/http"
	"time"

	"github.com/tidwall/gjson"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/serve/internal/api"
)

const (
	openingEvent = "placement.status_changed/pending_enrichment"
	recallEvent  = "placement.status_changed/recalled"
)

// placement keeps values as the latest event spelt them, overrides included.
type placement struct {
	ID         string          `json:"placement_id"`
	Status     json.RawMessage `json:"status"`
	Recovered  json.RawMessage `json:"recovered_amount"`
	Fee        json.RawMessage `json:"fee_amount"`
	ResolvedAt json.RawMessage `json:"resolved_at"`
}

type createdPlacement struct {
	placement
	CallbackURL *string `json:"callback_url"`
	Secret      string  `json:"webhook_secret,omitempty"`
}

// member returns a body's value at a path, or nil, which is marshalled as null.
func member(body []byte, path string) json.RawMessage {
	if value := gjson.GetBytes(body, path); value.Exists() {
		return json.RawMessage(value.Raw)
	}
	return nil
}

func (d *dialect) placementAfter(e *sim.Event) placement {
	body := d.host.Provider.Body(e)
	p := placement{
		ID: e.Resource.ID, Status: member(body, "new_status"),
		Recovered: member(body, "recovered_amount"), Fee: member(body, "fee_amount"),
	}
	if status := string(p.Status); status == `"paid"` || status == `"recalled"` {
		p.ResolvedAt = member(body, "timestamp")
	}
	return p
}

func (d *dialect) latestEvent(placementID string) (*sim.Event, error) {
	e, ok := d.host.Ledger.Latest(placementID)
	if !ok {
		return nil, api.Errorf(http.StatusNotFound, "placement_not_found", "no placement has this id")
	}
	return e, nil
}

func (d *dialect) getPlacement(r *api.Request) (api.Answer, error) {
	e, err := d.latestEvent(r.PathValue("id"))
	if err != nil {
		return api.Answer{}, err
	}
	return api.Answer{Body: d.placementAfter(e)}, nil
}

func (d *dialect) createPlacement(r *api.Request) (api.Answer, error) {
	var asked struct {
		CallbackURL   string `json:"callback_url"`
		DebtorCompany string `json:"debtor_company"`
		InvoiceNumber string `json:"invoice_number"`
	}
	if err := r.Decode(&asked); err != nil {
		return api.Answer{}, err
	}
	opening, err := d.host.Provider.NewEvent(sim.Occurrence{Name: openingEvent, Time: d.host.Sender.Now()})
	if err != nil {
		return api.Answer{}, err
	}
	facts := map[string]json.RawMessage{}
	for path, text := range map[string]string{"facts.debtor_company": asked.DebtorCompany, "facts.invoice_number": asked.InvoiceNumber} {
		if text != "" {
			facts[path] = d.host.Provider.Quote(text)
		}
	}
	if err := d.host.Provider.Override(opening, facts); err != nil {
		return api.Answer{}, err
	}
	created := createdPlacement{placement: d.placementAfter(opening), CallbackURL: shownURL(asked.CallbackURL)}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if asked.CallbackURL != "" {
		secret := d.secretFor(&d.creditor)
		if err := d.callbacks.add(d.host, created.ID, asked.CallbackURL, secret); err != nil {
			return api.Answer{}, err
		}
		created.Secret = d.creditor.adopt(secret)
	}
	d.host.Sender.EmitTo(opening) // recorded and not sent, as no status has changed yet
	return api.Answer{Status: http.StatusCreated, Body: created}, nil
}

func (d *dialect) recallPlacement(r *api.Request) (api.Answer, error) {
	d.mutex.Lock() // so that two recalls at once fire one event
	defer d.mutex.Unlock()
	latest, err := d.latestEvent(r.PathValue("id"))
	if err != nil {
		return api.Answer{}, err
	}
	before := d.placementAfter(latest)
	if before.ResolvedAt != nil {
		return api.Answer{}, api.Errorf(http.StatusConflict, "placement_already_resolved", "a paid or recalled placement cannot be recalled")
	}
	if err := d.host.Sender.Room(); err != nil {
		return api.Answer{}, err
	}
	recall, err := d.recallAfter(latest)
	if err != nil {
		return api.Answer{}, err
	}
	d.dispatch(recall)
	return api.Answer{Body: d.placementAfter(recall)}, nil
}

// recallAfter makes the event that recalls a placement from where it stands.
func (d *dialect) recallAfter(latest *sim.Event) (*sim.Event, error) {
	at := d.host.Sender.Now()
	// Bodies are stamped in whole seconds, which is all that a receiver can order by.
	if earliest := latest.Time.Add(time.Second); at.Before(earliest) {
		at = earliest
	}
	recall, err := d.host.Provider.NewEvent(sim.Occurrence{Name: recallEvent, Resource: latest.Resource, Time: at})
	if err != nil {
		return nil, err
	}
	if err := d.Continue(recall, latest); err != nil {
		return nil, err
	}
	return recall, d.carry(recall, latest, map[string]string{"recovered_amount": "recovered_amount", "fee_amount": "fee_amount"})
}

// Continue starts an event from where its placement stands.
func (d *dialect) Continue(e, previous *sim.Event) error {
	return d.carry(e, previous, map[string]string{"previous_status": "new_status", "facts": "facts"})
}

// carry copies values of the previous event into e. Paths maps each path in e to its source.
func (d *dialect) carry(e, previous *sim.Event, paths map[string]string) error {
	body := d.host.Provider.Body(previous)
	carried := map[string]json.RawMessage{}
	for to, from := range paths {
		if value := member(body, from); value != nil {
			carried[to] = value
		}
	}
	return d.host.Provider.Override(e, carried)
}
