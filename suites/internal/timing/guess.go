package timing

import (
	"math/rand/v2"
	"strings"
)

// A character is swapped within its class, so that both guesses cost the same to
// parse. The classes keep hex hex, and base64 base64.
var classes = []string{"0123456789", "abcdef", "ABCDEF", "ghijklmnopqrstuvwxyz", "GHIJKLMNOPQRSTUVWXYZ", "+/", "-_"}

// WrongEarly is an encoded digest with its first character changed.
func WrongEarly(digest string, random *rand.Rand) string { return spoil(digest, 0, random) }

// WrongLate is an encoded digest with its last whole character changed. The one
// before base64's padding has bits that a decoder ignores.
func WrongLate(digest string, random *rand.Rand) string {
	last := len(strings.TrimRight(digest, "=")) - 1
	if strings.HasSuffix(digest, "=") {
		last--
	}
	return spoil(digest, last, random)
}

func spoil(digest string, at int, random *rand.Rand) string {
	spoilt := []byte(digest)
	for _, class := range classes {
		if place := strings.IndexByte(class, digest[at]); place >= 0 {
			spoilt[at] = class[(place+1+random.IntN(len(class)-1))%len(class)]
		}
	}
	return string(spoilt)
}
