package checks

import (
	"github.com/hookassay/hookassay/reports"
	"github.com/hookassay/hookassay/sim/contract"
	"github.com/hookassay/hookassay/suites/internal/stage"
)

var durability = []Check{outage}

var outage = Check{
	ID:       "durability.outage",
	Level:    reports.Must,
	Needs:    []Need{needEffects},
	Topic:    contract.Durability,
	Sends:    "Events whose first attempts are lost or cut off mid-body, and then their retries, all together.",
	Holds:    "Each does what one delivery does.",
	Requires: retryLadder,
	Turn:     Alone,
	Scenario: func(s *stage.Stage) {
		troubles := []struct {
			label string
			// arrives is the share of the first attempt's body that does.
			arrives float64
		}{
			{"an event whose first attempt was lost", 0},
			{"an event first cut off early in its body", 0.1},
			{"an event first cut off half way", 0.5},
			{"an event first cut off just short of its end", 0.999},
		}
		backlog := make([]*stage.Delivery, len(troubles))
		s.Each(len(troubles), func(i int) {
			backlog[i] = s.NewDelivery(s.Trial(troubles[i].label), stage.Plan{At: retriesAgo(s, 1)})
			if troubles[i].arrives == 0 {
				s.Lose(backlog[i])
			} else {
				s.CutOff(backlog[i], troubles[i].arrives)
			}
		})
		s.Race(backlog...)
	},
	Judge:    leavesItsAim,
	Evidence: func(h stage.History) string { return count(len(h.Trials), "event") + " each took effect once" },
	Advice:   "Read and verify the whole body before claiming its id, and release the claim when the work fails. Handle a request that is aborted mid-body.",
}
