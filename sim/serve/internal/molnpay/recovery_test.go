package molnpay_test

import (
	"fmt"
	"net/http"
	"slices"
	"sync"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hookassay/hookassay/sim/serve"
)

func TestRecoveryFromAnOutageLosesAndDoublesNothing(t *testing.T) {
	g, p := NewWithT(t), start(t)
	p.emitMany(1)
	p.Advance("0s")

	p.receiver.SetStatus(http.StatusInternalServerError)
	missed := p.emitMany(4)
	p.Advance(wholeLadder)
	g.Expect(p.get(p.path).Get("[status,strikes]").Raw).To(MatchJSON(`["active", 4]`))
	missed = append(missed, p.emitMany(1)...)
	p.Advance(wholeLadder)
	g.Expect(p.get(p.path).Get("[status,strikes]").Raw).To(MatchJSON(`["disabled", 5]`))
	missed = append(missed, p.emitMany(2)...)
	p.Advance(wholeLadder)
	g.Expect(p.receiver.Requests()).To(HaveLen(1 + 5*10))
	before := p.get("/v1/webhook_deliveries?endpoint_id=" + p.id)
	g.Expect(column(before, "status")).To(Equal(slices.Concat(
		[]string{"succeeded"}, slices.Repeat([]string{"exhausted"}, 5), []string{"skipped", "skipped"})))

	p.receiver.SetStatus(http.StatusOK)
	g.Expect(p.setStatus("active").Get("[status,strikes]").Raw).To(MatchJSON(`["active", 0]`))
	p.Advance(wholeLadder)
	g.Expect(p.acknowledged()).To(HaveLen(1), "re-enabling replays nothing")

	replays := p.replayGap("")
	g.Expect(column(replays, "event_id")).To(Equal(missed))
	g.Expect(column(replays, "replay_of")).To(Equal(column(before, "id")[1:]))
	g.Expect(p.replayGap("").Get("[replayed,has_more,data]").Raw).To(MatchJSON(`[0, false, []]`))
	p.Advance(wholeLadder)
	g.Expect(p.acknowledged()).To(ConsistOf(column(p.get("/v1/events"), "id")))
	g.Expect(column(p.get("/v1/events/"+missed[0]+"/deliveries"), "status")).To(Equal([]string{"exhausted", "succeeded"}))
	expectSignedBy(g, p.receiver, p.secret)
}

func TestGoneDisablesAtOnce(t *testing.T) {
	g, p := NewWithT(t), start(t)
	p.receiver.SetStatus(http.StatusGone)
	missed := p.emitMany(1)
	p.Advance("0s")
	missed = append(missed, p.emitMany(1)...)
	p.Advance(wholeLadder)
	g.Expect(p.receiver.Requests()).To(HaveLen(1))
	g.Expect(p.get(p.path).Get("status").Str).To(Equal("disabled"))

	p.receiver.SetStatus(http.StatusOK)
	p.setStatus("active")
	g.Expect(column(p.replayGap(`, "status": "skipped"`), "event_id")).To(Equal(missed[1:]))
	g.Expect(column(p.replayGap(`, "status": "failed"`), "event_id")).To(Equal(missed[:1]))
	p.Advance("0s")
	g.Expect(p.acknowledged()).To(ConsistOf(missed))
}

func TestAPausedEndpointSkipsEverythingAndLosesNothing(t *testing.T) {
	g, p := NewWithT(t), start(t)
	queued := p.emit("deposit.confirmed").Get("delivery_id").Str
	p.setStatus("paused")
	g.Expect(p.delivery(queued).Get("status").Str).To(Equal("skipped"))
	g.Expect(p.Expect(http.StatusAccepted, "POST", p.path+"/test", "").Get("status").Str).To(Equal("skipped"))
	g.Expect(column(p.replayGap(""), "status")).To(Equal([]string{"skipped", "skipped"}))
	p.Advance(wholeLadder)
	g.Expect(p.receiver.Requests()).To(BeEmpty())

	p.setStatus("active")
	p.replayGap("")
	p.Advance("0s")
	g.Expect(p.acknowledged()).To(And(HaveLen(2), ConsistOf(column(p.get("/v1/events"), "id"))))
}

// missWhilePaused leaves n skipped deliveries on an active endpoint.
func (p *project) missWhilePaused(n int) []string {
	p.setStatus("paused")
	defer p.setStatus("active")
	return p.emitMany(n)
}

