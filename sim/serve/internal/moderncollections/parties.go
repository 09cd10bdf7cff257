package moderncollections

import (
	"cmp"
	"encoding/json"
	"net/http"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/guard"
	"github.com/hookassay/hookassay/sim/serve/internal/api"
)

// party is the creditor or the partner.
type party struct {
	isPartner bool
	// url is empty while unset. The endpoint outlives it, to keep the history.
	url      string
	endpoint *sim.Endpoint
	// secret is empty until the party's first URL is accepted.
	secret string
}

// adopt gives a party its first secret, and returns it that once.
func (p *party) adopt(secret string) (shown string) {
	if p.secret != "" {
		return ""
	}
	p.secret = secret
	return secret
}

// secretFor returns a party's secret, or the one that it would adopt.
func (d *dialect) secretFor(p *party) string {
	return cmp.Or(p.secret, d.host.Provider.NewSecret())
}

// point sends a party's events to a URL, signed with a secret.
func (d *dialect) point(p *party, url, secret string) (err error) {
	sender := d.host.Sender
	if p.endpoint == nil {
		p.endpoint, err = sender.AddEndpoint(sim.Endpoint{URL: url, Secrets: []string{secret}, Partner: p.isPartner})
	} else {
		err = sender.Update(p.endpoint, func(e *sim.Endpoint) { e.URL, e.Secrets = url, []string{secret} })
	}
	if err != nil {
		return err
	}
	p.url = url
	sender.Resume(p.endpoint)
	return nil
}

func (d *dialect) Register(url, secret string, partner bool) (*sim.Endpoint, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	p := &d.creditor
	if partner {
		p = &d.partner
	}
	secret = cmp.Or(secret, d.host.Provider.NewSecret())
	if err := d.point(p, url, secret); err != nil {
		return nil, err
	}
	p.secret = secret
	if partner {
		return p.endpoint, nil
	}
	return p.endpoint, d.callbacks.signWith(d.host.Sender, secret)
}

// urlChange is a URL in a PATCH: left out it stays, and null or "" clears it.
type urlChange struct {
	given bool
	url   string
}

func (c *urlChange) UnmarshalJSON(text []byte) error {
	c.given = true
	return json.Unmarshal(text, &c.url)
}

// apply changes a party's URL, and returns its secret if this call minted it.
func (d *dialect) apply(p *party, change urlChange) (shown string, err error) {
	if change.url != "" {
		secret := d.secretFor(p)
		if err := d.point(p, change.url, secret); err != nil {
			return "", refusedURL(err)
		}
		return p.adopt(secret), nil
	}
	if change.given && p.url != "" {
		p.url = ""
		d.host.Sender.Pause(p.endpoint)
	}
	return "", nil
}

// refusedURL gives a URL's refusal the status that is assumed of the provider.
func refusedURL(err error) error {
	return api.Errorf(http.StatusUnprocessableEntity, "invalid_url", "%v", err)
}

// shownURL hides a URL's password, and is nil for an unset URL.
func shownURL(raw string) *string {
	u, err := guard.ParseURL(raw)
	if err != nil {
		return nil
	}
	return new(u.Redacted())
}

type settings struct {
	CreditorID json.RawMessage `json:"creditor_id"`
	URL        *string         `json:"webhook_url"`
	Secret     string          `json:"webhook_secret,omitempty"`
}

type partnerSettings struct {
	PartnerID json.RawMessage `json:"partner_id"`
	URL       *string         `json:"outbound_webhook_url"`
	Linked    bool            `json:"linked"`
	Secret    string          `json:"webhook_secret,omitempty"`
}

func (d *dialect) getSettings(*api.Request) (api.Answer, error) {
	return d.changeSettings(urlChange{})
}

func (d *dialect) patchSettings(r *api.Request) (api.Answer, error) {
	var patch struct {
		URL urlChange `json:"webhook_url"`
	}
	if err := r.Decode(&patch); err != nil {
		return api.Answer{}, err
	}
	return d.changeSettings(patch.URL)
}

func (d *dialect) changeSettings(change urlChange) (api.Answer, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	secret, err := d.apply(&d.creditor, change)
	return api.Answer{Body: settings{d.variable("creditor_id"), shownURL(d.creditor.url), secret}}, err
}

func (d *dialect) getPartner(*api.Request) (api.Answer, error) {
	return d.changePartner(urlChange{})
}

func (d *dialect) patchPartner(r *api.Request) (api.Answer, error) {
	var patch struct {
		URL urlChange `json:"outbound_webhook_url"`
	}
	if err := r.Decode(&patch); err != nil {
		return api.Answer{}, err
	}
	return d.changePartner(patch.URL)
}

func (d *dialect) changePartner(change urlChange) (api.Answer, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	secret, err := d.apply(&d.partner, change)
	return api.Answer{Body: partnerSettings{d.variable("partner_id"), shownURL(d.partner.url), d.linked, secret}}, err
}

func (d *dialect) setLink(active bool) handler {
	return func(r *api.Request) (api.Answer, error) {
		d.mutex.Lock()
		d.linked = active
		d.mutex.Unlock()
		return d.getPartner(r)
	}
}

func (d *dialect) variable(name string) json.RawMessage {
	return json.RawMessage(d.host.Provider.Contract().Variables[name])
}

func orNull[T comparable](value T) *T {
	if value == *new(T) {
		return nil
	}
	return &value
}
