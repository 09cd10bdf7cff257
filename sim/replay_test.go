package sim_test

import (
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hookassay/hookassay/sim"
)

var _ = Describe("A manual replay", func() {
	Describe("by MolnPay", func() {
		It("is a new delivery of the same event, with a whole ladder", func() {
			r := newRig(molnpay, noJitter).answering(500)
			d := r.deliver()
			replay := must(r.Replay(d.ID))
			r.drain()
			Expect(replay.ID).NotTo(Equal(d.ID))
			Expect(replay.ReplayOf).To(Equal(d.ID))
			Expect(d.Attempts).To(HaveLen(10))
			Expect(r.got).To(HaveLen(20))
			Expect(r.seconds()[10:13]).To(Equal([]float64{166950, 166980, 167100}))
			first, again := r.got[0], r.got[10]
			for _, kept := range []string{"id", "created", "sequence", "data", "attempt"} {
				Expect(again.field(kept)).To(Equal(first.field(kept)))
			}
			Expect([]string{again.field("delivery_id"), again.Header.Get("MolnPay-Delivery-Id")}).To(HaveEach(replay.ID))
		})

		It("is skipped until the endpoint is enabled again, and then recovers the gap", func() {
			r := newRig(molnpay).answering(410, 200)
			failed, skipped := r.deliver(), r.deliver()
			Expect(must(r.Replay(failed.ID)).State).To(Equal(sim.Skipped))
			r.Resume(r.endpoint)
			replays := []*sim.Delivery{must(r.Replay(failed.ID)), must(r.Replay(skipped.ID))}
			r.drain()
			Expect(replays).To(HaveEach(HaveField("State", sim.Succeeded)))
			Expect([]string{r.got[1].field("id"), r.got[2].field("id")}).To(Equal([]string{failed.Event.ID, skipped.Event.ID}))
		})
	})

	Describe("by Modern Collections", func() {
		It("is one more attempt, with the same delivery id and bytes and a fresh signature", func() {
			r := newRig(moderncollections).answering(400, 200)
			d := r.deliver()
			r.advance(72 * time.Hour)
			r.passWallTime(time.Hour)
			Expect(r.Replay(d.ID)).To(BeIdenticalTo(d))
			r.drain()
			Expect(d.State).To(Equal(sim.Succeeded))
			want := r.got[0]
			want.At, want.Header = 72*time.Hour, want.Header.Clone()
			want.Header.Set("X-Webhook-Timestamp", stamp(3600))
			want.Header.Set("X-Signature", sign(secret, stamp(3600), want.Body))
			Expect(r.got[1]).To(Equal(want))
			Expect(r.Deliveries()).To(HaveLen(1))
		})

		DescribeTable("starts no new ladder when it fails", func(firstAnswer, attempts int, state sim.State) {
			r := newRig(moderncollections).answering(firstAnswer, 500)
			d := r.deliver()
			must(r.Replay(d.ID))
			r.drain()
			Expect(d.State).To(Equal(state))
			Expect(r.got).To(HaveLen(attempts))
		},
			Entry("after a success", 200, 2, sim.Failed),
			Entry("after a permanent refusal", 400, 2, sim.Failed),
			Entry("after the whole ladder", 500, 6, sim.Exhausted),
		)
	})

	Describe("by MoneyLanded, in the middle of the ladder,", func() {
		var r *rig
		var d *sim.Delivery
		BeforeEach(func() {
			r = newRig(moneylanded).answering(500)
			d = r.emit()
			r.advance(17 * time.Second)
			must(r.Replay(d.ID))
		})

		It("waits for no poll, and settles the delivery if it succeeds", func() {
			r.answering(200).drain()
			Expect(r.seconds()).To(Equal([]float64{0, 1, 6, 17}))
			Expect(d.State).To(Equal(sim.Succeeded))
			Expect(r.last().Body).To(Equal(r.got[0].Body))
		})

		It("leaves the ladder as it was if it fails, however often it was asked for", func() {
			must(r.Replay(d.ID))
			r.drain()
			Expect(r.seconds()).To(Equal([]float64{0, 1, 6, 17, 300, 600, 1200}))
			Expect(d.State).To(Equal(sim.Exhausted))
		})

		It("is refused during an attempt", func() {
			var err error
			r.on(hookURL, func(request *http.Request) (*http.Response, error) {
				_, err = r.Replay(d.ID)
				return status(200)(request)
			}).drain()
			Expect(err).To(MatchError(ContainSubstring("being attempted now")))
		})
	})

	DescribeTable("is refused", func(name string, answer int, message string) {
		r := newRig(name).answering(answer)
		d := r.emit()
		r.advance(0)
		Expect(r.Replay(d.ID)).Error().To(MatchError(message))
	},
		Entry(nil, molnpay, 500, "MolnPay does not replay a delivery whose state is pending"),
		Entry(nil, mobazha, 200, "Mobazha has no manual replay"),
		Entry(nil, moderncollections, 500, "Modern Collections does not replay a delivery whose state is pending"),
		Entry(nil, moneylanded, 200, "MoneyLanded does not replay a delivery whose state is succeeded"),
	)

	It("needs a delivery that exists", func() {
		Expect(newRig(molnpay).Replay("whd_0")).Error().To(MatchError(`no delivery has the id "whd_0"`))
	})
})
