package scan

import (
	"regexp"
	"strings"

	"github.com/hookassay/hookassay/reports"
)

const (
	longestShownLine = 200
	mask             = "***"
)

var (
	quoted = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`[^`]*`")
	// keyed matches a line on which any literal may be a key.
	keyed = regexp.MustCompile(`(?i)secret|key|passw|token|mac|sign\w*\s*\(|digest\w*\s*\(`)
	// harmless matches the literals that such a line needs: algorithms, encodings, prefixes and header names.
	harmless = regexp.MustCompile(`(?i)^((hmac)?-?(sha-?\d+|md5)=?|hex|base64(url)?|utf-?8|ascii|binary|v\d[=,:]|\W{0,3}|` +
		`(http_)?(x[-_][a-z_-]+)?([a-z]+[-_])?(signature|hmac)([-_](sha)?\d+)?)$`)
	interpolation   = regexp.MustCompile(`[$#]?\{[\w$@.>-]+(\((.(hex|base64).)?\))?\}|%[sx]`)
	prefixedKey     = regexp.MustCompile(`\b(whsec|[sr]k_(live|test)|shpss|pdl_ntfset|gh[ps]|xox[a-z])[_-][\w+/=-]+`)
	longWord        = regexp.MustCompile(`[\w+/=-]{16,}`)
	scatteredDigits = regexp.MustCompile(`\d\D+\d+\D+\d|\d{6}`)
)

// display makes a line of source fit to print.
func display(line string) string {
	line = strings.ReplaceAll(strings.TrimSpace(line), "\t", " ")
	suspect := keyed.MatchString(line)
	line = quoted.ReplaceAllStringFunc(line, func(literal string) string {
		content := interpolation.ReplaceAllString(literal[1:len(literal)-1], "")
		if !harmless.MatchString(content) && (suspect || longWord.MatchString(content)) {
			return literal[:1] + mask + literal[:1]
		}
		return literal
	})
	// A key may also stand in a comment, or in a string that the line does not close.
	line = longWord.ReplaceAllStringFunc(prefixedKey.ReplaceAllString(line, mask), func(word string) string {
		if scatteredDigits.MatchString(word) {
			return mask
		}
		return word
	})
	if runes := []rune(line); len(runes) > longestShownLine {
		line = string(runes[:longestShownLine]) + "…"
	}
	return reports.Printable(line)
}
