package sim_test

import (
	"net/http"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hookassay/hookassay/sim"
)

func (r *rig) exhaust(deliveries int) {
	GinkgoHelper()
	r.answering(500)
	for range deliveries {
		Expect(r.deliver().State).To(Equal(sim.Exhausted))
	}
}

var _ = Describe("A MolnPay endpoint", func() {
	var r *rig
	BeforeEach(func() { r = newRig(molnpay) })

	It("is disabled by the fifth exhausted delivery in a row, and then gets skipped records", func() {
		r.exhaust(4)
		Expect(r.Status(r.endpoint)).To(Equal(sim.Active))
		r.exhaust(1)
		Expect(r.Status(r.endpoint)).To(Equal(sim.Disabled))

		missed := r.deliver()
		Expect(missed.State).To(Equal(sim.Skipped))
		Expect(r.got).To(HaveLen(50))
		Expect(r.Deliveries()).To(And(HaveLen(6), ContainElement(HaveField("ID", missed.ID))))
	})

	It("has its strikes cleared by a success", func() {
		r.exhaust(4)
		r.answering(200).deliver()
		r.exhaust(4)
		Expect(r.Status(r.endpoint)).To(Equal(sim.Active))
	})

	It("has its strikes cleared by being enabled again, but not by a pause", func() {
		r.exhaust(5)
		r.Resume(r.endpoint)
		r.exhaust(4)
		Expect(r.Status(r.endpoint)).To(Equal(sim.Active))
		r.Pause(r.endpoint)
		r.Resume(r.endpoint)
		r.exhaust(1)
		Expect(r.Status(r.endpoint)).To(Equal(sim.Disabled))
	})

	It("is disabled at once by a 410, which skips its queue and no other's", func() {
		r.answering(500, 410).on(partnerURL, status(200))
		other := must(r.AddEndpoint(sim.Endpoint{URL: partnerURL}))
		waiting, gone, unsent := r.Emit(r.event("")), r.Emit(r.event("")), r.Emit(r.event(""))
		r.drain()
		Expect([]sim.State{waiting[0].State, gone[0].State, unsent[0].State}).To(Equal([]sim.State{sim.Skipped, sim.Failed, sim.Skipped}))
		Expect([]sim.State{waiting[1].State, gone[1].State, unsent[1].State}).To(HaveEach(sim.Succeeded))
		Expect([]sim.Status{r.Status(r.endpoint), r.Status(other)}).To(Equal([]sim.Status{sim.Disabled, sim.Active}))
		Expect(r.got).To(HaveLen(5))
	})

	It("skips while paused, and replays nothing by itself when resumed", func() {
		queued := r.emit()
		r.Pause(r.endpoint)
		Expect(r.Status(r.endpoint)).To(Equal(sim.Paused))
		missed := r.emit()
		r.Resume(r.endpoint)
		sent := r.deliver()
		Expect([]sim.State{queued.State, missed.State, sent.State}).To(Equal([]sim.State{sim.Skipped, sim.Skipped, sim.Succeeded}))
		Expect(r.got).To(HaveLen(1))
	})

	It("skips the retry of an attempt during which it was paused", func() {
		r.on(hookURL, func(request *http.Request) (*http.Response, error) {
			r.Pause(r.endpoint)
			return status(500)(request)
		})
		Expect(r.deliver().State).To(Equal(sim.Skipped))
		Expect(r.got).To(HaveLen(1))
	})
})

var _ = DescribeTable("Other providers never disable an endpoint", func(name string) {
	r := newRig(name)
	r.exhaust(6)
	r.answering(410).deliver()
	Expect(r.Status(r.endpoint)).To(Equal(sim.Active))
}, Entry(nil, mobazha), Entry(nil, moderncollections), Entry(nil, moneylanded))

var _ = It("Mobazha keeps no record of what an inactive endpoint misses, and still sends its queue", func() {
	r := newRig(mobazha)
	queued := r.emit()
	r.Pause(r.endpoint)
	Expect(r.Emit(r.event(""))).To(BeEmpty())
	r.drain()
	Expect(queued.State).To(Equal(sim.Succeeded))
	Expect(r.Deliveries()).To(HaveLen(1))
})

var _ = Describe("Secret rotation", func() {
	expectSignedBy := func(request received, t string, secrets ...string) {
		GinkgoHelper()
		want := "t=" + t
		for _, each := range secrets {
			want += ",v1=" + sign(each, t, request.Body)
		}
		Expect(request.Header.Get("MolnPay-Signature")).To(Equal(want))
	}

	It("has both of MolnPay's secrets sign until the overlap ends", func() {
		r := newRig(molnpay)
		fresh := must(r.Rotate(r.endpoint, 24*time.Hour))
		Expect(fresh).To(MatchRegexp(`^whsec_[0-9a-f]{64}$`))
		r.advance(24*time.Hour - time.Second)
		r.deliver()
		expectSignedBy(r.last(), stamp(0), fresh, secret)
		r.advance(time.Second)
		r.deliver()
		expectSignedBy(r.last(), stamp(0), fresh)
	})

	It("picks the secrets when each attempt is sent", func() {
		r := newRig(molnpay, noJitter).answering(500)
		r.emit()
		r.advance(0)
		fresh := must(r.Rotate(r.endpoint, time.Minute))
		r.drain()
		expectSignedBy(r.got[0], stamp(0), secret)
		expectSignedBy(r.got[1], stamp(1), fresh, secret)
		expectSignedBy(r.got[2], stamp(2), fresh)
	})

	It("drops the oldest secret on a second rotation, and the old one at once with no overlap", func() {
		r := newRig(molnpay)
		second, third := must(r.Rotate(r.endpoint, time.Hour)), must(r.Rotate(r.endpoint, 168*time.Hour))
		r.deliver()
		expectSignedBy(r.last(), stamp(0), third, second)
		fourth := must(r.Rotate(r.endpoint, 0))
		r.deliver()
		expectSignedBy(r.last(), stamp(0), fourth)
	})

	It("switches MoneyLanded's secret at the next attempt", func() {
		r := newRig(moneylanded).answering(500, 200)
		r.emit()
		r.advance(0)
		fresh := must(r.Rotate(r.endpoint, 0))
		r.drain()
		Expect(r.last().Header.Get("X-ML-Signature")).To(Equal("t=" + stamp(1) + ",v1=" + sign(fresh, stamp(1), r.last().Body)))
	})

	DescribeTable("refuses an overlap that the provider does not offer", func(name string, overlap time.Duration, message string) {
		r := newRig(name)
		Expect(r.Rotate(r.endpoint, overlap)).Error().To(MatchError(ContainSubstring(message)))
		Expect(r.endpoint.Secrets).To(Equal([]string{secret}))
	},
		Entry(nil, molnpay, 169*time.Hour, "168h0m0s at most"),
		Entry(nil, molnpay, -time.Hour, "cannot be negative"),
		Entry(nil, mobazha, time.Hour, "never signs with two secrets"),
		Entry(nil, moderncollections, time.Hour, "never signs with two secrets"),
		Entry(nil, moneylanded, time.Hour, "never signs with two secrets"),
	)

	DescribeTable("starts from a secret minted in the provider's format", func(name, format string) {
		Expect(must(newRig(name).AddEndpoint(sim.Endpoint{URL: partnerURL})).Secrets).To(ConsistOf(MatchRegexp(format)))
	}, Entry(nil, mobazha, uuidPattern), Entry(nil, moneylanded, `^whsec_[0-9a-f]{64}$`))
})
