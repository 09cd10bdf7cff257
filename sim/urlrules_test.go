package sim_test

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/guard"
	"github.com/hookassay/hookassay/sim/wire"
)

// fakeDNS gives every host these addresses. None is ever dialled.
type fakeDNS struct{ addresses string }

func (f *fakeDNS) LookupNetIP(_ context.Context, _, host string) (found []netip.Addr, _ error) {
	for address := range strings.FieldsSeq(f.addresses) {
		found = append(found, netip.MustParseAddr(address))
	}
	if found == nil {
		return nil, &net.DNSError{Err: "no such host", Name: host}
	}
	return found, nil
}

var _ = Describe("URL rules", func() {
	const public = "93.184.216.34"
	var dns *fakeDNS
	BeforeEach(func() { dns = &fakeDNS{public} })
	strict := func(name string, set ...string) *rig {
		return bareRig(load(name, set...), sim.Options{}, sim.SenderOptions{URLRules: true, Guard: &guard.Guard{Resolver: dns, AllowRemote: true}})
	}
	register := func(name, url string) error {
		_, err := strict(name).AddEndpoint(sim.Endpoint{URL: url})
		return err
	}

	DescribeTable("refuse at registration", func(url, addresses, reason string, refusers []string) {
		dns.addresses = addresses
		for _, name := range refusers {
			Expect(register(name, url)).To(And(BeAssignableToTypeOf(&sim.URLRuleError{}), MatchError(ContainSubstring(reason))), name)
		}
		Expect(register(mobazha, url)).To(Or(Succeed(), BeAssignableToTypeOf(&guard.BlockedError{})))
	},
		Entry("plain http", "http://receiver.test/", public, "must use https", []string{molnpay, moderncollections, moneylanded}),
		Entry("userinfo", "https://u:p@receiver.test/", public, "no user name or password", []string{molnpay, moderncollections, moneylanded}),
		Entry("another port", "https://receiver.test:3000/", public, "port 443 or 8443, not 3000", []string{molnpay}),
		Entry("a private address among public ones", hookURL, public+" 10.0.0.1", "private", []string{molnpay, moderncollections, moneylanded}),
		Entry("loopback", "https://[::1]/", public, "loopback", []string{molnpay, moderncollections, moneylanded}),
		Entry("link-local", hookURL, "169.254.1.1", "link-local", []string{molnpay, moderncollections}),
		Entry("cloud metadata", hookURL, "169.254.169.254", "metadata", []string{molnpay, moderncollections}),
		Entry("CGNAT", hookURL, "100.64.0.1", "cgnat", []string{molnpay}),
		Entry("reserved", hookURL, "240.0.0.1", "reserved", []string{moderncollections}),
		Entry("multicast", hookURL, "224.0.0.1", "multicast", []string{moderncollections}),
	)

	It("allow the ports that the provider does", func() {
		Expect(register(molnpay, "https://receiver.test:8443/")).To(Succeed())
		Expect(register(moderncollections, "https://receiver.test:3000/")).To(Succeed())
	})

	It("are off unless asked for, though a URL must be one", func() {
		r := newRig(molnpay)
		Expect(r.AddEndpoint(sim.Endpoint{URL: "http://u:p@localhost:3000/"})).Error().NotTo(HaveOccurred())
		Expect(r.AddEndpoint(sim.Endpoint{URL: "receiver.test"})).Error().To(MatchError(ContainSubstring("no scheme")))
	})

	It("tell a host that does not resolve from a broken rule", func() {
		dns.addresses = ""
		err := register(molnpay, hookURL)
		_, broken := errors.AsType[*sim.URLRuleError](err)
		Expect(err).To(MatchError(ContainSubstring("no such host")))
		Expect(broken).To(BeFalse())
	})

	It("are checked at each of MolnPay's sends, where a breach is a failed attempt", func() {
		r := strict(molnpay, noJitter).withEndpoint()
		d := r.emit()
		dns.addresses = "10.0.0.1"
		r.advance(0)
		Expect(d.Attempts).To(ConsistOf(And(HaveField("Timestamp", ""), HaveField("Response().Failure", wire.Blocked))))
		dns.addresses = public
		r.drain()
		Expect(r.seconds()).To(Equal([]float64{30}))
		Expect(r.last().Header.Get("MolnPay-Attempt")).To(Equal("2"))
	})

	It("make Modern Collections drop a delivery with no request, retry or record", func() {
		r := strict(moderncollections).withEndpoint()
		dns.addresses = "10.0.0.1"
		Expect(r.deliver()).To(And(HaveField("State", sim.Dropped), HaveField("Attempts", BeEmpty())))
		Expect(r.got).To(BeEmpty())
		Expect(r.Deliveries()).To(BeEmpty())
	})

	It("let Modern Collections retry after a DNS error", func() {
		r := strict(moderncollections).withEndpoint()
		d := r.emit()
		dns.addresses = ""
		r.advance(0)
		dns.addresses = public
		r.drain()
		Expect(d.Attempts[0].Response().Failure).To(Equal(wire.Unreachable))
		Expect(r.seconds()).To(Equal([]float64{60}))
	})
})
