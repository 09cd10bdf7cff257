package moneylanded_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
)

func TestNothingIsSentWithoutBothURLAndSecret(t *testing.T) {
	m, g := start(t)
	g.Expect(m.setURL(m.to.URL).Get("[has_secret,sending]").Raw).To(Equal("[false,false]"))
	early := m.emit("payment.confirmed")
	secret := m.mint()
	g.Expect(secret).To(MatchRegexp(`^whsec_[0-9a-f]{64}$`))
	m.Advance("1h")
	g.Expect(m.to.Requests()).To(BeEmpty())
	m.Expect(200, "GET", "/v1/intents/"+early.Get("resource").Str, "")

	m.emit("payment.confirmed")
	g.Expect(m.Expect(200, "GET", "/v1/settings", "").Raw).To(MatchJSON(
		`{"webhook_url": "` + m.to.URL + `", "has_secret": true, "sending": true, "send_again_per_minute": 10}`))
	m.setURL("")
	m.emit("payment.confirmed")
	g.Expect(m.to.Requests()).To(HaveLen(1))
	m.verify(secret, m.last())
}

func TestNewSecretAndURLApplyAtTheNextAttempt(t *testing.T) {
	m, _ := start(t)
	first := m.mint()
	m.setURL(m.to.URL)
	m.to.SetStatus(500)
	m.emit("payment.confirmed")
	second, moved := m.mint(), m.Receiver()
	m.setURL(moved.URL)
	m.Advance("1h")
	m.verify(first, m.to.Requests()...)
	m.verify(second, moved.Requests()...)
}

func TestBadSettingsChangeNothing(t *testing.T) {
	m, g := start(t)
	m.configure()
	before := m.Expect(200, "GET", "/v1/settings", "").Raw
	for body, code := range map[string]string{
		`{"webhook_url": "not a URL", "send_again_per_minute": 3}`: "invalid_url",
		`{"webhook_url": "", "send_again_per_minute": 0}`:          "bad_request",
		`{"webhook_url":`: "bad_request",
	} {
		g.Expect(m.Expect(400, "PATCH", "/v1/settings", body).Get("error").Str).To(Equal(code))
	}
	g.Expect(m.Expect(200, "GET", "/v1/settings", "").Raw).To(Equal(before))
	g.Expect(m.setURL(strings.Replace(m.to.URL, "//", "//user:hunter2@", 1)).Raw).NotTo(ContainSubstring("hunter2"))
	g.Expect(m.Server.Register(m.to.URL, "", true)).Error().To(MatchError(ContainSubstring("partner")))
	g.Expect(m.Server.Register("", "", false)).Error().To(MatchError(ContainSubstring("empty")))
}

func TestAMintedKeyOnlyReads(t *testing.T) {
	m, g := start(t)
	m.Expect(400, "POST", "/_sim/keys", `{"kind": "ca"}`)
	key := m.Expect(201, "POST", "/_sim/keys", "").Get("key").Str
	for route, want := range map[string]int{
		"GET /v1/credits": 200, "GET /v1/intents/x": 404, "GET /v1/settings": 403, "PATCH /v1/settings": 403,
		"POST /v1/settings/secret": 403, "GET /v1/deliveries": 403, "POST /v1/deliveries/x/send_again": 403,
	} {
		method, path, _ := strings.Cut(route, " ")
		status, _ := m.CallAs(key, method, path, "")
		g.Expect(status).To(Equal(want), route)
	}
}

func TestRecoveryFromAnOutage(t *testing.T) {
	m, g := start(t)
	const secret = "whsec_mine"
	g.Expect(m.Server.Register(m.to.URL, secret, false)).NotTo(BeNil())
	events := []string{m.emit("payment.confirmed").Get("id").Str}
	m.to.SetStatus(410)
	for _, eventType := range []string{"payment.confirmed", "payment.unplaced", "intent.cancelled"} {
		events = append(events, m.emit(eventType).Get("id").Str)
	}
	m.Advance("1h")
	events = append(events, m.emit("intent.expired").Get("id").Str)
	listed := m.Expect(200, "GET", "/v1/deliveries", "").Get("deliveries")
	g.Expect(listed.Get("#.[status,attempts]").Raw).To(Equal(`[["pending",1],["exhausted",6],["exhausted",6],["exhausted",6]]`))
	g.Expect(m.Expect(200, "GET", "/v1/deliveries?limit=1&offset=1", "").Get("[total,deliveries.#.event]").Raw).To(Equal(`[4,["intent.cancelled"]]`))

	// Too early: each stays as it was.
	for _, row := range listed.Array() {
		const standing = "[status,next_attempt_at,last_response_status]"
		g.Expect(m.sendAgain(200, row.Get("delivery_id").Str).Get(standing).Raw).To(Equal(row.Get(standing).Raw))
	}

	m.to.SetStatus(204)
	for _, id := range listed.Get("#.delivery_id").Array() {
		g.Expect(m.sendAgain(200, id.Str).Get("status").Str).To(Equal("succeeded"))
		g.Expect(m.sendAgain(409, id.Str).Get("error").Str).To(Equal("delivery_settled"))
	}
	m.Advance("24h")
	g.Expect(m.Expect(200, "GET", "/v1/deliveries", "").Raw).To(MatchJSON(`{"deliveries": [], "total": 0}`))
	var accepted []string
	for _, request := range m.to.Requests() {
		m.verify(secret, request)
		if request.Status == 204 || request.Status == 200 {
			accepted = append(accepted, request.Get("event_id").Str)
		}
	}
	g.Expect(accepted).To(ConsistOf(events))
}

