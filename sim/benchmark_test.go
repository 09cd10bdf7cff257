package sim_test

import (
	"testing"
	"time"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/contract"
)

// BenchmarkBuildAndSign makes a new event, delivery and signed request each time.
func BenchmarkBuildAndSign(b *testing.B) {
	for _, name := range contract.Names() {
		b.Run(name, func(b *testing.B) {
			c, err := contract.Load(name)
			if err != nil {
				b.Fatal(err)
			}
			p, err := sim.NewProvider(c, sim.Options{})
			if err != nil {
				b.Fatal(err)
			}
			endpoint := &sim.Endpoint{URL: hookURL, Secrets: []string{secret}}
			b.ReportAllocs()
			for b.Loop() {
				event, err := p.NewEvent(sim.Occurrence{})
				if err != nil {
					b.Fatal(err)
				}
				p.Request(p.Draft(p.NewDelivery(event, endpoint, start), time.Now()))
			}
		})
	}
}
