package checks

import (
	"github.com/tidwall/gjson"

	"github.com/hookassay/hookassay/reports"
	"github.com/hookassay/hookassay/sim/contract"
	"github.com/hookassay/hookassay/suites/internal/stage"
)

var scope = []Check{mode}

const modeVariable = "livemode"

// modePath is where the envelope says whether an event is live, or empty.
func modePath(c *contract.Contract) string {
	for key, value := range gjson.Parse(string(c.Body.Envelope)).ForEach {
		if mentions(value.Str, modeVariable) {
			return gjson.Escape(key.Str)
		}
	}
	return ""
}

var mode = Check{
	ID:       "scope.mode",
	Level:    reports.Should,
	Needs:    []Need{needObserver},
	Topic:    contract.Envelope,
	Sends:    "A rightly signed test-mode event, to a receiver that is said to be live.",
	Holds:    "It has no effect.",
	Requires: Feature{"has no test mode", func(c *contract.Contract) bool { return modePath(c) != "" }},
	Moot: func(s *stage.Session) string {
		terms := s.Provider.Contract()
		return when(!terms.Pinned(modeVariable) || !gjson.Parse(string(terms.Variables[modeVariable])).Bool(), "it applies once --set livemode=true says that the receiver is live")
	},
	Turn: Alone,
	Scenario: func(s *stage.Stage) {
		trial := s.Trial("a test-mode event")
		trial.Aim = stage.NoEffect
		s.Attempt(s.NewDelivery(trial, setting(s, modePath(s.Contract), "false")))
	},
	Judge:    refused,
	Evidence: func(h stage.History) string { return "it got " + h.Trials[0].Last().Got() + " and had no effect" },
	Advice:   "Compare the event's livemode with the receiver's own, and acknowledge a mismatch without acting. Test payments cost nothing.",
}
