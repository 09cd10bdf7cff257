package verdicts

import (
	"testing"
	"time"

	"github.com/hookassay/hookassay/fixtures/receiver"
	"github.com/hookassay/hookassay/reports"
	"github.com/hookassay/hookassay/sim/contract"
	"github.com/hookassay/hookassay/suites"
)

// passes runs the catalogue, and counts the checks that passed.
func passes(b *testing.B, options suites.Options) (passed int) {
	run := suites.Run(b.Context(), options)
	for _, check := range run.Checks {
		if broken(check) || run.Error != "" {
			b.Fatalf("%s: %s%s", check.ID, check.Detail, run.Error)
		}
		if check.Status == reports.Pass {
			passed++
		}
	}
	return passed
}

func BenchmarkQuickReceiver(b *testing.B) {
	for _, name := range contract.Names() {
		b.Run(name, func(b *testing.B) {
			options, checks := start(b, name, receiver.Options{}), 0
			for b.Loop() {
				checks += passes(b, options)
			}
			b.ReportMetric(float64(checks)/b.Elapsed().Seconds(), "checks/s")
		})
	}
}

func BenchmarkLaggingReceiver(b *testing.B) {
	const lag = 700 * time.Millisecond
	options := start(b, "molnpay", receiver.Options{Lag: lag})
	for b.Loop() {
		passes(b, options)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(lag), "lags/run")
}
