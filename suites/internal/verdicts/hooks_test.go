package verdicts

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hookassay/hookassay/fixtures/receiver"
	"github.com/hookassay/hookassay/reports"
	"github.com/hookassay/hookassay/suites"
)

func TestAReceiverOfOursThatDiesIsRestartedAndJudgedInFull(t *testing.T) {
	t.Parallel()
	run := suites.Run(t.Context(), startInHand(t, "molnpay", receiver.Options{Defects: []string{"dies-on-malformed"}}))
	expectBroken(t, run, "signature.malformed")
	expect(t, run, "freshness.stale", reports.Pass, "")
	expect(t, run, "durability.restart", reports.Pass, "")
}

func TestHooksWorkOverHTTP(t *testing.T) {
	t.Parallel()
	options, server := serve(t, "moneylanded", receiver.Options{Style: "needs-setup"})
	options.Setup, options.SetClock = server.HookURL("setup"), server.HookURL("set-clock")
	options.FaultOn, options.FaultOff = server.HookURL("fault-on"), server.HookURL("fault-off")
	run := suites.Run(t.Context(), options)
	expectBroken(t, run)
	for _, id := range []string{"delivery.foreign-resource", "dedupe.retention", "durability.transient-failure"} {
		expect(t, run, id, reports.Pass, "")
	}
}

func TestHooksThatChangeNothingPassNothing(t *testing.T) {
	t.Parallel()
	options := start(t, "molnpay", receiver.Options{Defects: []string{"swallows-errors", "ttl-dedupe"}})
	idle := func(context.Context) error { return nil }
	options.Hooks = suites.Hooks{FaultOn: idle, FaultOff: idle, SetClock: func(context.Context, time.Duration) error { return nil }}
	options.Only = []string{"dedupe.retention", "durability.transient-failure"}
	run := suites.Run(t.Context(), options)
	expect(t, run, "dedupe.retention", reports.Skip, "does not move")
	expect(t, run, "durability.transient-failure", reports.Skip, "breaks nothing")
}

func TestA400InAnOutageIsJudgedByTheContract(t *testing.T) {
	t.Parallel()
	for name, status := range map[string]reports.Status{"molnpay": reports.Pass, "moderncollections": reports.Fail} {
		options := start(t, name, receiver.Options{})
		var down atomic.Bool
		behind(t, &options, func(w http.ResponseWriter, _ *http.Request, _ string, pass func()) {
			if down.Load() {
				w.WriteHeader(http.StatusBadRequest)
				return
			}
			pass()
		})
		options.Hooks.FaultOn = func(context.Context) error { down.Store(true); return nil }
		options.Hooks.FaultOff = func(context.Context) error { down.Store(false); return nil }
		options.Only = []string{"durability.transient-failure"}
		expect(t, suites.Run(t.Context(), options), "durability.transient-failure", status, "400")
	}
}

func TestFaultAndClockArePutBackWhateverHappens(t *testing.T) {
	t.Parallel()
	for _, id := range []string{"durability.transient-failure", "dedupe.retention"} {
		for want, failure := range map[string]error{"interrupted": nil, "half done": errors.New("half done")} {
			ctx, cancel := context.WithCancel(t.Context())
			changed := false
			change := func(ctx context.Context, on bool) error {
				if ctx.Err() != nil {
					return ctx.Err()
				}
				if changed = on; !on {
					return nil
				}
				if failure == nil {
					cancel()
				}
				return failure
			}
			options := start(t, "molnpay", receiver.Options{})
			options.Only, options.Hooks = []string{id}, suites.Hooks{
				FaultOn:  func(ctx context.Context) error { return change(ctx, true) },
				FaultOff: func(ctx context.Context) error { return change(ctx, false) },
				SetClock: func(ctx context.Context, offset time.Duration) error { return change(ctx, offset != 0) },
			}
			if run := suites.Run(ctx, options); changed || !strings.Contains(run.Error, want) {
				t.Errorf("%s: left changed: %v; error %q, want %q", id, changed, run.Error, want)
			}
			cancel()
		}
	}
}

func TestAFaultThatCannotBeRepairedIsNotTheReceiversDoing(t *testing.T) {
	t.Parallel()
	options := startInHand(t, "molnpay", receiver.Options{})
	options.Only = []string{"durability.transient-failure"}
	options.Hooks.FaultOff = func(context.Context) error { return errors.New("no such table") }
	if run := suites.Run(t.Context(), options); !strings.Contains(run.Error, "no such table") || !strings.Contains(run.Error, "by hand") {
		t.Errorf("got %s: %s", run.Verdict, run.Error)
	}
}

func TestOnlyThisRunsLogLinesCountBarASecret(t *testing.T) {
	t.Parallel()
	terms := load(t, "moneylanded")
	for earlier, c := range map[string]struct {
		logs   bool
		status reports.Status
	}{
		"nothing yet":                     {false, reports.Skip},
		string(terms.Events[0].Data):      {true, reports.Pass},
		"key " + terms.Signing.TestSecret: {true, reports.Fail},
	} {
		options := start(t, "moneylanded", receiver.Options{})
		options.Only, options.Logs = []string{"privacy.logs"}, filepath.Join(t.TempDir(), "log")
		file, _ := os.Create(options.Logs)
		_, _ = file.WriteString(earlier + "\n")
		behind(t, &options, func(_ http.ResponseWriter, _ *http.Request, _ string, pass func()) {
			if c.logs {
				_, _ = file.WriteString("a request\n")
			}
			pass()
		})
		expect(t, suites.Run(t.Context(), options), "privacy.logs", c.status, "")
		file.Close()
	}
}
