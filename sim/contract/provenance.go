package contract

import (
	"reflect"
	"slices"
	"strings"
	"time"
)

// Mark says how a value is known.
type Mark string

// The marks that a value can carry.
const (
	// Documented values are stated by the provider.
	Documented Mark = "documented"
	// FromSource values were read in the provider's own code.
	FromSource Mark = "from source"
	// Assumed values are our reading where the provider is silent.
	Assumed Mark = "assumed"
)

// Mark returns the mark of the longest marked prefix of a dotted path. An
// event's type is a prefix of its suffixed names.
func (c *Contract) Mark(path string) Mark {
	for end := len(path); end > 0; end = strings.LastIndexAny(path[:end], "./") {
		if mark, marked := c.Provenance.exactly(path[:end]); marked {
			return mark
		}
	}
	return Assumed
}

func (p *Provenance) exactly(path string) (Mark, bool) {
	switch _, assumed := p.Assumed[path]; {
	case slices.Contains(p.Documented, path):
		return Documented, true
	case slices.Contains(p.FromSource, path):
		return FromSource, true
	default:
		return Assumed, assumed
	}
}

// marks catches a misspelt path, which would leave its value under another mark.
func (v *validator) marks() {
	p := v.Provenance
	_, err := time.Parse(time.DateOnly, p.Checked)
	v.require(p.Checked == "" || err == nil, "provenance.checked must be a date such as 2026-08-01")
	paths := slices.Concat(p.Documented, p.FromSource, keys(p.Assumed))
	v.require(len(paths) <= maxMarks, "provenance has more than %d marks", maxMarks)
	seen := map[string]bool{}
	for _, marked := range paths {
		if v.fault != nil {
			return
		}
		v.require(!seen[marked], "provenance marks %q twice", marked)
		seen[marked] = true
		err := v.find(marked)
		v.require(err == nil, "provenance marks %q: %w", marked, err)
	}
	for _, marked := range keys(p.Assumed) {
		v.given("the reason for provenance.assumed."+marked, p.Assumed[marked])
	}
}

// find follows a dotted path for as long as the format fixes its keys.
func (c *Contract) find(dotted string) error {
	section, rest, _ := strings.Cut(dotted, ".")
	if section == "events" && rest != "" {
		_, err := c.Event(rest)
		if name, _, inData := strings.Cut(rest, ".data"); err != nil && inData {
			_, err = c.Event(name)
		}
		return err
	}
	at := reflect.TypeFor[Contract]()
	for key := range strings.SplitSeq(dotted, ".") {
		if at.Kind() == reflect.Pointer {
			at = at.Elem()
		}
		if at.Kind() != reflect.Struct {
			break
		}
		field, err := fieldOf(reflect.Zero(at), key)
		if err != nil {
			return err
		}
		at = field.Type()
	}
	return nil
}
