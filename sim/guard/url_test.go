package guard

import (
	"strings"
	"testing"
)

func TestParseURLAccepts(t *testing.T) {
	for raw, want := range map[string]string{
		"\thttp://localhost:3000/hook\r\n": "http://localhost:3000/hook",
		"HTTPS://[::1]/a?b=c":              "https://[::1]/a?b=c",
		"http://me:pw@web_1:65535":         "http://me:pw@web_1:65535",
	} {
		if u, err := ParseURL(raw); err != nil || u.String() != want {
			t.Errorf("%q: got %v, %v", raw, u, err)
		}
	}
}

func TestParseURLSuggestsTheFix(t *testing.T) {
	for raw, want := range map[string]string{
		"":                             "empty",
		"localhost:3000/hook":          `write "http://localhost:3000/hook"`,
		"httpd:8080/hook":              `write "http://httpd:8080/hook"`,
		"http:/localhost":              "must start with http://",
		"ftp://localhost":              "must start with http://",
		"/hook":                        "must start with http://",
		"http:///hook":                 "no host",
		"http://localhost:/hook":       "port from 1 to 65535",
		"http://localhost:0":           "port from 1 to 65535",
		"http://localhost:65536":       "port from 1 to 65535",
		"http://localhost:abc":         "invalid port",
		"me:hunter2@localhost":         "no scheme",
		"http://me:hunter2/x@host":     "percent-encode",
		"http://me:hunter2%zz@host":    "percent-encode",
		"http://me:hunter2@host:99999": "port from 1 to 65535",
	} {
		_, err := ParseURL(raw)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: got %v, want %q and no password", raw, err, want)
		}
	}
}

func FuzzParseURL(f *testing.F) {
	f.Add("http://", "/", "localhost:3000/hook")
	f.Add("", "#", "[::1")
	f.Fuzz(func(t *testing.T, scheme, password, rest string) {
		const marker = "hunter2"
		if strings.Contains(scheme+rest, marker) {
			t.Skip()
		}
		u, err := ParseURL(scheme + "me:" + marker + password + "@" + rest)
		if err != nil && strings.Contains(err.Error(), marker) {
			t.Errorf("the password is in %q", err)
		}
		if err == nil && (u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https") {
			t.Errorf("accepted %q", u)
		}
	})
}
