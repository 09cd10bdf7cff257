package mobazha_test

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"
	. "github.com/onsi/gomega"
)

func TestEndpointsAreWrappedAndShowTheSecretOnce(t *testing.T) {
	g, n := NewWithT(t), start(t)
	g.Expect(n.Expect(http.StatusOK, "GET", "/v1/webhooks", "").Raw).To(MatchJSON(`{"data": []}`))
	first, second := n.register(""), n.register("order.funded")
	g.Expect(uuid.Validate(first.id)).To(Succeed())
	g.Expect(uuid.Validate(first.secret)).To(Succeed())
	g.Expect(n.data("GET", first.path, "").Raw).To(MatchJSON(fmt.Sprintf(
		`{"id": %q, "url": %q, "event_types": "order.*,dispute.*,chat.message", "active": true, "created_at": "2026-08-01T12:00:00Z"}`,
		first.id, first.URL)))
	list := n.data("GET", "/v1/webhooks", "")
	g.Expect(list.Get("#.id").Value()).To(HaveExactElements(second.id, first.id))
	g.Expect(list.Raw).NotTo(ContainSubstring("secret"))
}

func TestEachEndpointSignsWithItsOwnSecret(t *testing.T) {
	g, n := NewWithT(t), start(t)
	created, target := n.register(""), endpoint{Receiver: n.Receiver(), secret: "chosen"}
	g.Expect(n.Server.Register(target.URL, target.secret, false)).Error().NotTo(HaveOccurred())
	g.Expect(n.Server.Register(target.URL, "", true)).Error().To(MatchError(ContainSubstring("partner")))
	g.Expect(n.data("GET", "/v1/webhooks", "").Get("#.url").Value()).To(HaveExactElements(target.URL, created.URL))
	n.emit("order.funded")
	n.Advance(onePoll)
	for _, e := range []endpoint{created, target} {
		g.Expect(e.Requests()).To(HaveLen(1))
		sent, mac := e.Requests()[0], hmac.New(sha256.New, []byte(e.secret))
		fmt.Fprintf(mac, "%s.%s.%s", sent.Header.Get("X-Webhook-ID"), sent.Header.Get("X-Webhook-Timestamp"), sent.Body)
		g.Expect(sent.Header.Get("X-Webhook-Signature")).To(Equal(fmt.Sprintf("sha256=%x", mac.Sum(nil))))
	}
}

func TestFilters(t *testing.T) {
	g, n := NewWithT(t), start(t)
	const funded, shipped, opened = "com.mobazha.order.funded", "com.mobazha.order.shipped", "com.mobazha.dispute.opened"
	passes := map[string][]string{
		"":                        {funded, shipped, opened},
		"order.*":                 {funded, shipped},
		"order.funded, dispute.*": {funded, opened},
		"*":                       nil,
		"order":                   nil,
		"ord.*":                   nil,
		"order.f*":                nil,
		funded:                    nil,
	}
	endpoints := map[string]endpoint{}
	for filter := range passes {
		endpoints[filter] = n.register(filter)
	}
	n.emit("order.funded", "order.shipped", "dispute.opened")
	n.Advance(onePoll)
	for filter, want := range passes {
		g.Expect(endpoints[filter].acknowledged("type")).To(Equal(want), "filter %q", filter)
	}
}

func TestThePingGoesByFilterAndNotByID(t *testing.T) {
	g, n := NewWithT(t), start(t)
	tested := n.register("")
	g.Expect(n.data("POST", tested.path+"/test", "").Raw).To(MatchJSON(`{"status": "test event enqueued"}`))
	exact, wild, inactive := n.register("test.ping"), n.register("test.*"), n.register("test.*")
	n.data("PATCH", inactive.path, `{"active": false}`)
	n.data("POST", tested.path+"/test", "")
	n.Advance(onePoll)
	g.Expect(tested.Requests()).To(BeEmpty())
	g.Expect(inactive.Requests()).To(BeEmpty())
	g.Expect(exact.acknowledged("type")).To(Equal([]string{"com.mobazha.test.ping"}))
	g.Expect(wild.acknowledged("id")).To(Equal(exact.acknowledged("id")))
}

