package config

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hookassay/hookassay/suites"
)

// readKnownFailures reads a file of check ids, one to a line, with # comments.
func readKnownFailures(path string) (ids []string, err error) {
	data, err := readSmall(path)
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the --known-failures file %q: %w", path, err)
	}
	// A lone CR ends a line too, or one comment would hide the whole file.
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	for i, line := range strings.Split(text, "\n") {
		line, _, _ = strings.Cut(line, "#")
		id := strings.TrimSpace(line)
		if id == "" {
			continue
		}
		if err := suites.CheckKnownFailure(id); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		ids = append(ids, id)
	}
	return ids, nil
}
