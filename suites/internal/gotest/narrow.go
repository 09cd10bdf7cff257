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
	only := slices.DeleteFunc(slices.Clone(wanted), func(id string) bool { return !selected[id] })
	o.Only, o.Skip = append(only, suites.ControlID), nil
}
