package moderncollections_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/serve"
)

func TestKeysReachOnlyTheirOwnRoutes(t *testing.T) {
	r := start(t, serve.Options{})
	ca, pa := r.key("ca"), r.key("pa")
	r.check(ca).To(MatchRegexp(`^ca_\w{8}_\w+$`))
	r.check(pa).To(MatchRegexp(`^pa_\w{8}_\w+$`))
	for route, want := range map[string][3]int{ // ca_, pa_, the server's
		"PATCH /v1/settings":                       {403, 403, 200},
		"GET /v1/settings":                         {200, 403, 200},
		"POST /v1/placements":                      {201, 403, 201},
		"GET /v1/placements/x":                     {404, 404, 404},
		"POST /v1/placements/x/recall":             {404, 403, 404},
		"GET " + creditorHistory:                   {200, 403, 200},
		"POST " + creditorHistory + "/test":        {409, 403, 409},
		"POST " + creditorHistory + "/x/redeliver": {404, 403, 404},
		"GET /v1/settings/webhook-events":          {200, 403, 200},
		"PATCH /v1/partner":                        {403, 200, 200},
		"GET /v1/partner":                          {403, 200, 200},
		"PUT /v1/partner/link":                     {403, 403, 200},
		"DELETE /v1/partner/link":                  {403, 403, 200},
		"GET " + partnerHistory:                    {403, 200, 200},
		"POST " + partnerHistory + "/test":         {403, 409, 409},
		"POST " + partnerHistory + "/x/redeliver":  {403, 404, 404},
		"GET /v1/partner/webhook-events":           {403, 200, 200},
	} {
		method, path, _ := strings.Cut(route, " ")
		for i, key := range []string{ca, pa, r.Server.Key()} {
			status, _ := r.CallAs(key, method, path, "")
			r.check(status).To(Equal(want[i]), "%s with key %d", route, i)
		}
		status, answer := r.CallAs("", method, path, "")
		r.check(fmt.Sprint(status, answer.Get("reason"))).To(Equal("401 unauthorized"))
	}
	r.must(400, "POST", "/_sim/keys", `{"kind": "admin"}`)
	r.must(400, "POST", "/_sim/keys", `{"kind": "ca", "scopes": ["read"]}`)
}

func TestSettingsShowEachSecretOnce(t *testing.T) {
	r := start(t, serve.Options{})
	to := r.Receiver()
	for path, field := range map[string]string{"/v1/settings": "webhook_url", "/v1/partner": "outbound_webhook_url"} {
		patch := func(status int, value string) gjson.Result {
			return r.must(status, "PATCH", path, fmt.Sprintf(`{%q: %s}`, field, value))
		}
		r.check(patch(422, `"not a URL"`).Get("reason").Str).To(Equal("invalid_url"))
		r.check(patch(400, `7`).Get("reason").Str).To(Equal("bad_request"))
		r.check(patch(200, `"`+to.URL+`"`).Get("webhook_secret").Str).To(HaveLen(64))
		patch(422, `"not a URL"`)
		r.check(r.must(200, "PATCH", path, `{}`).Get(field).Str).To(Equal(to.URL))
		r.check(patch(200, `null`).Get(field).Raw).To(Equal("null"))
		withPassword := strings.Replace(to.URL, "//", "//user:hunter2@", 1)
		r.check(patch(200, `"`+withPassword+`"`).Raw).NotTo(Or(ContainSubstring("secret"), ContainSubstring("hunter2")))
		r.check(r.must(200, "GET", path, "").Raw).NotTo(ContainSubstring("secret"))
	}
}

func TestCallbackOverridesAndSharesTheCreditorsSecret(t *testing.T) {
	r := start(t, serve.Options{})
	general, own := r.Receiver(), r.Receiver()
	r.must(422, "POST", "/v1/placements", `{"callback_url": "not a URL"}`)
	placed := r.place(own.URL)
	secret := placed.Get("webhook_secret").Str
	r.check(r.setCreditor(general.URL)).To(BeEmpty())

	callbackID := r.emit(placed.Get("placement_id").Str).Get("delivery_id").Str
	generalID := r.emit(r.place("").Get("placement_id").Str).Get("delivery_id").Str
	r.check(r.verified(own, secret)).To(HaveLen(1))
	r.check(r.verified(general, secret)).To(HaveLen(1))
	r.check(texts(r.must(200, "GET", creditorHistory, "").Get("deliveries.#.delivery_id"))).To(Equal([]string{generalID}))
	r.refuses(404, creditorHistory+"/"+callbackID+"/redeliver", "delivery_not_found")
}

func TestRegisteredSecretSignsCallbacksAndIsNeverShown(t *testing.T) {
	r := start(t, serve.Options{})
	general, own := r.Receiver(), r.Receiver()
	id := r.place(own.URL).Get("placement_id").Str
	r.WithT.Expect(r.Server.Register(general.URL, "mine", false)).NotTo(BeNil())
	r.check(r.setCreditor(general.URL)).To(BeEmpty())
	r.emit(id)
	r.check(r.verified(own, "mine")).To(HaveLen(1))
}