func TestAnUpdateTakesItsUsableFields(t *testing.T) {
	g, n := NewWithT(t), start(t)
	e := n.register("")
	before := n.data("GET", e.path, "").Raw
	for _, body := range []string{`{}`, `{"active": "no"}`, `{"url": null, "event_types": ["x"]}`, `{"url": "nonsense", "active": false}`, `{`} {
		g.Expect(n.Expect(http.StatusBadRequest, "PATCH", e.path, body).Get("error.code").Str).To(Equal("BAD_REQUEST"))
	}
	g.Expect(n.data("GET", e.path, "").Raw).To(Equal(before))

	g.Expect(n.data("PATCH", e.path, `{"event_types": "dispute.*", "active": 0}`).Raw).To(MatchJSON(`{"status": "updated"}`))
	g.Expect(n.data("GET", e.path, "").Get("[event_types,active]").Raw).To(MatchJSON(`["dispute.*", true]`))
	n.emit("order.funded", "dispute.opened")
	n.Advance(onePoll)
	g.Expect(e.acknowledged("type")).To(Equal([]string{"com.mobazha.dispute.opened"}))
}

func TestADeletedEndpointIsGoneFromEveryRoute(t *testing.T) {
	g, n := NewWithT(t), start(t)
	e := n.register("")
	n.emit("order.funded")
	n.Expect(http.StatusNoContent, "DELETE", e.path, "")
	n.Advance(wholeLadder)
	g.Expect(e.Requests()).To(BeEmpty())
	for _, route := range [][2]string{{"GET"}, {"PATCH"}, {"DELETE"}, {"GET", "/deliveries"}, {"POST", "/test"}} {
		g.Expect(n.Expect(http.StatusNotFound, route[0], e.path+route[1], "").Get("error.code").Str).To(Equal("NOT_FOUND"))
	}
}

func TestEachRouteNeedsItsScope(t *testing.T) {
	g, n := NewWithT(t), start(t)
	mint := func(scope string) string {
		key := n.Expect(http.StatusCreated, "POST", "/_sim/keys", fmt.Sprintf(`{"scopes": [%q]}`, scope)).Get("key").Str
		g.Expect(key).To(MatchRegexp(`^mbz_[0-9a-f]{8}_[0-9a-f]{64}$`))
		return key
	}
	manager, reader := mint("webhooks:manage"), mint("orders:read")
	for pattern, allowed := range map[string]string{
		"POST /v1/webhooks": manager, "GET /v1/webhooks": manager, "GET /v1/webhooks/x": manager,
		"PATCH /v1/webhooks/x": manager, "DELETE /v1/webhooks/x": manager, "GET /v1/webhooks/x/deliveries": manager,
		"POST /v1/webhooks/x/test": manager, "GET /v1/orders/x": reader,
	} {
		method, path, _ := strings.Cut(pattern, " ")
		for key, refusal := range map[string]string{manager: "403 FORBIDDEN", reader: "403 FORBIDDEN", "": "401 UNAUTHORIZED"} {
			status, answer := n.CallAs(key, method, path, "")
			if key == allowed {
				g.Expect(status).To(BeElementOf(200, 400, 404), pattern)
			} else {
				g.Expect(fmt.Sprint(status, " ", answer.Get("error.code"))).To(Equal(refusal), pattern)
			}
		}
	}
	n.Expect(http.StatusBadRequest, "POST", "/_sim/keys", `{"scopes": ["webhooks:read"]}`)
	n.Expect(http.StatusBadRequest, "POST", "/_sim/keys", `{"kind": "ca"}`)
}

func TestConcurrentCallsLoseNothing(t *testing.T) {
	g, n := NewWithT(t), start(t)
	e := n.register("test.*")
	var callers sync.WaitGroup
	for range 20 {
		callers.Go(func() { n.Call("POST", "/v1/webhooks", fmt.Sprintf(`{"url": %q}`, e.URL)) })
		callers.Go(func() { n.Call("POST", e.path+"/test", "") })
		callers.Go(func() { n.Call("PATCH", e.path, `{"event_types": "test.ping"}`) })
		callers.Go(func() { n.Call("GET", e.path+"/deliveries", "") })
		callers.Go(func() { n.Call("POST", "/_sim/clock", `{"advance": "1h"}`) })
	}
	callers.Wait()
	n.Advance(onePoll)
	g.Expect(n.data("GET", "/v1/webhooks", "").Array()).To(HaveLen(21))
	g.Expect(e.Requests()).To(HaveLen(20))
}
