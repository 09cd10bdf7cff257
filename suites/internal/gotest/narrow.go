package gotest

import (
	"slices"

	"github.com/hookassay/hookassay/suites"
)

// Narrow leaves in the options only those of their checks that a test's filter
// wants too, and the control.
func Narrow(o *suites.Options, wanted []string) {
	selected, err := suites.Select(o.Only, o.Skip)
	if err != nil {
		return // The run reports it.
	}
	o.Only = slices.DeleteFunc(append(slices.Clone(wanted), suites.ControlID), func(id string) bool { return !selected[id] })
	o.Skip = nil
}