func TestFanOutCopiesAreIndependent(t *testing.T) {
	r := start(t, serve.Options{})
	creditor, partner := r.Receiver(), r.Receiver()
	creditorSecret, partnerSecret := r.setCreditor(creditor.URL), r.setPartner(partner.URL)
	r.check(partnerSecret).NotTo(Equal(creditorSecret))
	partner.SetStatus(400)
	r.emit("")

	ours, theirs := r.verified(creditor, creditorSecret)[0], r.verified(partner, partnerSecret)[0]
	r.check(theirs.Get("event_id").Str).To(Equal(ours.Get("event_id").Str))
	r.check(ours.Get("partner_id").Exists()).To(BeFalse())
	r.check(theirs.Header.Get("X-MC-Signing-Key-Id")).To(Equal("partner:" + r.must(200, "GET", "/v1/partner", "").Get("partner_id").Str))
	r.check(texts(r.must(200, "GET", creditorHistory, "").Get("deliveries.#.status"))).To(Equal([]string{"delivered"}))
	r.check(texts(r.must(200, "GET", partnerHistory, "").Get("deliveries.#.status"))).To(Equal([]string{"dead_letter"}))

	redeliver := "/" + theirs.Header.Get("X-Delivery-Id") + "/redeliver"
	r.refuses(404, creditorHistory+redeliver, "delivery_not_found")
	r.must(200, "DELETE", "/v1/partner/link", "")
	r.check(r.must(200, "GET", partnerHistory, "").Get("deliveries").Raw).To(Equal("[]"))
	r.refuses(404, partnerHistory+redeliver, "delivery_not_found")
	r.must(200, "PUT", "/v1/partner/link", "")
	r.must(200, "POST", partnerHistory+redeliver, "")
	r.must(202, "POST", "/_sim/deliveries/"+theirs.Header.Get("X-Delivery-Id")+"/replay", "")
	r.check(r.verified(partner, partnerSecret)).To(HaveLen(3))
}

func TestRoutingUnderAnySettings(t *testing.T) {
	r := start(t, serve.Options{})
	base := r.Receiver().URL
	urls := rapid.SampledFrom([]string{"", base + "/a", base + "/b", base + "/c"})
	rapid.Check(t, func(t *rapid.T) {
		general, callback, partner := urls.Draw(t, "general"), urls.Draw(t, "callback"), urls.Draw(t, "partner")
		link := rapid.SampledFrom([]string{"PUT", "DELETE"}).Draw(t, "link")
		r.setCreditor(general)
		r.setPartner(partner)
		r.must(200, link, "/v1/partner/link", "")
		event := r.emit(r.place(callback).Get("placement_id").Str).Get("id").Str

		want, effective := []string{}, callback
		if callback == "" {
			effective = general
		}
		if effective != "" {
			want = append(want, effective+" false")
		}
		if link == "PUT" && partner != "" && partner != effective {
			want = append(want, partner+" true")
		}
		got := []string{}
		made, _ := r.Server.Sender().Find(sim.Query{EventID: event})
		for _, d := range made {
			sent := d.Attempts[0].Hops[0].Request
			got = append(got, fmt.Sprint(sent.URL, " ", gjson.GetBytes(sent.Body, "partner_id").Exists()))
		}
		NewWithT(t).Expect(got).To(Equal(want))
	})
}

func TestPlacementFollowsItsEventsAndIsRecalledOnce(t *testing.T) {
	r := start(t, serve.Options{})
	to := r.Receiver()
	secret, id := r.setCreditor(to.URL), r.place("").Get("placement_id").Str
	path := "/v1/placements/" + id
	r.check(r.must(200, "GET", path, "").Get("[placement_id,status,resolved_at]").Raw).To(Equal(`["` + id + `","pending_enrichment",null]`))
	r.must(202, "POST", "/_sim/events", `{"type": "placement.status_changed/disputed", "resource": "`+id+`", "set": {"facts.debtor_company": "Acme"}}`)
	r.check(r.must(200, "GET", path, "").Get("status").Str).To(Equal("disputed"))

	statuses := make([]int, 4)
	var calls sync.WaitGroup
	for i := range statuses {
		calls.Go(func() { statuses[i], _ = r.Call("POST", path+"/recall", "") })
	}
	calls.Wait()
	r.check(statuses).To(ConsistOf(200, 409, 409, 409))
	r.Advance("0s")
	got := r.verified(to, secret)
	r.check(got).To(HaveLen(2))
	r.check(got[1].Get("[previous_status,new_status,facts.debtor_company]").Raw).To(Equal(`["disputed","recalled","Acme"]`))
	r.check(got[1].Get("timestamp").Time()).To(BeTemporally(">", got[0].Get("timestamp").Time()))
	r.check(r.must(200, "GET", path, "").Get("[status,resolved_at]").Raw).To(Equal(got[1].Get("[new_status,timestamp]").Raw))
}

func TestPlacementIsServedWithoutASender(t *testing.T) {
	r := start(t, serve.Options{})
	ledger := sim.NewLedger()
	e, err := r.Provider.NewEvent(sim.Occurrence{})
	r.check(err).NotTo(HaveOccurred())
	ledger.Record(e)
	handler, err := serve.Resources(r.Provider, ledger, "key")
	r.check(err).NotTo(HaveOccurred())
	request, answer := httptest.NewRequest(http.MethodGet, "/v1/placements/"+e.Resource.ID, nil), httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer key")
	handler.ServeHTTP(answer, request)
	r.check(gjson.Get(answer.Body.String(), "[status,recovered_amount]").Raw).To(Equal(`["paid",7500.0]`))
}

func TestCatalogueDescribesWhatIsSent(t *testing.T) {
	r := start(t, serve.Options{})
	for _, party := range []string{"settings", "partner"} {
		events := r.must(200, "GET", "/v1/"+party+"/webhook-events", "").Get("events")
		r.check(texts(events.Get("#.event"))).To(Equal([]string{"placement.status_changed", "webhook.test"}))
		r.check(events.Get("#.sample.event").Raw).To(Equal(events.Get("#.event").Raw))
		r.check(texts(events.Get("#.description"))).NotTo(ContainElement(""))
		r.check(events.Get("#.payload_fields").Raw).To(Equal(`[["placement_id","previous_status","new_status","recovered_amount","fee_amount"],[]]`))
	}
}
