package guard

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const exampleURL = "http://localhost:3000/hook"

var schemePrefix = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://`)

// ParseURL parses an http or https URL that has a host and a valid port, if any.
// Space around it is dropped. Its errors never hold the password.
func ParseURL(raw string) (*url.URL, error) {
	raw = strings.TrimSpace(raw)
	if raw == "" {
		return nil, errors.New("the URL is empty; give one such as " + exampleURL)
	}
	scheme := schemePrefix.FindString(raw)
	shown := raw
	// A malformed URL has no sure end to its userinfo, so all before the last @ goes.
	if at := strings.LastIndex(raw, "@"); at >= 0 {
		shown = scheme + "***" + raw[at:]
	}
	if scheme == "" {
		// A mistyped "http:/host" would parse as a host named http.
		if u, err := url.Parse("http://" + raw); err == nil && !slices.Contains([]string{"", "http", "https"}, u.Hostname()) {
			return nil, fmt.Errorf("%q has no scheme; write %q", shown, "http://"+shown)
		}
	}
	if !strings.EqualFold(scheme, "http://") && !strings.EqualFold(scheme, "https://") {
		return nil, fmt.Errorf("%q must start with http:// or https://, as in %s", shown, exampleURL)
	}
	u, err := url.Parse(raw)
	switch {
	case err != nil && shown != raw:
		// The parser's message may quote a part of the password.
		return nil, fmt.Errorf("%q is not a valid URL; check its host and port, and percent-encode the user and password", shown)
	case err != nil:
		return nil, fmt.Errorf("%q is not a valid URL (%w); give one such as %s", shown, errors.Unwrap(err), exampleURL)
	case u.Hostname() == "":
		return nil, fmt.Errorf("%q has no host; give one, as in %s", shown, exampleURL)
	case strings.Contains(u.Hostname(), ":") && !strings.HasPrefix(u.Host, "["):
		return nil, fmt.Errorf("%q has too many colons in its host; an IPv6 address goes in brackets, as in http://[::1]:3000/hook", shown)
	}
	// A colon with no port after it is usually an unset $PORT.
	if u.Port() != "" || strings.HasSuffix(u.Host, ":") {
		if port, err := strconv.ParseUint(u.Port(), 10, 16); err != nil || port == 0 {
			return nil, fmt.Errorf("%q needs a port from 1 to 65535 after the colon", shown)
		}
	}
	return u, nil
}
