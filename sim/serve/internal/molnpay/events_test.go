package molnpay_test

import (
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

func TestTheAuditHoldsWhatWasSent(t *testing.T) {
	g, p := NewWithT(t), start(t)
	ids := p.emitMany(3)
	p.Advance("0s")
	for _, sent := range p.receiver.Requests() {
		g.Expect(p.get("/v1/events/" + sent.Get("id").Str).Raw).
			To(MatchJSON(sent.Get("{id,object,type,api_version,created,livemode,tenant,sequence,data}").Raw))
	}
	audit := p.get("/v1/events")
	g.Expect(column(audit, "id")).To(And(Equal(ids), ConsistOf(p.acknowledged())))
	g.Expect(column(p.get("/v1/events?after_sequence="+column(audit, "sequence")[0]), "id")).To(Equal(ids[1:]))
	g.Expect(p.get("/v1/webhook_deliveries?status=succeeded").Get("total").Int()).To(BeEquivalentTo(3))
	g.Expect(p.get("/v1/webhook_deliveries?status=pending").Get("total").Int()).To(BeZero())
}

func TestPagesCoverAListOnce(t *testing.T) {
	p := start(t)
	ids := p.emitMany(12)
	rapid.Check(t, func(t *rapid.T) {
		limit := rapid.IntRange(1, 14).Draw(t, "limit")
		for path, key := range map[string]string{"/v1/events": "id", "/v1/webhook_deliveries": "event_id"} {
			var seen []string
			for offset, more := 0, true; more && offset <= len(ids); offset += limit {
				_, page := p.Call("GET", fmt.Sprintf("%s?limit=%d&offset=%d", path, limit, offset), "")
				seen, more = append(seen, column(page, key)...), page.Get("has_more").Bool()
				NewWithT(t).Expect(more).To(Equal(len(seen) < len(ids)))
			}
			NewWithT(t).Expect(seen).To(Equal(ids))
		}
	})
	for _, path := range []string{"/v1/events", "/v1/webhook_deliveries"} {
		NewWithT(t).Expect(p.get(path + "?offset=9223372036854775807").Get("[data,has_more]").Raw).To(MatchJSON(`[[], false]`))
	}
}

func TestAResourceIsItsLatestEventsData(t *testing.T) {
	g, p := NewWithT(t), start(t)
	deposit := p.emit("deposit.confirmed").Get("resource").Str
	p.Advance("0s")
	g.Expect(p.get("/v1/deposits/" + deposit).Raw).To(MatchJSON(p.receiver.Requests()[0].Get("data").Raw))
	p.Expect(http.StatusNotFound, "GET", "/v1/invoices/"+deposit, "")

	invoice := p.emit("invoice.created").Get("resource").Str
	p.Expect(http.StatusAccepted, "POST", "/_sim/events",
		fmt.Sprintf(`{"type": "invoice.underpaid", "resource": %q, "set": {"data.amount_due": "5.00"}}`, invoice))
	g.Expect(p.get("/v1/invoices/" + invoice).Get("[status,amount_due]").Raw).To(MatchJSON(`["underpaid", "5.00"]`))
}

func TestAResourceIsReadWithoutASender(t *testing.T) {
	g, provider, ledger := NewWithT(t), start(t).Provider, sim.NewLedger()
	e, err := provider.NewEvent(sim.Occurrence{Name: "invoice.paid"})
	g.Expect(err).NotTo(HaveOccurred())
	ledger.Record(e)
	resources, err := serve.Resources(provider, ledger, "key")
	g.Expect(err).NotTo(HaveOccurred())
	request, answer := httptest.NewRequest(http.MethodGet, "/v1/invoices/"+e.Resource.ID, nil), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer key")
	resources.ServeHTTP(answer, request)
	g.Expect(gjson.Get(answer.Body.String(), "status").Str).To(Equal("paid"))
}
