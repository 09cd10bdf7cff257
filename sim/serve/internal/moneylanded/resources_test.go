package moneylanded_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/serve"
)

func TestIntentIsItsLatestEventLessTheEnvelope(t *testing.T) {
	m, _ := start(t)
	m.configure()
	types := rapid.SampledFrom([]string{"payment.confirmed", "payment.confirmed/late", "intent.expired", "intent.cancelled"})
	rapid.Check(t, func(t *rapid.T) {
		id := rapid.StringMatching(`int_[ab]`).Draw(t, "id")
		note, _ := json.Marshal(rapid.String().Draw(t, "note"))
		m.Expect(202, "POST", "/_sim/events", fmt.Sprintf(`{"type": %q, "resource": %q, "set": {"note": %s}}`, types.Draw(t, "type"), id, note))
		m.Advance("0s")
		sent, intent := m.last(), m.Expect(200, "GET", "/v1/intents/"+id, "")
		envelope := sent.Get("{event,event_id,occurred_at}").Raw
		NewWithT(t).Expect(string(sent.Body)).To(Equal(envelope[:len(envelope)-1] + "," + intent.Get("@ugly").Raw[1:]))
	})
}

func TestCreditsGiveCandidatesAsIds(t *testing.T) {
	m, g := start(t)
	m.configure()
	g.Expect(m.Expect(200, "GET", "/v1/credits", "").Raw).To(MatchJSON(`{"credits": [], "total": 0}`))
	m.emit("payment.confirmed")
	rrn := m.emit("payment.unplaced").Get("resource").Str
	m.emit("payment.ambiguous")
	sent, credits := m.last(), m.Expect(200, "GET", "/v1/credits", "").Get("credits")
	g.Expect(credits.Get("#.[status,candidates.#]").Raw).To(Equal(`[["ambiguous",2],["unplaced",0]]`))
	g.Expect(credits.Get("0.candidates").Raw).To(Equal(sent.Get("candidates.#.intent_id").Raw))
	for key, value := range sent.Get("credit").Map() {
		g.Expect(credits.Get("0." + key).Raw).To(Equal(value.Raw))
	}
	for _, candidate := range sent.Get("candidates").Array() {
		g.Expect(m.Expect(200, "GET", "/v1/intents/"+candidate.Get("intent_id").Str, "").Raw).To(MatchJSON(candidate.Raw))
	}
	g.Expect(m.Expect(404, "GET", "/v1/intents/"+rrn, "").Get("error").Str).To(Equal("intent_not_found"))

	for query, want := range map[string]string{"limit=1": `["ambiguous"]`, "offset=1": `["unplaced"]`, "offset=9": `[]`} {
		g.Expect(m.Expect(200, "GET", "/v1/credits?"+query, "").Get("[total,credits.#.status]").Raw).To(Equal("[2," + want + "]"))
	}
	for _, query := range []string{"limit=0", "limit=101", "limit=x", "offset=-1", "offset=x"} {
		m.Expect(400, "GET", "/v1/credits?"+query, "")
		m.Expect(400, "GET", "/v1/deliveries?"+query, "")
	}
}

func TestACreditWithNullOverridesIsListed(t *testing.T) {
	m, g := start(t)
	m.Expect(202, "POST", "/_sim/events", `{"type": "payment.late", "set": {"candidates": null, "credit.note": null}}`)
	g.Expect(m.Expect(200, "GET", "/v1/credits", "").Get("credits.0.[note,candidates]").Raw).To(Equal("[null,[]]"))
}

func TestResourcesAreServedWithoutASender(t *testing.T) {
	m, g := start(t)
	ledger := sim.NewLedger()
	handler, err := serve.Resources(m.Provider, ledger, "key")
	g.Expect(err).NotTo(HaveOccurred())
	record := func(name string) string {
		e, err := m.Provider.NewEvent(sim.Occurrence{Name: name})
		g.Expect(err).NotTo(HaveOccurred())
		ledger.Record(e)
		return e.Resource.ID
	}
	get := func(path string) gjson.Result {
		request, answer := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer key")
		handler.ServeHTTP(answer, request)
		return gjson.Parse(answer.Body.String())
	}
	g.Expect(get("/v1/intents/" + record("intent.expired")).Get("status").Str).To(Equal("expired"))
	rrn := record("payment.stale")
	g.Expect(get("/v1/credits").Get("credits.0.rrn").Str).To(Equal(rrn))
	g.Expect(get("/v1/deliveries").Get("error").Str).To(Equal("not_found"))
}
