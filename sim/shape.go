package sim

import (
	"bytes"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/hookassay/hookassay/sim/contract"
	"github.com/hookassay/hookassay/sim/internal/template"
)

// Reshape returns a copy of body in another of its documented shapes. If the
// shape does not touch this event, it returns body as it is, and false.
func (p *Provider) Reshape(body []byte, eventType string, s contract.Shape) ([]byte, bool) {
	reshaped, touched, err := p.reshape(body, eventType, s)
	if err != nil || !touched { // NewProvider has refused a contract whose own shapes fail
		return body, false
	}
	return reshaped, true
}

func (p *Provider) reshape(body []byte, eventType string, s contract.Shape) (reshaped []byte, touched bool, err error) {
	covers := func(glob string) bool {
		matched, _ := path.Match(glob, eventType) // a malformed glob covers nothing
		return matched
	}
	if len(s.Events) > 0 && !slices.ContainsFunc(s.Events, covers) {
		return body, false, nil
	}
	body = bytes.Clone(body)
	for _, field := range s.Drop {
		if !gjson.GetBytes(body, field).Exists() {
			continue
		}
		if body, err = sjson.DeleteBytes(body, field); err != nil {
			return nil, false, fmt.Errorf("drop %s: %w", field, err)
		}
		touched = true
	}
	for _, field := range slices.Sorted(maps.Keys(s.Set)) {
		if !gjson.GetBytes(body, field).Exists() {
			continue
		}
		if body, err = p.set(body, field, s.Set[field], eventType); err != nil {
			return nil, false, fmt.Errorf("set %s: %w", field, err)
		}
		touched = true
	}
	return body, touched, nil
}

func (p *Provider) set(body []byte, field string, value contract.JSON, eventType string) ([]byte, error) {
	compiled, err := p.templates.language.JSON(value, template.EventType)
	if err != nil {
		return nil, err
	}
	return sjson.SetRawBytes(body, field, compiled.Append(nil, &template.Values{EventType: eventType}))
}
