package database

import (
	"net/url"
	"regexp"
	"slices"
)

var (
	// A password that was not encoded may hold any character, so it is read both
	// to the last @ before a parameter and to the last @ of all.
	userPasswords = []*regexp.Regexp{
		regexp.MustCompile(`://[^:/\s]*:([^/?\s]*)@`),
		regexp.MustCompile(`(?s)://[^:/\s]*:(.*)@`),
	}
	passwordParameter = regexp.MustCompile(`(?i)(?:password|passwd|pwd)=([^&\s]+)`)
)

// Passwords returns the passwords in a URL as written, decoded and encoded,
// longest first. The URL need not parse.
func Passwords(spec string) []string {
	matches := passwordParameter.FindAllStringSubmatch(spec, -1)
	for _, pattern := range userPasswords {
		matches = append(matches, pattern.FindAllStringSubmatch(spec, 1)...)
	}
	var forms []string
	for _, match := range matches {
		written := match[1]
		forms = append(forms, written)
		for _, unescape := range []func(string) (string, error){url.PathUnescape, url.QueryUnescape} {
			if plain, err := unescape(written); err == nil {
				forms = append(forms, plain, url.QueryEscape(plain), url.UserPassword("", plain).String()[1:])
			}
		}
	}
	slices.Sort(forms)
	forms = slices.DeleteFunc(slices.Compact(forms), func(form string) bool { return form == "" })
	slices.SortStableFunc(forms, func(a, b string) int { return len(b) - len(a) })
	return forms
}
