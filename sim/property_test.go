package sim_test

import (
	"flag"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/contract"
	"github.com/hookassay/hookassay/sim/wire"
)

// TestMain seeds the property tests. -rapid.seed overrides it.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

func durations(least, most time.Duration) *rapid.Generator[time.Duration] {
	return rapid.Map(rapid.Int64Range(int64(least), int64(most)), func(n int64) time.Duration { return time.Duration(n) })
}

func drawRetries(t *rapid.T) contract.Retries {
	retries := contract.Retries{
		Waits:  rapid.SliceOfN(durations(0, 24*time.Hour), 0, 12).Draw(t, "waits"),
		Jitter: rapid.SampledFrom([]float64{0, 0.1, 0.5}).Draw(t, "jitter"),
	}
	if every := rapid.SampledFrom([]time.Duration{0, 5 * time.Second, 5 * time.Minute}).Draw(t, "grid"); every > 0 {
		retries.Grid = &contract.Grid{Every: every, FromAttempt: rapid.IntRange(1, len(retries.Waits)+1).Draw(t, "from")}
	}
	return retries
}

// Whatever the ladder and the answers, each attempt leaves within its wait's
// bounds and on its grid, and the delivery ends when and how it should.
func TestAnyLadder(t *testing.T) {
	base, err := contract.Load(moderncollections)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	endings := map[int]sim.State{200: sim.Succeeded, 404: sim.Failed}

	rapid.Check(t, func(t *rapid.T) {
		g, c := NewWithT(t), *base
		c.Retries = drawRetries(t)
		p, err := sim.NewProvider(&c, sim.Options{Seed: rapid.Int64().Draw(t, "seed")})
		g.Expect(err).NotTo(HaveOccurred())
		event, err := p.NewEvent(sim.Occurrence{})
		g.Expect(err).NotTo(HaveOccurred())

		earliest := start.Add(durations(0, time.Hour).Draw(t, "emitted"))
		latest := earliest
		d := p.NewDelivery(event, &sim.Endpoint{}, earliest)
		for number := 1; ; number++ {
			if grid := c.Retries.Grid; grid != nil && number >= grid.FromAttempt {
				g.Expect(d.Due.UnixNano() % int64(grid.Every)).To(BeZero())
				latest = latest.Add(grid.Every - 1)
			}
			g.Expect(d.State).To(Equal(sim.Pending))
			g.Expect(d.Due).To(And(BeTemporally(">=", earliest), BeTemporally("<=", latest)))

			code := rapid.SampledFrom([]int{500, 0, 429, 408, 302, 503, 502, 504, 200, 404}).Draw(t, "status")
			attempt := sim.Attempt{At: d.Due, Took: durations(0, c.Timeout).Draw(t, "took"), Hops: []sim.Hop{{Response: wire.Response{Status: code}}}}
			p.Record(d, attempt)
			ending, ends := endings[code]
			if !ends && number > len(c.Retries.Waits) {
				ending, ends = sim.Exhausted, true
			}
			if ends {
				g.Expect(d).To(And(HaveField("State", ending), HaveField("Due", BeZero()), HaveField("Attempts", HaveLen(number))))
				return
			}
			wait := c.Retries.Waits[number-1]
			nominal, spread := attempt.At.Add(attempt.Took+wait), time.Duration(float64(wait)*c.Retries.Jitter)
			earliest, latest = nominal.Add(-spread), nominal.Add(spread)
		}
	})
}
