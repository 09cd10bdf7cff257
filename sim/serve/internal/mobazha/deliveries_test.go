package mobazha_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/tidwall/gjson"
)

func TestADeliveryRowFollowsItsAttempts(t *testing.T) {
	g, n := NewWithT(t), start(t)
	e := n.register("")
	row := func() gjson.Result { return n.history(e, "").Get("deliveries.0") }
	e.SetStatus(http.StatusGone)
	n.Expect(http.StatusAccepted, "POST", "/_sim/events", `{"type": "order.funded", "set": {"data.title": "Salt & <pepper>"}}`)
	fresh := row()
	n.Advance(onePoll)
	sent := e.Requests()[0]
	g.Expect(fresh.Value()).To(Equal(map[string]any{
		"ID": sent.Header.Get("X-Webhook-ID"), "EndpointID": e.id, "EventType": "order.funded", "Payload": string(sent.Body),
		"Status": "pending", "Attempts": 0.0, "MaxAttempts": 5.0, "NextRetryAt": nil, "CreatedAt": "2026-08-01T12:00:00Z",
	}))
	retry := row().Get("NextRetryAt").Time()
	g.Expect(retry).To(And(BeTemporally(">=", noon.Add(30*time.Second)), BeTemporally("<", noon.Add(time.Minute))))

	e.SetStatus(http.StatusOK)
	n.Advance(wholeLadder)
	g.Expect(row().Get("[Status,Attempts]").Raw).To(MatchJSON(`["success", 2]`))
	g.Expect(row().Get("NextRetryAt").Time()).To(Equal(retry), "it is never cleared")

	n.emit("order.funded")
	n.Advance(onePoll)
	g.Expect(row().Get("[Status,NextRetryAt]").Raw).To(MatchJSON(`["success", null]`))
}

func TestHistoryPagesNewestFirstAndRefusesNoParameter(t *testing.T) {
	g, n := NewWithT(t), start(t)
	e := n.register("")
	n.register("")
	n.emit("order.created")
	for range 58 {
		n.emit("order.funded")
	}
	n.emit("order.shipped")
	for query, rows := range map[string]int{
		"": 50, "?limit=1": 1, "?limit=500": 60, "?limit=501": 50, "?limit=0": 50, "?limit=x": 50,
		"?offset=55": 5, "?offset=60": 0, "?offset=-1": 50, "?status=pending": 50,
	} {
		g.Expect(n.history(e, query).Get("[deliveries.#,total]").Raw).To(MatchJSON(fmt.Sprintf(`[%d, 60]`, rows)), query)
	}
	g.Expect(n.history(e, "?limit=60").Get("[deliveries.0.EventType,deliveries.59.EventType]").Raw).To(MatchJSON(`["order.shipped", "order.created"]`))
	g.Expect(n.history(e, "?status=exhausted").Raw).To(MatchJSON(`{"deliveries": [], "total": 0}`))
}

// With no replay and no disabling, recovery is by the history and the order itself.
func TestRecoveryFromAnOutageLosesAndDoublesNothing(t *testing.T) {
	g, n := NewWithT(t), start(t)
	e := n.register("")
	e.SetStatus(http.StatusInternalServerError)
	var missed []string
	for range 6 {
		missed = append(missed, n.emit("order.funded"))
	}
	n.Advance(wholeLadder)
	g.Expect(e.Requests()).To(HaveLen(6 * 5))
	g.Expect(n.data("GET", e.path, "").Get("active").Bool()).To(BeTrue(), "no endpoint is ever disabled")

	queued := n.emit("order.funded")
	n.Advance(onePoll)
	n.data("PATCH", e.path, `{"active": false}`)
	unrecorded := n.emit("order.funded")
	repaired := endpoint{Receiver: n.Receiver()}
	n.data("PATCH", e.path, fmt.Sprintf(`{"url": %q}`, repaired.URL))
	n.Advance(wholeLadder)
	g.Expect(repaired.acknowledged("data.orderID")).To(Equal([]string{queued}), "a retry goes out while inactive, to the new URL")

	n.data("PATCH", e.path, `{"active": true}`)
	later := n.emit("order.funded")
	n.Advance(wholeLadder)
	g.Expect(repaired.acknowledged("data.orderID")).To(Equal([]string{queued, later}))
	g.Expect(n.history(e, "").Raw).NotTo(ContainSubstring(unrecorded))

	var reconciled []string
	for _, row := range n.history(e, "?status=failed").Get("deliveries").Array() {
		refusal := n.Expect(http.StatusConflict, "POST", "/_sim/deliveries/"+row.Get("ID").Str+"/replay", "")
		g.Expect(refusal.Get("error.code").Str).To(Equal("CONFLICT"))
		reconciled = append(reconciled, gjson.Get(row.Get("Payload").Str, "data.orderID").Str)
	}
	g.Expect(reconciled).To(ConsistOf(missed))
	for _, order := range append(reconciled, unrecorded) {
		g.Expect(n.data("GET", "/v1/orders/"+order, "").Get("state").Str).To(Equal("PENDING"))
	}
	n.Expect(http.StatusNotFound, "POST", "/_sim/deliveries/nope/replay", "")
}

func TestTheHourlyJobDropsRowsAWeekAfterCreation(t *testing.T) {
	g, n := NewWithT(t), start(t)
	e := n.register("")
	n.Advance("58m")
	order := n.emit("order.funded")
	n.Advance("1m")
	e.SetStatus(http.StatusInternalServerError)
	n.emit("order.funded") // created at 12:59, and failed after 13:00
	n.Advance("11m")
	n.emit("order.funded")

	n.Advance("167h49m59s")
	g.Expect(n.history(e, "").Get("total").Int()).To(BeEquivalentTo(3), "two are a week old, but the job has not run")
	n.Advance("1s")
	g.Expect(n.history(e, "").Get("deliveries.#.CreatedAt").Raw).To(MatchJSON(`["2026-08-01T13:10:00Z"]`))
	n.Advance("1h")
	g.Expect(n.history(e, "").Get("total").Int()).To(BeZero())
	g.Expect(n.data("GET", "/v1/orders/"+order, "").Get("state").Str).To(Equal("PENDING"), "the order outlives its deliveries")
}
