package yamlfile

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the known name that word is most likely a slip for: one
// within a few edits, whatever the case, or else one that starts with it.
func Nearest(word string, known []string) (string, bool) {
	word = strings.ToLower(word)
	best, fewest := "", min(max(len(word)/2, 1), max(len(word)/3, 2))+1
	for _, name := range known {
		// Lengths bound the distance, so a huge word costs nothing.
		if max(len(word)-len(name), len(name)-len(word)) >= fewest {
			continue
		}
		if edits := levenshtein.ComputeDistance(word, strings.ToLower(name)); edits < fewest {
			best, fewest = name, edits
		}
	}
	if best != "" {
		return best, true
	}
	for _, name := range known {
		if len(word) >= 3 && strings.HasPrefix(strings.ToLower(name), word) {
			return name, true
		}
	}
	return "", false
}

// Suggest words the end of an error about an unknown name: the nearest known
// one, or else all of them.
func Suggest(word string, known []string) string {
	if nearest, ok := Nearest(word, known); ok {
		return fmt.Sprintf("did you mean %q?", nearest)
	}
	if len(known) == 0 {
		return "none is defined"
	}
	return "choose from " + strings.Join(known, ", ")
}
