package config

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var (
	// reference matches $$, ${NAME}, ${NAME:-default}, or the start of a malformed one.
	reference = regexp.MustCompile(`\$\$|\$\{([A-Za-z_]\w*)(:-[^{}]*)?\}|\$\{`)
	// beforePassword matches a URL up to where its password starts.
	beforePassword = regexp.MustCompile(`^\w+://[^:/@]*:$`)
)

// expand replaces the references in a value, and returns the variables that it read.
// Its error follows a key's name, and quotes nothing of the value, which may be a secret.
func expand(value string, environ []string) (expanded string, used map[string]string, err error) {
	var out strings.Builder
	used, done := map[string]string{}, 0
	for _, at := range reference.FindAllStringSubmatchIndex(value, -1) {
		out.WriteString(value[done:at[0]])
		done = at[1]
		if value[at[0]:at[1]] == "$$" {
			out.WriteByte('$')
			continue
		}
		if at[2] < 0 {
			return "", nil, errors.New("has a ${ that starts neither ${NAME} nor ${NAME:-default}: write $${ for the text itself")
		}
		name := value[at[2]:at[3]]
		text, set := lookup(environ, name)
		switch {
		case text != "":
			used[name] = text
		case at[4] >= 0:
			text = strings.TrimPrefix(value[at[4]:at[5]], ":-")
		case set:
			return "", nil, fmt.Errorf("needs the variable %s, which is empty", name)
		default:
			return "", nil, fmt.Errorf("needs the variable %s, which is not set", name)
		}
		if strings.HasPrefix(value[done:], "@") && beforePassword.MatchString(out.String()) {
			text = strings.TrimPrefix(url.UserPassword("", text).String(), ":")
		}
		out.WriteString(text)
	}
	return out.String() + value[done:], used, nil
}

func lookup(environ []string, name string) (value string, set bool) {
	for _, entry := range slices.Backward(environ) {
		if value, set = strings.CutPrefix(entry, name+"="); set {
			return value, true
		}
	}
	return "", false
}
