package template

import (
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	mathrand "math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/oklog/ulid/v2"
)

// maxLength bounds the N of hex:N and its kin.
const maxLength = 1024

type filter func(value) value

// generator makes an id from a source of bytes that never fails. Only a ULID
// uses the time.
type generator func(source io.Reader, at time.Time) string

var alphabets = map[string]string{
	"hex":    "0123456789abcdef",
	"digits": "0123456789",
	"base58": "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz",
}

var timeLayouts = map[string]string{
	"rfc3339":   "2006-01-02T15:04:05Z",
	"rfc3339ms": "2006-01-02T15:04:05.000Z",
	"iso":       "2006-01-02T15:04:05+00:00",
}

var generatorNames = append(slices.Sorted(maps.Keys(alphabets)), "uuid", "ulid")

var errUnformattedTime = errors.New("a time needs one of the filters unix, rfc3339, rfc3339ms or iso")

// parseGenerator returns nil if the word names no generator.
func parseGenerator(word string) (generator, error) {
	switch word {
	case "uuid":
		return newUUID, nil
	case "ulid":
		return newULID, nil
	}
	name, argument, _ := strings.Cut(word, ":")
	alphabet, ok := alphabets[name]
	if !ok {
		return nil, nil
	}
	length, err := strconv.Atoi(argument)
	if err != nil || length < 1 || length > maxLength {
		return nil, fmt.Errorf("%s needs a length from 1 to %d, as in %s:20", name, maxLength, name)
	}
	return func(source io.Reader, _ time.Time) string { return spell(source, alphabet, length) }, nil
}

func newUUID(source io.Reader, _ time.Time) string {
	return uuid.Must(uuid.NewRandomFromReader(source)).String()
}

func newULID(source io.Reader, at time.Time) string {
	milliseconds := min(uint64(max(at.UnixMilli(), 0)), ulid.MaxTime())
	return ulid.MustNew(milliseconds, source).String()
}

// spell draws letters with a slight bias, which does an id no harm. Hex, the
// alphabet of secrets, has none.
func spell(source io.Reader, alphabet string, length int) string {
	letters := make([]byte, length)
	_, _ = io.ReadFull(source, letters)
	for i, b := range letters {
		letters[i] = alphabet[int(b)%len(alphabet)]
	}
	return string(letters)
}

// fresh ignores the run's seed, so that no two runs share an id.
func (g generator) fresh(in value) value {
	if in.time.IsZero() {
		in.time = time.Now()
	}
	return value{text: g(rand.Reader, in.time)}
}

// derived gives the same id whenever the input is the same.
func (g generator) derived(in value) value {
	return value{text: g(mathrand.NewChaCha8(sha256.Sum256([]byte(in.text))), time.Time{})}
}

// parseFilter returns the filter, and the kind of value that it makes of input.
func parseFilter(word string, input kind) (filter, kind, error) {
	apply, output, err := parseTimeFilter(word)
	if err != nil {
		return nil, 0, err
	}
	if apply != nil {
		if input != timeKind {
			return nil, 0, fmt.Errorf("the filter %q needs a time, such as event.time", word)
		}
		return apply, output, nil
	}
	generate, err := parseGenerator(word)
	switch {
	case err != nil:
		return nil, 0, err
	case generate == nil && word != "text":
		known := slices.Concat([]string{"text", "unix"}, slices.Sorted(maps.Keys(timeLayouts)), generatorNames)
		return nil, 0, unknown("filter", word, known)
	case input == timeKind:
		return nil, 0, errUnformattedTime
	case generate == nil:
		return func(in value) value { return in }, textKind, nil
	}
	return generate.derived, textKind, nil
}

// parseTimeFilter returns nil if the word names no filter of times.
func parseTimeFilter(word string) (filter, kind, error) {
	if word == "unix" {
		return func(in value) value { return value{text: strconv.FormatInt(in.time.Unix(), 10)} }, jsonKind, nil
	}
	if layout, ok := timeLayouts[word]; ok {
		return func(in value) value { return value{text: in.time.UTC().Format(layout)} }, textKind, nil
	}
	if !strings.HasPrefix(word, "+") && !strings.HasPrefix(word, "-") {
		return nil, 0, nil
	}
	offset, err := time.ParseDuration(word)
	if err != nil {
		return nil, 0, fmt.Errorf("%q is not an offset such as +24h or -90s", word)
	}
	return func(in value) value { return value{time: in.time.Add(offset)} }, timeKind, nil
}
