package verdicts

import (
	"testing"
	"time"

	"github.com/hookassay/hookassay/fixtures/receiver"
	"github.com/hookassay/hookassay/reports"
	"github.com/hookassay/hookassay/sim/contract"
	"github.com/hookassay/hookassay/suites"
)

func TestRightReceiversPassEveryCheck(t *testing.T) {
	receivers := map[string]receiver.Options{"plain": {}, "lagging": {Lag: 150 * time.Millisecond}}
	for _, style := range receiver.Styles() {
		receivers[style.Name] = receiver.Options{Style: style.Name}
	}
	all := together(t)
	defer all.wait.Wait()
	for style, kind := range receivers {
		for i, name := range contract.Names() {
			if testing.Short() && i != len(style)%len(contract.Names()) {
				continue
			}
			all.add(style+"/"+name, func(t *testing.T) {
				options := startInHand(t, name, kind)
				if options.APIListen == "" {
					options.Skip = append(options.Skip, "ordering.reconcile")
				}
				run := suites.Run(t.Context(), options)
				if run.Error != "" {
					t.Fatal(run.Error)
				}
				for _, check := range run.Checks {
					if check.Status != reports.Pass && check.Status != reports.NotApplicable && !check.Excluded {
						t.Errorf("%s is %s: %s", check.ID, check.Status, check.Detail)
					}
				}
			})
		}
	}
}

// A queue hides a fault from the answers, and must not hide it from the verdict.
func TestDefectsShowThroughAQueue(t *testing.T) {
	all := together(t)
	defer all.wait.Wait()
	for defect, id := range map[string]string{
		"no-dedupe": "dedupe.exact", "dedupe-race": "dedupe.concurrent",
		"last-write-wins": "ordering.permutations", "no-verify": "signature.wrong-secret",
	} {
		all.add(defect, func(t *testing.T) {
			options := start(t, "molnpay", receiver.Options{Defects: []string{defect}, Lag: 200 * time.Millisecond})
			options.Only = []string{id}
			expectBroken(t, suites.Run(t.Context(), options), id)
		})
	}
}
