package specs

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/onsi/ginkgo/v2/types"
)

// filter foresees which specs Ginkgo will run, so that their checks can share
// one run. PreviewSpecs would tell, but it spoils the RunSpecs that follows.
type filter struct {
	description string
	labels      types.LabelFilter
	// skip is nil where nothing is skipped.
	focus, skip *regexp.Regexp
}

func newFilter(description string, suite types.SuiteConfig) (filter, error) {
	f := filter{description: description}
	var err error
	if f.labels, err = types.ParseLabelFilter(suite.LabelFilter); err != nil {
		return f, fmt.Errorf("--label-filter %q is not a label query", suite.LabelFilter)
	}
	if f.focus, err = regexp.Compile(strings.Join(suite.FocusStrings, "|")); err != nil {
		return f, fmt.Errorf("--focus: %w", err)
	}
	if skip := strings.Join(suite.SkipStrings, "|"); skip != "" {
		if f.skip, err = regexp.Compile(skip); err != nil {
			return f, fmt.Errorf("--skip: %w", err)
		}
	}
	return f, nil
}

func (f filter) selects(containerText, checkID string, labels []string) bool {
	text := f.description + " " + containerText + " " + checkID
	return f.labels(labels) && f.focus.MatchString(text) && (f.skip == nil || !f.skip.MatchString(text))
}