func TestBulkReplayGoesAHundredAtATime(t *testing.T) {
	g, p := NewWithT(t), start(t)
	missed := p.missWhilePaused(230)
	for batch := range slices.Chunk(missed, 100) {
		replays := p.replayGap("")
		g.Expect(column(replays, "event_id")).To(Equal(batch))
		g.Expect(replays.Get("replayed").Int()).To(BeEquivalentTo(len(batch)))
		g.Expect(replays.Get("has_more").Bool()).To(Equal(len(batch) == 100))
	}
	p.Advance("0s")
	g.Expect(p.acknowledged()).To(ConsistOf(missed))
}

func TestConcurrentBulkReplaysDoubleNothing(t *testing.T) {
	g, p := NewWithT(t), start(t)
	missed := p.missWhilePaused(130)
	var callers sync.WaitGroup
	for range 6 {
		callers.Go(func() { p.Call("POST", "/v1/webhook_deliveries/replay", fmt.Sprintf(`{"endpoint_id": %q}`, p.id)) })
		callers.Go(func() { p.Call("POST", "/_sim/clock", `{"advance": "1s"}`) })
		callers.Go(func() { p.Call("GET", "/v1/webhook_deliveries", "") })
		callers.Go(func() { p.Call("PATCH", p.path, `{"event_types": []}`) })
	}
	callers.Wait()
	p.Advance("0s")
	g.Expect(p.acknowledged()).To(ConsistOf(missed))
}

func TestBulkReplayAtTheCapLosesNoneOfItsBatch(t *testing.T) {
	g, p := NewWithT(t), startWith(t, serve.Options{Capacity: 10})
	missed := p.missWhilePaused(10)
	p.replayGap("")
	p.Advance("0s")
	g.Expect(p.acknowledged()).To(ConsistOf(missed))
}

func TestAFullSenderRefusesTestsAndReplays(t *testing.T) {
	p := startWith(t, serve.Options{Capacity: 2})
	waiting := p.emit("deposit.confirmed").Get("delivery_id").Str
	p.emitMany(1)
	p.Expect(http.StatusServiceUnavailable, "POST", p.path+"/test", "")
	p.Expect(http.StatusServiceUnavailable, "POST", "/v1/webhook_deliveries/"+waiting+"/replay", "")
}

func TestBulkReplayKeepsToItsEndpointAndTime(t *testing.T) {
	g, p := NewWithT(t), start(t)
	other := p.Expect(http.StatusCreated, "POST", "/v1/webhooks", fmt.Sprintf(`{"url": %q}`, p.Receiver().URL)).Get("id").Str
	p.Expect(http.StatusOK, "PATCH", "/v1/webhooks/"+other, `{"status": "paused"}`)
	p.missWhilePaused(1)
	p.Advance("1h")
	late := p.missWhilePaused(1)
	since := column(p.get("/v1/webhook_deliveries?endpoint_id="+p.id), "created")[1]
	replays := p.replayGap(fmt.Sprintf(`, "since": %q`, since))
	g.Expect(column(replays, "event_id")).To(Equal(late))
	g.Expect(column(replays, "endpoint_id")).To(Equal([]string{p.id}))
}

func TestASingleReplayIsANewDeliveryOfTheSameEvent(t *testing.T) {
	g, p := NewWithT(t), start(t)
	emitted := p.emit("deposit.confirmed")
	first := emitted.Get("delivery_id").Str
	p.Advance("0s")
	replay := p.Expect(http.StatusAccepted, "POST", "/v1/webhook_deliveries/"+first+"/replay", "")
	g.Expect(replay.Get("replay_of").Str).To(Equal(first))
	g.Expect(replay.Get("delivery_id").Str).To(And(Equal(replay.Get("id").Str), Not(Equal(first))))
	p.Advance("0s")
	g.Expect(p.receiver.Requests()[1].Get("[id,delivery_id,attempt]").Raw).
		To(MatchJSON(fmt.Sprintf(`[%q, %q, 1]`, emitted.Get("id").Str, replay.Get("id").Str)))

	p.Expect(http.StatusAccepted, "POST", "/_sim/deliveries/"+first+"/replay", "")
	p.Advance("0s")
	g.Expect(p.acknowledged()).To(HaveLen(3))
}
