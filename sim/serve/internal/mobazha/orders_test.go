package mobazha_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"
	"pgregory.net/rapid"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/serve"
)

func TestAnOrderAlongTheNormalPath(t *testing.T) {
	g, n := NewWithT(t), start(t)
	id := n.emit("order.created", "order.funded", "order.confirmed", "order.shipped", "order.completed", "order.rated")
	g.Expect(n.data("GET", "/v1/orders/"+id, "").Raw).To(MatchJSON(fmt.Sprintf(`{
		"state": "COMPLETED", "contract": {"orderID": %q}, "paymentState": {"verificationStatus": "verified"}, "funded": true,
		"paidAt": "2026-08-01T12:01:00Z", "shippedAt": "2026-08-01T12:03:00Z",
		"completedAt": "2026-08-01T12:04:00Z", "lastStateChangeAt": "2026-08-01T12:04:00Z"}`, id)))
	n.Expect(http.StatusNotFound, "GET", "/v1/orders/"+n.emit("dispute.case_open"), "")
	n.Expect(http.StatusNotFound, "GET", "/v1/orders/nope", "")
}

func TestOrderStates(t *testing.T) {
	g, n := NewWithT(t), start(t)
	// A false boolean is left out, so each row is the state, funded and completable, if set.
	for events, want := range map[string]string{
		"order.created":                                 `["AWAITING_PAYMENT"]`,
		"order.created order.expired":                   `["CANCELED"]`,
		"order.created order.declined":                  `["DECLINED"]`,
		"order.created order.stale_warning":             `["AWAITING_PAYMENT"]`,
		"order.payment_received":                        `["PENDING", true]`,
		"order.funded order.cancelled":                  `["CANCELED", true]`,
		"order.funded order.confirmed":                  `["AWAITING_SHIPMENT", true]`,
		"order.confirmed order.auto_cancelled":          `["CANCELED", true]`,
		"order.confirmed order.refunded":                `["REFUNDED", true]`,
		"order.shipped order.protection_reminder":       `["SHIPPED", true, true]`,
		"order.shipped order.auto_completed":            `["COMPLETED", true]`,
		"order.shipped order.vendor_finalized":          `["PAYMENT_FINALIZED", true]`,
		"order.shipped dispute.opened":                  `["DISPUTED", true]`,
		"dispute.opened dispute.closed":                 `["DECIDED", true]`,
		"dispute.closed dispute.accepted":               `["RESOLVED", true]`,
		"order.completed dispute.after_sale_opened":     `["COMPLETED", true]`,
		"order.rated":                                   `["COMPLETED", true]`,
		"order.stale_warning":                           `["PENDING", true]`,
		"order.protection_reminder order.stale_warning": `["SHIPPED", true, true]`,
	} {
		order := n.data("GET", "/v1/orders/"+n.emit(strings.Fields(events)...), "")
		g.Expect(order.Get("[state,funded,completable]").Raw).To(MatchJSON(want), events)
	}
}

func TestAnOrderIsReadWithoutASenderWhateverOrderItWasSentIn(t *testing.T) {
	provider := start(t).Provider
	resource := provider.NewResource("order.created")
	var lifecycle []*sim.Event
	for i, name := range provider.Contract().Lifecycle {
		e, err := provider.NewEvent(sim.Occurrence{Name: name, Resource: resource, Time: noon.Add(time.Duration(i) * time.Minute)})
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		lifecycle = append(lifecycle, e)
	}
	states := []string{"AWAITING_PAYMENT", "PENDING", "AWAITING_SHIPMENT", "SHIPPED", "COMPLETED"}
	rapid.Check(t, func(t *rapid.T) {
		g, ledger := NewWithT(t), sim.NewLedger()
		last := rapid.IntRange(0, len(states)-1).Draw(t, "last")
		for _, e := range rapid.Permutation(lifecycle[:last+1]).Draw(t, "order") {
			ledger.Record(e)
		}
		resources, err := serve.Resources(provider, ledger, "key")
		g.Expect(err).NotTo(HaveOccurred())
		request, answer := httptest.NewRequest(http.MethodGet, "/v1/orders/"+resource.ID, nil), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer key")
		resources.ServeHTTP(answer, request)
		g.Expect(gjson.Get(answer.Body.String(), "data.state").Str).To(Equal(states[last]))
	})
}
