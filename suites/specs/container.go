package specs

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/onsi/ginkgo/v2"
	"github.com/onsi/ginkgo/v2/types"

	"github.com/hookassay/hookassay/reports"
	"github.com/hookassay/hookassay/sim/contract"
	"github.com/hookassay/hookassay/suites"
	"github.com/hookassay/hookassay/suites/config"
)

// container holds the specs of one contract. They share one run, which the
// first of them makes.
type container struct {
	settings *config.Settings
	// source is the contract's name or file, and name is what it calls itself.
	source, name string
	specs        []spec
	// selected holds the ids of the specs that Ginkgo's filters leave in.
	selected []string
	run      *reports.Run
}

type spec struct {
	id     string
	labels ginkgo.Labels
}

func newContainer(settings *config.Settings, source string, chosen filter) (*container, error) {
	terms, err := contract.Load(source)
	if err != nil {
		return nil, err
	}
	if _, err := types.ValidateAndCleanupLabel(terms.Name, types.CodeLocation{}); err != nil {
		return nil, fmt.Errorf("the contract's name %q cannot be a Ginkgo label: take &|!,()/ out of it", terms.Name)
	}
	ids, err := settings.Selected()
	if err != nil {
		return nil, err
	}
	c := &container{settings: settings, source: source, name: terms.Name}
	for _, entry := range suites.Catalogue() {
		if !ids[entry.ID] {
			continue
		}
		level, applies := entry.LevelUnder(terms)
		if !applies {
			level = entry.Level
		}
		family, _, _ := strings.Cut(entry.ID, ".")
		labels := ginkgo.Label(c.name, family, entry.ID, string(level))
		c.specs = append(c.specs, spec{entry.ID, labels})
		if chosen.selects(c.name, entry.ID, labels) {
			c.selected = append(c.selected, entry.ID)
		}
	}
	return c, nil
}

func (c *container) wanted() bool { return len(c.selected) > 0 }

func (c *container) register() {
	// Ordered keeps the specs in one process under -p, beside their run.
	ginkgo.Describe(c.name, ginkgo.Ordered, ginkgo.ContinueOnFailure, func() {
		for _, s := range c.specs {
			ginkgo.It(s.id, s.labels, func(ctx ginkgo.SpecContext) {
				if c.run == nil {
					c.judge(ctx)
				}
				c.tell(s.id)
			})
		}
	})
}

func (c *container) judge(ctx context.Context) {
	run := c.settings.Judge(ctx, c.source, func(o *suites.Options) { o.Only, o.Skip = c.selected, nil })
	c.run = &run
	if err := publish(c.name, c.settings.Report(run)); err != nil {
		ginkgo.Fail(err.Error())
	}
	if !c.settings.IsDemo() {
		for _, note := range run.Notes {
			ginkgo.AddReportEntry("note", reports.Printable(note))
		}
	}
	if run.Verdict == reports.VerdictError {
		ginkgo.Fail(noVerdict(run))
	}
}

// tell ends the current spec as its check ended.
func (c *container) tell(id string) {
	if c.run.Verdict == reports.VerdictError {
		ginkgo.Skip(noVerdict(*c.run))
	}
	at := slices.IndexFunc(c.run.Checks, func(check reports.Check) bool { return check.ID == id })
	if at < 0 || !slices.Contains(c.selected, id) {
		ginkgo.Fail("this check was not run: give Register and RunSpecs the same description and filters")
	}
	switch check := c.run.Checks[at]; check.Status {
	case reports.Pass:
	case reports.Warn:
		ginkgo.AddReportEntry("warning", lesson(check))
	case reports.Skip, reports.NotApplicable:
		ginkgo.Skip(reports.Printable(string(check.Status) + ": " + check.Detail))
	default:
		ginkgo.Fail(lesson(check))
	}
}

func noVerdict(run reports.Run) string { return "no verdict: " + reports.Printable(run.Error) }
