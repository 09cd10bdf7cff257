package moneylanded

import (
	"cmp"
	"net/http"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/guard"
	"github.com/hookassay/hookassay/sim/serve/internal/api"
)

type settings struct {
	URL            string `json:"webhook_url,omitempty"`
	HasSecret      bool   `json:"has_secret"`
	Sending        bool   `json:"sending"`
	SendsPerMinute int    `json:"send_again_per_minute"`
}

type settingsPatch struct {
	URL            *string `json:"webhook_url"`
	SendsPerMinute *int    `json:"send_again_per_minute"`
}

type mintedSecret struct {
	Secret string `json:"secret"`
}

func (d *dialect) sending() bool { return d.url != "" && d.secret != "" }

// configure sets the URL and the secret, either of which may be empty. On an
// error nothing changes.
func (d *dialect) configure(url, secret string) (err error) {
	sender := d.host.Sender
	// An endpoint always has a secret. A stand-in signs nothing, as nothing is queued.
	secrets := []string{cmp.Or(secret, d.host.Provider.NewSecret())}
	switch {
	case d.endpoint != nil:
		err = sender.Update(d.endpoint, func(e *sim.Endpoint) { e.URL, e.Secrets = cmp.Or(url, e.URL), secrets })
	case url != "":
		d.endpoint, err = sender.AddEndpoint(sim.Endpoint{URL: url, Secrets: secrets})
	}
	if err != nil {
		return err
	}
	d.url, d.secret = url, secret
	if d.sending() {
		sender.Resume(d.endpoint)
	} else if d.endpoint != nil {
		sender.Pause(d.endpoint)
	}
	return nil
}

func (d *dialect) Register(url, secret string, partner bool) (*sim.Endpoint, error) {
	if partner {
		return nil, api.Errorf(http.StatusBadRequest, "", "MoneyLanded sends no copy to a partner")
	}
	if url == "" {
		return nil, &sim.URLRuleError{Reason: "the URL is empty"}
	}
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if err := d.configure(url, cmp.Or(secret, d.host.Provider.NewSecret())); err != nil {
		return nil, err
	}
	return d.endpoint, nil
}

func (d *dialect) getSettings(*api.Request) (api.Answer, error) {
	return d.changeSettings(settingsPatch{})
}

func (d *dialect) patchSettings(r *api.Request) (api.Answer, error) {
	var patch settingsPatch
	if err := r.Decode(&patch); err != nil {
		return api.Answer{}, err
	}
	if patch.SendsPerMinute != nil && *patch.SendsPerMinute < 1 {
		return api.Answer{}, api.Errorf(http.StatusBadRequest, "", "send_again_per_minute must be 1 or more")
	}
	return d.changeSettings(patch)
}

func (d *dialect) changeSettings(patch settingsPatch) (api.Answer, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if patch.URL != nil {
		if err := d.configure(*patch.URL, d.secret); err != nil {
			return api.Answer{}, api.Errorf(http.StatusBadRequest, "invalid_url", "%v", err)
		}
	}
	if patch.SendsPerMinute != nil {
		d.sendLimit = perMinute(*patch.SendsPerMinute)
	}
	shown := settings{HasSecret: d.secret != "", Sending: d.sending(), SendsPerMinute: d.sendLimit.Burst()}
	if u, err := guard.ParseURL(d.url); err == nil {
		shown.URL = u.Redacted()
	}
	return api.Answer{Body: shown}, nil
}

// mintSecret replaces the secret at once. No other route shows it.
func (d *dialect) mintSecret(*api.Request) (api.Answer, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if err := d.configure(d.url, d.host.Provider.NewSecret()); err != nil {
		return api.Answer{}, err
	}
	return api.Answer{Status: http.StatusCreated, Body: mintedSecret{d.secret}}, nil
}
