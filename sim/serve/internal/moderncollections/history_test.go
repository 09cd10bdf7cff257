package moderncollections_test

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/guard"
	"github.com/hookassay/hookassay/sim/serve"
	"github.com/hookassay/hookassay/sim/wire"
)

func TestRecoveryFromAnOutage(t *testing.T) {
	r := start(t, serve.Options{})
	to := r.Receiver()
	secret := r.setCreditor(to.URL)
	events := []string{r.emit("").Get("id").Str}

	to.SetStatus(404)
	events = append(events, r.emit("").Get("id").Str)
	to.SetStatus(503)
	lifecycle := r.must(202, "POST", "/_sim/events", `{"lifecycle": true}`)
	events = append(events, texts(lifecycle.Get("events.#.id"))...)
	r.Advance("2h")
	redeliver := creditorHistory + "/" + lifecycle.Get("delivery_id").Str + "/redeliver"
	r.refuses(409, redeliver, "delivery_already_pending")
	r.Advance("72h")
	dead := r.must(200, "GET", creditorHistory+"?status=dead_letter", "").Get("deliveries")
	r.check(dead.Get("#.attempts").Raw).To(Equal("[5,5,5,1]"))

	// Too early: one attempt, and no new ladder.
	r.check(r.must(200, "POST", redeliver, "").Get("[status,attempts,last_response_status,next_attempt_at]").Raw).To(Equal(`["dead_letter",6,503,null]`))

	to.SetStatus(200)
	for _, id := range texts(dead.Get("#.delivery_id")) {
		r.check(r.must(200, "POST", creditorHistory+"/"+id+"/redeliver", "").Get("[delivery_id,status]").Raw).To(Equal(`["` + id + `","delivered"]`))
	}
	r.Advance("72h")

	var accepted []string
	bodies := map[string]string{}
	for _, request := range r.verified(to, secret) {
		id := request.Header.Get("X-Delivery-Id")
		r.check(bodies[id]).To(BeElementOf("", string(request.Body)))
		if bodies[id] = string(request.Body); request.Status == 200 {
			accepted = append(accepted, request.Get("event_id").Str)
		}
	}
	r.check(accepted).To(ConsistOf(events))
	r.check(bodies).To(HaveLen(len(events)))
	r.check(r.must(200, "GET", creditorHistory+"?status=delivered", "").Get("total").Int()).To(BeEquivalentTo(len(events)))
	r.check(r.must(200, "GET", "/v1/placements/"+lifecycle.Get("resource").Str, "").Get("status").Str).To(Equal("paid"))
}

func TestHistoryFilters(t *testing.T) {
	r := start(t, serve.Options{})
	to := r.Receiver()
	r.setCreditor(to.URL)
	landed := r.emit("").Get("delivery_id").Str
	test := r.must(200, "POST", creditorHistory+"/test", "").Get("delivery_id").Str
	to.SetStatus(410)
	dead := r.emit("").Get("delivery_id").Str
	to.SetStatus(429)
	waiting := r.emit("").Get("delivery_id").Str
	for query, want := range map[string][]string{
		"":                    {waiting, dead, test, landed},
		"?status=pending":     {waiting},
		"?status=dead_letter": {dead},
		"?event=webhook.test": {test},
		"?limit=2&offset=1":   {dead, test},
		"?offset=4":           nil,
		"?status=delivered&event=placement.status_changed": {landed},
	} {
		answer := r.must(200, "GET", creditorHistory+query, "")
		r.check(texts(answer.Get("deliveries.#.delivery_id"))).To(Equal(want), query)
		r.check(answer.Raw).NotTo(ContainSubstring("debtor_company"))
	}
	for _, query := range []string{"limit=0", "limit=101", "limit=x", "offset=-1", "offset=x", "status=failed"} {
		r.check(r.must(400, "GET", creditorHistory+"?"+query, "").Get("reason").Str).To(Equal("bad_request"))
	}
}

