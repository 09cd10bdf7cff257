//go:build experiment

package timing_test

import (
	"bufio"
	"flag"
	"math"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/contract"
	"github.com/hookassay/hookassay/sim/guard"
	"github.com/hookassay/hookassay/sim/wire"
	"github.com/hookassay/hookassay/suites/internal/stage"
	"github.com/hookassay/hookassay/suites/internal/timing"
)

var (
	leakRuns  = flag.Int("leak-runs", 20, "runs against each early-exit loop")
	quietRuns = flag.Int("safe-runs", 50, "runs against each constant-time receiver, both quiet and busy")
)

var languages = [][]string{{"node", "testdata/receiver.js"}, {"python3", "testdata/receiver.py"}}

func start(t *testing.T, command ...string) (firstLine string) {
	process := exec.CommandContext(t.Context(), command[0], command[1:]...)
	output, _ := process.StdoutPipe()
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = process.Wait() })
	firstLine, _ = bufio.NewReader(output).ReadString('\n')
	return strings.TrimSpace(firstLine)
}

// measure times a receiver that has just started, as a user's run would.
func measure(t *testing.T, language []string, kind string, budget time.Duration, seed int) (result timing.Result, pairs []timing.Pair) {
	t.Run(language[0], func(t *testing.T) {
		terms, _ := contract.Load("moneylanded")
		provider, _ := sim.NewProvider(terms, sim.Options{})
		port := start(t, append(slices.Clone(language), kind, "secret")...)
		session := stage.NewSession(stage.Setting{
			Provider: provider, World: stage.World{Socket: wire.NewSocket((&guard.Guard{}).DialContext)}, Event: terms.DefaultEvent, Seed: int64(seed),
			Target: &sim.Endpoint{URL: "http://127.0.0.1:" + port, Secrets: []string{"secret"}},
		})
		err := session.NewStage(t.Context(), "experiment", true).Play(func(s *stage.Stage) {
			random := s.Random()
			result = timing.Measure(budget, func(length time.Duration) []timing.Pair {
				round := s.TimePairs(length, http.StatusUnauthorized, random)
				pairs = append(pairs, round...)
				return round
			})
		})
		if err != nil {
			t.Fatal(err)
		}
	})
	return result, pairs
}

func median(values []float64) float64 {
	slices.Sort(values)
	return stat.Quantile(0.5, stat.Empirical, values, nil)
}

// welch is half the width of Welch's 99.9 % interval for the same samples.
func welch(pairs []timing.Pair) float64 {
	var early, late []float64
	for _, pair := range pairs {
		if !pair.Control {
			early, late = append(early, float64(pair.Early)), append(late, float64(pair.Late))
		}
	}
	return 3.29 * math.Sqrt((stat.Variance(early, nil)+stat.Variance(late, nil))/float64(len(early)))
}

func TestExperimentEarlyExitLoopsAreFound(t *testing.T) {
	for _, language := range languages {
		var shifts []float64
		for run := range *leakRuns {
			if result, _ := measure(t, language, "loop", 10*time.Second, run); result.Finding == timing.Leak {
				shifts = append(shifts, result.Estimate.Shift)
			}
		}
		if 20*len(shifts) < 19**leakRuns {
			t.Fatalf("%s: found in only %d of %d", language[0], len(shifts), *leakRuns)
		}
		t.Logf("RESULT %s: found in %d of %d, median leak %.0f ns", language[0], len(shifts), *leakRuns, median(shifts))
	}
}

func TestExperimentConstantTimeRaisesNoAlarm(t *testing.T) {
	for _, load := range []string{"quiet", "busy"} {
		if load == "busy" {
			start(t, "sh", "-c", "echo; while :; do :; done")
		}
		for _, language := range languages {
			findings := map[timing.Finding]int{}
			var resolutions, ratios, counts []float64
			for run := range *quietRuns {
				result, pairs := measure(t, language, "safe", 2*time.Second, run)
				findings[result.Finding]++
				resolutions, counts = append(resolutions, result.Estimate.Resolution()), append(counts, float64(len(pairs)))
				ratios = append(ratios, welch(pairs)/((result.Estimate.High-result.Estimate.Low)/2))
			}
			t.Logf("RESULT %s, %s: %d pass, %d skip, %d fail; medians: %.0f pairs, resolution %.0f ns, %.1f times finer than Welch",
				language[0], load, findings[timing.NoLeak], findings[timing.Unclear], findings[timing.Leak], median(counts), median(resolutions), median(ratios))
			if findings[timing.Leak] > 0 || median(ratios) < 2 {
				t.Fail()
			}
		}
	}
}
