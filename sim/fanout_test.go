package sim_test

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/contract"
)

var _ = Describe("Partner fan-out", func() {
	const partnerSecret = "the-partner's"
	withPartner := func(r *rig, url string) *rig {
		GinkgoHelper()
		must(r.AddEndpoint(sim.Endpoint{URL: url, Secrets: []string{partnerSecret}, Partner: true}))
		return r.on(partnerURL, status(200))
	}

	It("adds partner_id ahead of facts, under the partner's own key and delivery id", func() {
		r := withPartner(newRig(moderncollections, "partner_id=p-1"), partnerURL)
		copies := r.Emit(r.event(""))
		r.drain()
		Expect(r.got).To(HaveLen(2))
		Expect(r.got[0].Body).NotTo(ContainSubstring("partner_id"))
		Expect(copies[1].ID).NotTo(Equal(copies[0].ID))
		body := strings.Replace(r.got[0].Body, `"facts":`, `"partner_id":"p-1","facts":`, 1)
		Expect(r.got[1]).To(Equal(received{Method: "POST", URL: partnerURL, Body: body, Header: headers(
			"Content-Type", "application/json",
			"X-Signature", sign(partnerSecret, stamp(0), body),
			"X-Webhook-Timestamp", stamp(0),
			"X-MC-Signing-Key-Id", "partner:p-1",
			"X-Delivery-Id", copies[1].ID,
		)}))
	})

	It("adds it last to a body that has no facts", func() {
		c := load(moderncollections, "partner_id=p-1")
		c.Events = append(c.Events, contract.Event{Name: "bare", Data: `{"inner":{"facts":1}}`})
		_, request := withPartner(bareRig(c, sim.Options{}, sim.SenderOptions{}), partnerURL).send("bare")
		Expect(request.Body).To(HaveSuffix(`"inner":{"facts":1},"partner_id":"p-1"}`))
	})

	It("gives each copy its own ladder and outcome", func() {
		r := withPartner(newRig(moderncollections).answering(400), partnerURL).on(partnerURL, status(503).Then(status(200)))
		copies := r.Emit(r.event(""))
		r.drain()
		Expect([]sim.State{copies[0].State, copies[1].State}).To(Equal([]sim.State{sim.Failed, sim.Succeeded}))
		Expect(r.seconds()).To(Equal([]float64{0, 0, 60}))
		Expect(r.got[2].Body).To(Equal(r.got[1].Body))
	})

	It("reaches the partner when the creditor has no URL", func() {
		r := withPartner(bareRig(load(moderncollections), sim.Options{}, sim.SenderOptions{}), partnerURL)
		Expect(r.deliver().State).To(Equal(sim.Succeeded))
		Expect(r.got).To(ConsistOf(HaveField("URL", partnerURL)))
	})

	It("sends only the creditor's copy when both URLs are the same", func() {
		r := withPartner(newRig(moderncollections), hookURL)
		r.deliver()
		Expect(r.got).To(HaveLen(1))
		Expect(r.last().Header.Get("X-MC-Signing-Key-Id")).To(HavePrefix("creditor:"))
	})

	It("leaves the test event out", func() {
		r := withPartner(newRig(moderncollections), partnerURL)
		r.send("webhook.test")
		Expect(r.got).To(ConsistOf(HaveField("URL", hookURL)))
	})

	It("has room for one partner, and only under a contract with fan-out", func() {
		another := sim.Endpoint{URL: "https://other.test/", Partner: true}
		Expect(withPartner(newRig(moderncollections), partnerURL).AddEndpoint(another)).Error().To(MatchError(ContainSubstring("only one")))
		Expect(newRig(molnpay).AddEndpoint(another)).Error().To(MatchError("MolnPay sends no copy to a partner"))
	})
})