func TestClearingTheURLKeepsHistoryAndLadder(t *testing.T) {
	r := start(t, serve.Options{})
	old, next := r.Receiver(), r.Receiver()
	secret := r.setCreditor(old.URL)
	old.SetStatus(500)
	r.emit("")
	r.setCreditor("")
	r.check(r.emit("").Get("delivery_id").Exists()).To(BeFalse())
	r.refuses(409, creditorHistory+"/test", "webhook_url_unset")
	r.Advance("2m")
	r.setCreditor(next.URL)
	r.emit("")
	r.Advance("3h")
	r.check(r.verified(old, secret)).To(HaveLen(5))
	r.check(r.verified(next, secret)).To(HaveLen(1))
	r.check(r.must(200, "GET", creditorHistory, "").Get("total").Raw).To(Equal("2"))
}

func TestTestGoesToTheCallerAlone(t *testing.T) {
	r := start(t, serve.Options{})
	creditor, partner := r.Receiver(), r.Receiver()
	creditorSecret, partnerSecret := r.setCreditor(creditor.URL), r.setPartner(partner.URL)
	r.check(r.must(200, "POST", creditorHistory+"/test", "").Get("[event,status]").Raw).To(Equal(`["webhook.test","delivered"]`))
	r.must(202, "POST", "/_sim/events", `{"type": "webhook.test"}`)
	r.Advance("0s")
	r.check(partner.Requests()).To(BeEmpty())
	r.must(200, "POST", partnerHistory+"/test", "")
	r.check(r.verified(partner, partnerSecret)).To(HaveLen(1))
	r.check(r.verified(creditor, creditorSecret)).To(HaveLen(2))
}

// movingHost resolves to a public address until it is moved to loopback.
type movingHost struct{ moved atomic.Bool }

func (h *movingHost) LookupNetIP(context.Context, string, string) ([]netip.Addr, error) {
	if h.moved.Load() {
		return []netip.Addr{netip.MustParseAddr("127.0.0.1")}, nil
	}
	return []netip.Addr{netip.MustParseAddr("93.184.216.34")}, nil
}

func TestURLRules(t *testing.T) {
	host := new(movingHost)
	fake := &guard.Guard{AllowRemote: true, Resolver: host, Dial: func(context.Context, string, string) (net.Conn, error) {
		return nil, errors.New("this dialler connects to nothing")
	}}
	provider, err := sim.Load("moderncollections", sim.Options{Transport: wire.NewSocket(fake.DialContext)})
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	r := start(t, serve.Options{Provider: provider, URLRules: true, Guard: fake})
	for _, url := range []string{"http://hooks.example/", "https://u:p@hooks.example/", "https://127.0.0.1/"} {
		r.must(422, "PATCH", "/v1/settings", `{"webhook_url": "`+url+`"}`)
		r.must(422, "PATCH", "/v1/partner", `{"outbound_webhook_url": "`+url+`"}`)
		r.must(422, "POST", "/v1/placements", `{"callback_url": "`+url+`"}`)
	}
	r.setCreditor("https://hooks.example/")
	id := r.emit("").Get("delivery_id").Str
	r.Advance("3h")

	host.moved.Store(true)
	r.refuses(409, creditorHistory+"/test", "webhook_url_blocked")
	r.emit("")
	r.check(texts(r.must(200, "GET", creditorHistory, "").Get("deliveries.#.delivery_id"))).To(Equal([]string{id}))
	r.refuses(409, creditorHistory+"/"+id+"/redeliver", "webhook_url_blocked")
}

func TestConcurrentCallsShowOneSecret(t *testing.T) {
	r := start(t, serve.Options{})
	to := r.Receiver()
	shown := make(chan string, 16)
	var calls sync.WaitGroup
	for range 8 {
		calls.Go(func() {
			for _, call := range [][3]string{
				{"POST", "/v1/placements", `{"callback_url": "` + to.URL + `"}`},
				{"PATCH", "/v1/settings", `{"webhook_url": "` + to.URL + `"}`},
				{"POST", "/_sim/events"}, {"POST", creditorHistory + "/test"}, {"GET", creditorHistory}, {"DELETE", "/v1/partner/link"},
			} {
				status, answer := r.Call(call[0], call[1], call[2])
				if status >= 300 {
					t.Errorf("%v: %d %s", call, status, answer.Raw)
				}
				if secret := answer.Get("webhook_secret"); secret.Exists() {
					shown <- secret.Str
				}
			}
		})
	}
	calls.Wait()
	r.Advance("0s")
	r.check(shown).To(HaveLen(1))
	r.check(r.verified(to, <-shown)).To(HaveLen(16))
}
