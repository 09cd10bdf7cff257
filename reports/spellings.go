package reports

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// spellings match a secret as itself, hex or base64, each plain or escaped.
func spellings(secret string) []*regexp.Regexp {
	inHex := hex.EncodeToString([]byte(secret))
	forms := []string{secret, inHex, strings.ToUpper(inHex)}
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.URLEncoding} {
		forms = append(forms, encoding.EncodeToString([]byte(secret)))
		// Inside a longer text the secret may start at any byte of a 3-byte group.
		// These are the characters that its neighbours have no bit in.
		for lead := range 3 {
			encoded := encoding.EncodeToString(append(make([]byte, lead), secret...))
			forms = append(forms, encoded[(lead*8+5)/6:(lead+len(secret))*8/6])
		}
	}
	slices.Sort(forms)
	var patterns []*regexp.Regexp
	for _, form := range slices.Compact(forms) {
		patterns = append(patterns, escapable(form))
	}
	return patterns
}

// escapable matches text with any of its punctuation escaped for a URL, JSON or
// HTML. Encoders disagree on which characters need it, so no list of forms would do.
func escapable(text string) *regexp.Regexp {
	var pattern strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		if r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r)) {
			pattern.WriteRune(r)
		} else {
			fmt.Fprintf(&pattern, "(?:%s)", strings.Join(escapes(r, text[:size]), "|"))
		}
		text = text[size:]
	}
	compiled := regexp.MustCompile(pattern.String())
	compiled.Longest()
	return compiled
}

var shortEscapes = map[rune]string{
	' ': `\+`, '\b': `\\+b`, '\f': `\\+f`, '\n': `\\+n`, '\r': `\\+r`, '\t': `\\+t`,
	'&': "&amp;", '<': "&lt;", '>': "&gt;", '"': "&quot;", '\'': "&apos;",
}

// escapes are the patterns for one character, whose bytes are raw.
func escapes(r rune, raw string) []string {
	var percent, units string
	for _, b := range []byte(raw) {
		percent += fmt.Sprintf(`(?:%%|\\+x)%02x`, b)
	}
	for _, unit := range utf16.AppendRune(nil, r) {
		units += fmt.Sprintf(`\\+u%04x`, unit)
	}
	patterns := []string{fmt.Sprintf(`(?i:%s|%s|&#0*%d;|&#x0*%x;)`, percent, units, r, r)}
	if short, ok := shortEscapes[r]; ok {
		patterns = append(patterns, short)
	}
	return append(patterns, fmt.Sprintf(`\\*\x{%x}`, r))
}
