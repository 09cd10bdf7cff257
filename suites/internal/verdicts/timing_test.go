package verdicts

import (
	"strings"
	"testing"
	"time"

	"github.com/hookassay/hookassay/fixtures/receiver"
	"github.com/hookassay/hookassay/reports"
	"github.com/hookassay/hookassay/suites"
)

func timed(t *testing.T, kind receiver.Options) reports.Run {
	options := start(t, "molnpay", kind)
	options.Only, options.Skip, options.Timing = []string{constantTime}, nil, 300*time.Millisecond
	return suites.Run(t.Context(), options)
}

// Whether these pass or skip depends on the machine's noise. Either way they state a resolution.
func TestConstantTimeReceiversRaiseNoAlarm(t *testing.T) {
	for _, style := range []string{"", "closes-connections", "single-threaded"} {
		check := find(t, timed(t, receiver.Options{Style: style}), constantTime)
		if broken(check) || !strings.Contains(check.Detail, "pairs") && !strings.Contains(check.Detail, "confirm") {
			t.Errorf("%q: %s (%s)", style, check.Status, check.Detail)
		}
	}
}

func TestTimingSkipsWhatItCannotMeasure(t *testing.T) {
	for why, kind := range map[string]receiver.Options{
		"rate limit":         {Style: "rate-limited"},
		"nothing shows that": {Defects: []string{"no-verify"}},
		"work is queued":     {Style: "silent-drop", Lag: 300 * time.Millisecond},
		"nothing to time":    {Defects: []string{"hangs-up"}},
	} {
		expect(t, timed(t, kind), constantTime, reports.Skip, why)
	}
}
