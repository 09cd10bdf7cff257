// Package assay judges a receiver inside a plain Go test, with a subtest for
// each check. It does not import Ginkgo.
package assay

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hookassay/hookassay/reports"
	"github.com/hookassay/hookassay/suites"
	"github.com/hookassay/hookassay/suites/internal/gotest"
)

// Test judges a receiver, and returns the run. A failed check fails its subtest,
// a warning is logged, and a check that could not run or does not apply is
// skipped. A run with no verdict is fatal.
//
// The checks that -run and -skip leave are run together. The control always
// runs, and fails the test even if its subtest is left out.
func Test(t *testing.T, o suites.Options) reports.Run {
	t.Helper()
	var run reports.Run
	tests := &subtests{names: map[string]string{}}
	// If the run panics, the waiting subtests must not pass.
	run.Verdict, run.Error = reports.VerdictError, "the run did not finish"
	defer tests.finish()
	for _, entry := range suites.Catalogue() {
		tests.start(t, entry.ID, func(t *testing.T) { tell(t, run, entry.ID) })
	}

	gotest.Narrow(&o, tests.ids)
	if o.Rerun == nil {
		o.Rerun = func(_, id string) string { return rerun(cmp.Or(tests.names[id], t.Name()+"/"+id)) }
	}
	run = judge(t, o)

	for _, note := range run.Notes {
		t.Log(reports.Printable(note))
	}
	if run.Verdict == reports.VerdictError {
		tests.finish()
		t.Fatal(gotest.NoVerdict(run))
	}
	if control := gotest.Find(run, suites.ControlID); control.Status == reports.Fail && tests.names[control.ID] == "" {
		t.Error(gotest.Lesson(control))
	}
	return run
}

// longestCleanUp is the most that is set aside before the test's deadline.
const longestCleanUp = 15 * time.Second

// judge makes the run. Both -timeout and Ctrl-C end a test binary at once, so it
// ends the run first: faults are put back, and child processes stopped.
func judge(t *testing.T, o suites.Options) reports.Run {
	interruptible, stop := signal.NotifyContext(t.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer func() {
		interrupted := interruptible.Err() != nil && t.Context().Err() == nil
		stop()
		if self, err := os.FindProcess(os.Getpid()); interrupted && err == nil {
			_ = self.Signal(os.Interrupt)
		}
	}()
	ctx := interruptible
	if deadline, bounded := t.Deadline(); bounded {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-min(longestCleanUp, time.Until(deadline)/5)))
		defer cancel()
	}
	run := suites.Run(ctx, o)
	if run.Verdict == reports.VerdictError && ctx.Err() != nil && interruptible.Err() == nil {
		run.Error += " because go test's -timeout is nearly up"
	}
	return run
}

// tell ends a subtest as its check ended.
func tell(t *testing.T, run reports.Run, id string) {
	if run.Verdict == reports.VerdictError {
		t.Skip("no verdict")
	}
	switch check := gotest.Find(run, id); check.Status {
	case reports.Pass:
	case reports.Warn:
		t.Log(gotest.Lesson(check))
	case reports.Skip, reports.NotApplicable:
		t.Skip(gotest.WhySkipped(check))
	default:
		t.Error(gotest.Lesson(check))
	}
}

func rerun(testName string) string {
	return gotest.Command("-run", "^"+strings.ReplaceAll(regexp.QuoteMeta(testName), "/", "$/^")+"$")
}
