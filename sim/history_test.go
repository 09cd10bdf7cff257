package sim_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/wire"
)

func idsOf(page []sim.Delivery) (ids []string) {
	for _, d := range page {
		ids = append(ids, d.ID)
	}
	return ids
}

var _ = Describe("The history", func() {
	var r *rig
	var ledger *sim.Ledger
	BeforeEach(func() {
		ledger = sim.NewLedger()
		r = bareRig(load(molnpay), sim.Options{}, sim.SenderOptions{Capacity: 3, Ledger: ledger}).withEndpoint()
	})

	It("keeps a resource's latest state while an older event about it is pending", func() {
		r.answering(500, 200)
		older := r.emit().Event
		newer, err := r.provider.NewEvent(sim.Occurrence{Resource: older.Resource, Time: older.Time.Add(time.Second)})
		Expect(err).NotTo(HaveOccurred())
		r.Emit(newer)
		for range 3 {
			r.advance(0)
			r.emit()
		}
		Expect(r.Events()).NotTo(ContainElement(newer))
		Expect(ledger.History(older.Resource.ID)).To(Equal([]*sim.Event{older, newer}))
	})

	It("drops the oldest settled delivery at the cap, with its event, and never a pending one", func() {
		r.answering(500, 200)
		pending, oldest, kept := r.emit(), r.emit(), r.emit()
		Expect(r.Room()).To(MatchError(sim.ErrFull))
		r.advance(0)
		Expect(r.Room()).To(Succeed())
		newest := r.emit()
		Expect(idsOf(r.Deliveries())).To(Equal([]string{pending.ID, kept.ID, newest.ID}))
		Expect(r.Events()).To(Equal([]*sim.Event{pending.Event, kept.Event, newest.Event}))
		Expect(ledger.History(oldest.Event.Resource.ID)).To(BeEmpty())
		Expect(ledger.History(kept.Event.Resource.ID)).To(HaveLen(1))
		Expect(r.Replay(oldest.ID)).Error().To(MatchError(sim.ErrUnknownDelivery))
		r.emit()
		r.emit()
		Expect(r.Deliveries()).To(And(HaveLen(4), HaveEach(HaveField("State", sim.Pending))))
	})

	It("caps events that have no delivery", func() {
		events := []*sim.Event{r.event(""), r.event(""), r.event(""), r.event("")}
		for _, e := range events {
			Expect(r.EmitTo(e)).To(BeEmpty())
		}
		Expect(r.Events()).To(Equal(events[1:]))
	})

	It("forgets only settled deliveries, and removes an endpoint's, leaving the events", func() {
		r.deliver()
		pending := r.emit()
		r.Forget(func(*sim.Delivery) bool { return true })
		Expect(idsOf(r.Deliveries())).To(Equal([]string{pending.ID}))
		r.Remove(r.endpoint)
		r.drain()
		Expect(r.got).To(HaveLen(1))
		Expect(r.Deliveries()).To(BeEmpty())
		Expect(r.Events()).To(HaveLen(2))
	})

	It("finds a page, and counts the whole", func() {
		r = newRig(molnpay)
		other := must(r.AddEndpoint(sim.Endpoint{URL: partnerURL}))
		a, b, c := r.Emit(r.event("")), r.Emit(r.event("")), r.Emit(r.event(""))
		finds := func(q sim.Query, total int, ids ...string) {
			GinkgoHelper()
			page, found := r.Find(q)
			Expect(idsOf(page)).To(Equal(ids))
			Expect(found).To(Equal(total))
		}
		finds(sim.Query{Offset: 1, Limit: 2}, 6, a[1].ID, b[0].ID)
		finds(sim.Query{Endpoint: other, NewestFirst: true, Limit: 2}, 3, c[1].ID, b[1].ID)
		finds(sim.Query{EventID: b[0].Event.ID, Endpoint: other}, 1, b[1].ID)
		finds(sim.Query{Match: func(d *sim.Delivery) bool { return d.Event != a[0].Event }, Limit: 1}, 4, b[0].ID)
		finds(sim.Query{EventID: "unknown"}, 0)
	})
})

// Whatever is sent and answered, a copy shows each exchange as it was, with its answer trimmed.
func TestAbridgedAttemptsAreRestored(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		bodies := rapid.SliceOfN(rapid.StringMatching(`[ab]{0,6}`), 10, 10).Draw(rt, "bodies")
		sizes := rapid.SliceOfN(rapid.SampledFrom([]int{1, 2, 5000}), 10, 10).Draw(rt, "sizes")
		var want []sim.Hop
		s := newStubbed(t, molnpay, func(_ context.Context, r *wire.Request) wire.Response {
			text := strings.Repeat("x", sizes[len(want)])
			answer := wire.Response{Status: 500, Latency: time.Duration(len(want)), Body: []byte(text), Headers: http.Header{"A": {"1"}, "B": {text}}}
			kept := answer
			if len(text) > sim.MaxKeptAnswer {
				kept.Body, kept.Headers = answer.Body[:sim.MaxKeptAnswer], http.Header{"A": {"1"}}
			}
			want = append(want, sim.Hop{Request: r, Response: kept})
			return answer
		}, sim.SenderOptions{Rewrite: func(m *sim.Message, _ time.Time) {
			m.Body, m.URL = []byte(bodies[m.Attempt-1]), fmt.Sprint(m.URL, m.Attempt/3)
		}}, hookURL)
		d, g := s.emit()[0], NewWithT(rt)
		g.Expect(s.Drain(t.Context())).To(Succeed())
		g.Expect(want).To(HaveLen(10))
		for i, a := range s.attempts(d) {
			got := a.Hops[0]
			g.Expect(got.Response).To(Equal(want[i].Response))
			g.Expect(got.Request.Headers).To(Equal(want[i].Request.Headers))
			g.Expect([]string{got.Request.URL, string(got.Request.Body)}).To(Equal([]string{want[i].Request.URL, bodies[i]}))
		}
	})
}
