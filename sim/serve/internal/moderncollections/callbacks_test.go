package moderncollections

import (
	"strconv"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/serve/internal/api"
)

func TestCallbackCapDropsOnlyForgottenPlacements(t *testing.T) {
	g := NewWithT(t)
	provider, err := sim.Load("moderncollections", sim.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	host := &api.Host{Provider: provider, Sender: sim.NewSender(provider, sim.SenderOptions{}), Ledger: sim.NewLedger()}
	c := newCallbacks()
	place := func(id, url string) error {
		host.Ledger.Record(&sim.Event{Occurrence: sim.Occurrence{Resource: sim.Resource{ID: id}}})
		return c.add(host, id, url, "secret")
	}
	const alone, shared = "http://127.0.0.1/alone", "http://127.0.0.1/shared"
	g.Expect(place("first", alone)).To(Succeed())
	for i := range maxCallbacks - 1 {
		g.Expect(place(strconv.Itoa(i), shared)).To(Succeed())
	}
	g.Expect(host.Sender.Endpoints()).To(HaveLen(2))
	g.Expect(place("over", shared)).To(MatchError(ContainSubstring("limit")))

	first, _ := host.Ledger.Latest("first")
	host.Ledger.Forget(first)
	g.Expect(place("over", shared)).To(Succeed())
	g.Expect(len(c.byPlacement)).To(Equal(maxCallbacks))
	g.Expect(host.Sender.Endpoints()).To(HaveLen(1))
}