func TestSendAgainIsRateLimited(t *testing.T) {
	m, g := start(t)
	m.configure()
	m.to.SetStatus(500)
	id := m.emit("payment.confirmed").Get("delivery_id").Str
	m.Advance("1h")
	g.Expect(m.sendAgain(404, "unknown").Get("error").Str).To(Equal("delivery_not_found"))
	for range 10 {
		m.sendAgain(200, id)
	}
	g.Expect(m.sendAgain(429, id).Get("error").Str).To(Equal("rate_limited"))
	button, answer := httptest.NewRequest(http.MethodPost, "/_sim/deliveries/"+id+"/replay", nil), httptest.NewRecorder()
	button.Header.Set("Authorization", "Bearer "+m.Server.Key())
	m.Server.ServeHTTP(answer, button)
	g.Expect(answer).To(And(HaveHTTPStatus(429), HaveHTTPHeaderWithValue("Retry-After", "6")))
	g.Expect(m.to.Requests()).To(HaveLen(6 + 10))

	m.Advance("6s")
	m.sendAgain(200, id)
	m.sendAgain(429, id)
	m.Expect(200, "PATCH", "/v1/settings", `{"send_again_per_minute": 100}`)
	m.sendAgain(200, id)
	m.setURL("")
	g.Expect(m.sendAgain(409, id).Get("error").Str).To(Equal("webhook_url_unset"))
}

func TestConcurrentSendAgainLandsOnce(t *testing.T) {
	m, g := start(t)
	m.configure()
	m.to.SetStatus(500)
	id := m.emit("payment.confirmed").Get("delivery_id").Str
	m.to.SetStatus(200)
	statuses := make([]int, 6)
	var calls sync.WaitGroup
	for i := range statuses {
		calls.Go(func() { statuses[i], _ = m.Call("POST", "/v1/deliveries/"+id+"/send_again", "") })
		calls.Go(func() { m.Call("POST", "/v1/settings/secret", "") })
		calls.Go(func() { m.Call("GET", "/v1/deliveries", "") })
	}
	calls.Wait()
	m.Advance("1h")
	g.Expect(statuses).To(ConsistOf(200, 409, 409, 409, 409, 409))
	g.Expect(m.to.Requests()).To(HaveLen(2))
}

func TestOldCreditsLoseTheirPayer(t *testing.T) {
	m, g := start(t)
	secret := m.configure()
	m.to.SetStatus(500)
	order, credit := m.emit("payment.confirmed"), m.emit("payment.unplaced").Get("delivery_id").Str
	original := string(m.last().Body)
	m.Advance("2159h59m59s")
	m.sendAgain(200, credit)
	g.Expect(string(m.last().Body)).To(Equal(original))
	g.Expect(m.Expect(200, "GET", "/v1/credits", "").Raw).To(ContainSubstring("payer_name"))

	m.Advance("1s")
	m.sendAgain(200, credit)
	g.Expect(string(m.last().Body)).To(Equal(strings.NewReplacer(`"payer@example"`, "null", `"EXAMPLE PAYER"`, "null").Replace(original)))
	g.Expect(m.last().Get("credit.[payer_vpa,payer_name]").Raw).To(Equal("[null,null]"))
	g.Expect(m.Expect(200, "GET", "/v1/credits", "").Raw).To(And(ContainSubstring("rrn"), Not(ContainSubstring("payer"))))

	m.sendAgain(200, order.Get("delivery_id").Str)
	g.Expect(m.last().Get("payer_name").Str).To(Equal("EXAMPLE PAYER"))
	g.Expect(m.Expect(200, "GET", "/v1/intents/"+order.Get("resource").Str, "").Get("payer_name").Str).To(Equal("EXAMPLE PAYER"))
	m.verify(secret, m.to.Requests()...)
}
