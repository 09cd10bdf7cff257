package molnpay_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

func TestEachRouteNeedsItsScope(t *testing.T) {
	g, p := NewWithT(t), start(t)
	routes := map[string][]string{
		"webhooks:read": {
			"GET /v1/webhooks", "GET /v1/webhooks/x", "GET /v1/webhook_deliveries", "GET /v1/webhook_deliveries/x",
			"GET /v1/events", "GET /v1/events/x", "GET /v1/events/x/deliveries",
		},
		"webhooks:write": {
			"POST /v1/webhooks", "PATCH /v1/webhooks/x", "DELETE /v1/webhooks/x", "POST /v1/webhooks/x/test", "POST /v1/webhooks/x/rotate_secret",
		},
		"webhooks:replay": {"POST /v1/webhook_deliveries/replay", "POST /v1/webhook_deliveries/x/replay"},
	}
	for held := range routes {
		key := p.Expect(http.StatusCreated, "POST", "/_sim/keys", fmt.Sprintf(`{"scopes": [%q]}`, held)).Get("key").Str
		for needed, patterns := range routes {
			for _, pattern := range patterns {
				method, path, _ := strings.Cut(pattern, " ")
				status, _ := p.CallAs(key, method, path, "")
				if held == needed {
					g.Expect(status).To(BeElementOf(200, 400, 404), "%s with %s", pattern, held)
				} else {
					g.Expect(status).To(Equal(http.StatusForbidden), "%s with %s", pattern, held)
				}
				status, answer := p.CallAs("", method, path, "")
				g.Expect(fmt.Sprint(status, " ", answer.Get("error.code"))).To(Equal("401 unauthorized"), pattern)
			}
		}
	}
}

func TestBadCallsNameTheirCause(t *testing.T) {
	g, p := NewWithT(t), start(t)
	const bulk = "/v1/webhook_deliveries/replay"
	gap := func(more string) string { return fmt.Sprintf(`{"endpoint_id": %q, %s}`, p.id, more) }
	waiting := p.emit("deposit.confirmed").Get("delivery_id").Str
	codes := map[int]string{400: "bad_request", 404: "not_found", 409: "conflict"}
	for _, c := range []struct {
		status                    int
		method, path, body, cause string
	}{
		{400, "POST", "/v1/webhooks", `{`, "JSON"},
		{400, "POST", "/v1/webhooks", `{}`, "URL"},
		{400, "POST", "/v1/webhooks", `{"event_types": "invoice.paid"}`, "event_types"},
		{400, "PATCH", p.path, `{}`, "status"},
		{400, "PATCH", p.path, `{"status": ""}`, "paused"},
		{400, "POST", p.path + "/rotate_secret", `{"overlap_hours": 169}`, "168"},
		{400, "POST", p.path + "/rotate_secret", `{"overlap_hours": -1}`, "168"},
		{400, "POST", p.path + "/rotate_secret", `{"overlap_hours": 1e300}`, "168"},
		{400, "POST", bulk, `{}`, "endpoint_id"},
		{400, "POST", bulk, gap(`"status": "succeeded"`), "exhausted"},
		{400, "POST", bulk, gap(`"since": "yesterday"`), "since"},
		{400, "GET", "/v1/events?limit=1001", "", "1000"},
		{400, "GET", "/v1/events?limit=0", "", "1000"},
		{400, "GET", "/v1/events?after_sequence=x", "", "after_sequence"},
		{400, "GET", "/v1/webhooks?offset=-1", "", "offset"},
		{400, "GET", "/v1/webhook_deliveries?status=lost", "", "pending"},
		{400, "POST", "/_sim/keys", `{"scopes": ["webhooks:all"]}`, "webhooks:read"},
		{404, "POST", bulk, `{"endpoint_id": "nope"}`, "nope"},
		{404, "PATCH", "/v1/webhooks/nope", `{"status": "paused"}`, "nope"},
		{404, "DELETE", "/v1/webhooks/nope", "", "nope"},
		{404, "POST", "/v1/webhooks/nope/test", "", "nope"},
		{404, "POST", "/v1/webhooks/nope/rotate_secret", "", "nope"},
		{404, "GET", "/v1/webhook_deliveries?endpoint_id=nope", "", "nope"},
		{404, "POST", "/v1/webhook_deliveries/nope/replay", "", "nope"},
		{404, "GET", "/v1/events/nope", "", "nope"},
		{404, "GET", "/v1/events/nope/deliveries", "", "nope"},
		{404, "GET", "/v1/invoices/nope", "", "nope"},
		{409, "POST", "/v1/webhook_deliveries/" + waiting + "/replay", "", "pending"},
	} {
		refusal := p.Expect(c.status, c.method, c.path, c.body)
		g.Expect(refusal.Get("error.code").Str).To(Equal(codes[c.status]), "%v", c)
		g.Expect(refusal.Get("error.message").Str).To(ContainSubstring(c.cause), "%v", c)
	}
}
