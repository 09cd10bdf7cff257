package contract

import (
	"slices"
	"strings"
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
