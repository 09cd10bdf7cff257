package moderncollections

import (
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/serve/internal/api"
)

var (
	descriptions = map[string]string{
		"placement.status_changed": "A placement moved from one status to another.",
		"webhook.test":             "A test that you asked for. It is about no placement.",
	}
	envelopeKeys = []string{"event", "event_id", "timestamp", "creditor_id", "facts"}
)

type catalogue struct {
	Events []catalogueEntry `json:"events"`
}

type catalogueEntry struct {
	Event         string          `json:"event"`
	Description   string          `json:"description"`
	PayloadFields []string        `json:"payload_fields"`
	Sample        json.RawMessage `json:"sample"`
}

// catalogue draws its samples from the contract, so they are what is really sent.
func (d *dialect) catalogue(*api.Request) (api.Answer, error) {
	provider := d.host.Provider
	var answer catalogue
	for _, listed := range provider.Contract().Events {
		if slices.ContainsFunc(answer.Events, func(e catalogueEntry) bool { return e.Event == listed.Type() }) {
			continue
		}
		e, err := provider.NewEvent(sim.Occurrence{Name: listed.Type(), Time: d.host.Sender.Now()})
		if err != nil {
			return api.Answer{}, err
		}
		entry := catalogueEntry{e.Type, descriptions[e.Type], []string{}, provider.Body(e)}
		for _, key := range gjson.GetBytes(entry.Sample, "@keys").Array() {
			if !slices.Contains(envelopeKeys, key.Str) {
				entry.PayloadFields = append(entry.PayloadFields, key.Str)
			}
		}
		answer.Events = append(answer.Events, entry)
	}
	return api.Answer{Body: answer}, nil
}
