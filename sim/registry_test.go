package sim_test

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/guard"
)

var _ = Describe("An endpoint", func() {
	DescribeTable("that moves in the middle of a ladder", func(name, retriedAt string) {
		r := newRig(name).answering(500, 200).on(partnerURL, status(200))
		d := r.emit()
		r.advance(0)
		Expect(r.Update(r.endpoint, func(e *sim.Endpoint) { e.URL = partnerURL })).To(Succeed())
		r.drain()
		Expect([]string{r.last().URL, d.URL}).To(HaveEach(retriedAt))
	},
		Entry(nil, molnpay, partnerURL), Entry(nil, mobazha, partnerURL),
		Entry(nil, moneylanded, partnerURL), Entry(nil, moderncollections, hookURL),
	)

	It("is refused where the guard would block it, and accepted if it does not resolve", func() {
		dns := &fakeDNS{}
		r := bareRig(load(molnpay), sim.Options{}, sim.SenderOptions{Guard: &guard.Guard{Resolver: dns}}).withEndpoint()
		blocked, before := BeAssignableToTypeOf(&guard.BlockedError{}), r.Inspect(r.endpoint)
		Expect(before.ID).To(MatchRegexp(uuidPattern))
		Expect(r.AddEndpoint(sim.Endpoint{URL: "http://192.0.2.1/"})).Error().To(blocked)
		dns.addresses = "192.0.2.1"
		Expect(r.Update(r.endpoint, func(e *sim.Endpoint) { e.URL, e.Secrets[0] = partnerURL, "other" })).To(blocked)
		Expect(r.Inspect(r.endpoint)).To(Equal(before))
		Expect(r.Endpoints()).To(HaveLen(1))
	})

	It("shares its URL with the partner's only for the events that it gets", func() {
		r := newRig(moderncollections)
		partner := must(r.AddEndpoint(sim.Endpoint{URL: hookURL, Partner: true}))
		Expect(r.Update(r.endpoint, func(e *sim.Endpoint) { e.Accepts = func(*sim.Event) bool { return false } })).To(Succeed())
		Expect(r.emit().Endpoint).To(BeIdenticalTo(partner))
		Expect(r.EmitTo(r.event(""), r.endpoint, partner)).To(ConsistOf(HaveField("Endpoint", BeIdenticalTo(r.endpoint))))
	})
})
