package main

import (
	"slices"
	"strings"

	"github.com/hookassay/hookassay/sim/wire"
	"github.com/hookassay/hookassay/suites/config"
)

// curlCommand spells a request for a POSIX shell. The user's own headers, and
// a URL with credentials, are read from their variables when it runs.
func (a *app) curlCommand(request *wire.Request, partner bool, userHeaders []string) string {
	target := singleQuote(request.URL)
	if a.settings.Confidential(request.URL) {
		target = requiredVariable("target")
		if partner {
			target = requiredVariable("partner-target")
		}
	}
	lines := []string{"curl --include --globoff --noproxy '*' " + target}

	headers := slices.Clone(request.Headers)
	for _, header := range userHeaders {
		name, _, _ := strings.Cut(header, ":")
		headers.Del(strings.TrimSpace(name))
	}
	for _, header := range headers {
		lines = append(lines, "--header "+singleQuote(header.Name+": "+header.Value))
	}
	if len(userHeaders) > 0 {
		lines = append(lines, "--header @-")
	}
	lines = append(lines, "--data-raw "+singleQuote(string(request.Body)))
	command := strings.Join(lines, " \\\n  ")
	if len(userHeaders) > 0 {
		// A here-document, unlike a pipe, keeps curl from running if the variable is unset.
		command += " <<HEADERS\n" + strings.Trim(requiredVariable("header"), `"`) + "\nHEADERS"
	}
	return command
}

// requiredVariable expands to a flag's variable, or stops the shell if it is unset.
func requiredVariable(flag string) string { return `"${` + config.Variable(flag) + `:?}"` }

// singleQuote keeps JSON readable, where shellquote would put a backslash
// before each brace and quote.
func singleQuote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }
