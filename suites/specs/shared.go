package specs

import (
	"context"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"

	"github.com/hookassay/hookassay/reports"
	"github.com/hookassay/hookassay/suites"
	"github.com/hookassay/hookassay/suites/internal/gotest"
)

// spec stands for one check.
type spec struct {
	id     string
	labels ginkgo.Labels
}

func newSpec(id string, labels ...string) spec {
	family, _, _ := strings.Cut(id, ".")
	return spec{id, append(ginkgo.Label(family, id), labels...)}
}

// sharedRun lets specs share a run, which the first of them makes.
type sharedRun struct {
	// judge runs a check, along with others whose specs are to come, and names them all.
	judge func(ctx context.Context, id string) (run reports.Run, covered []string)
	// mayStopEarly is set where Ginkgo may skip the specs that follow a failed one.
	mayStopEarly bool

	run     reports.Run
	covered []string
	// maker is the spec that made the run. It answers for the run as a whole, at each attempt.
	maker string
}

func (r *sharedRun) register(text string, specs []spec, decorators ...any) {
	// Ordered keeps the specs in one process under -p, beside their run.
	ginkgo.Describe(text, ginkgo.Ordered, decorators, func() {
		for _, s := range specs {
			ginkgo.It(s.id, s.labels, func(ctx ginkgo.SpecContext) {
				if !slices.Contains(r.covered, s.id) {
					r.run, r.covered = r.judge(ctx, s.id)
					r.maker = s.id
					for _, note := range r.run.Notes {
						ginkgo.AddReportEntry("note", reports.Printable(note))
					}
				}
				r.tell(s.id)
			})
		}
	})
}

// tell ends the current spec as its check ended.
func (r *sharedRun) tell(id string) {
	if r.run.Verdict == reports.VerdictError {
		if id == r.maker {
			ginkgo.Fail(gotest.NoVerdict(r.run))
		}
		ginkgo.Skip(gotest.NoVerdict(r.run))
	}
	// The control runs even when its spec is filtered out.
	if control := gotest.Find(r.run, suites.ControlID); control.Status == reports.Fail && id == r.maker {
		ginkgo.Fail(gotest.Lesson(control))
	}
	switch check := gotest.Find(r.run, id); check.Status {
	case reports.Pass:
	case reports.Warn:
		ginkgo.AddReportEntry("warning", gotest.Lesson(check))
	case reports.Skip, reports.NotApplicable:
		ginkgo.Skip(gotest.WhySkipped(check))
	default:
		ginkgo.Fail(gotest.Lesson(check) + r.otherFailures(id))
	}
}

// otherFailures names the failed checks whose specs may never get to say so.
func (r *sharedRun) otherFailures(id string) string {
	var others []string
	for _, check := range r.run.Checks {
		if check.Status == reports.Fail && check.ID != id {
			others = append(others, check.ID)
		}
	}
	if !r.mayStopEarly || len(others) == 0 {
		return ""
	}
	return "\n\nAlso failed: " + strings.Join(others, ", ")
}
