package specs

import (
	"context"
	"regexp"
	"slices"

	"github.com/onsi/ginkgo/v2"

	"github.com/hookassay/hookassay/reports"
	"github.com/hookassay/hookassay/suites"
	"github.com/hookassay/hookassay/suites/internal/gotest"
)

// Describe adds a container with a spec for each check to the caller's Ginkgo
// suite, at the top level or inside any container. A spec is labelled
// "hookassay", and with its family and its check's id.
//
// The checks run together inside the first spec, which calls options, so any
// setup node may prepare what it returns.
func Describe(text string, options func() suites.Options) bool {
	return ginkgo.Describe(text, ginkgo.Label("hookassay"), ginkgo.Offset(1), func() {
		place := ginkgo.CurrentTreeConstructionNodeReport()
		receiver := &described{options: options, text: place.FullText(), labels: place.Labels()}
		for _, entry := range suites.Catalogue() {
			receiver.specs = append(receiver.specs, newSpec(entry.ID))
		}
		shared := &sharedRun{judge: receiver.judge, mayStopEarly: place.IsInOrderedContainer}
		if place.IsInOrderedContainer {
			// Ginkgo allows ContinueOnFailure on the outermost Ordered container alone.
			shared.register("", receiver.specs)
		} else {
			shared.register("", receiver.specs, ginkgo.ContinueOnFailure)
		}
	})
}

// described is a receiver in the caller's suite.
type described struct {
	options func() suites.Options
	// text and labels are those of all the containers round the specs.
	text   string
	labels []string
	specs  []spec
}

func (d *described) judge(ctx context.Context, id string) (reports.Run, []string) {
	o, wanted := d.options(), d.wantedFrom(id)
	gotest.Narrow(&o, wanted)
	if o.Rerun == nil {
		o.Rerun = func(_, id string) string {
			return gotest.Command("-ginkgo.focus", regexp.QuoteMeta(d.text+" "+id)+"$")
		}
	}
	return suites.Run(ctx, o), wanted
}

// wantedFrom foresees which specs will run, from the current one on. The suite's
// own description and labels are hidden from us. If the current spec shows that
// the filters go by those, any of the rest may run.
func (d *described) wantedFrom(id string) []string {
	suiteConfig, _ := ginkgo.GinkgoConfiguration()
	chosen, err := newFilter("", suiteConfig)
	var rest, foreseen []string
	for _, s := range d.specs[slices.IndexFunc(d.specs, func(s spec) bool { return s.id == id }):] {
		rest = append(rest, s.id)
		if err == nil && chosen.selects(d.text, s.id, slices.Concat(d.labels, s.labels)) {
			foreseen = append(foreseen, s.id)
		}
	}
	if slices.Contains(foreseen, id) {
		return foreseen
	}
	return rest
}
