package config

import (
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"pgregory.net/rapid"
)

func TestRerun(t *testing.T) {
	for name, c := range map[string]struct {
		args, environ []string
		want          string
	}{
		"only what was set": {
			args: []string{"--target", "demo:x", "--junit", "r.xml", "--skip", "ordering.*", "--only", "dedupe.*"},
			want: "sim --target demo:x --contract molnpay --only dedupe.exact --seed 7",
		},
		"variables become flags": {
			environ: []string{"HOOKASSAY_TARGET=" + someTarget + "?a=1&b=2", "HOOKASSAY_CONTRACT=my file.yaml",
				"HOOKASSAY_STRICT=1", "HOOKASSAY_ALLOW_REMOTE=0", "HOOKASSAY_SET=a=1\nb=2"},
			want: "sim --target " + someTarget + `\?a=1\&b=2 --contract 'my file.yaml' --set a=1 --set b=2` +
				" --only dedupe.exact --strict --seed 7 --allow-remote=false",
		},
		"a secret that is a word of the check": {
			args: []string{"--target", "demo", "--secret", "dedupe"},
			want: `sim --target demo --contract molnpay --secret "$HOOKASSAY_SECRET" --only dedupe.exact --seed 7`,
		},
		"secrets become variables": {
			args: []string{"--target", "http://me:pw@127.0.0.1:3000/", "--secret", "topsecret", "--partner-secret", "p",
				"--header", "Authorization: Bearer t", "--header", "X: y", "--observe", someTarget + "/{resource}?key=topsecret"},
			want: `sim --target "$HOOKASSAY_TARGET" --contract molnpay --secret "$HOOKASSAY_SECRET"` +
				` --partner-secret "$HOOKASSAY_PARTNER_SECRET" --header "$HOOKASSAY_HEADER" --observe "$HOOKASSAY_OBSERVE"` +
				" --only dedupe.exact --seed 7",
		},
	} {
		s := mustResolve(t, c.args, c.environ...)
		s.Seed = 7
		if got := s.Rerun("molnpay", "dedupe.exact"); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestRerunGivesTheSameSettingsBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		hostile := rapid.StringMatching("x[ a-z'\"`$\\\\;&|*?#~(){}<>!é=-]{0,20}x")
		first, err := resolve([]string{"--target", someTarget + hostile.Draw(t, "path"),
			"--event", hostile.Draw(t, "event"), "--set", "v=" + hostile.Draw(t, "value")}, nil)
		if err != nil {
			t.Fatal(err)
		}
		words, err := shellquote.Split(first.Rerun("molnpay", "dedupe.exact"))
		if err != nil {
			t.Fatal(err)
		}
		second, err := resolve(words[1:], nil)
		if err != nil {
			t.Fatal(err)
		}
		a, b := first.options, second.options
		if a.Target != b.Target || a.Event != b.Event || a.Set["v"] != b.Set["v"] || first.Seed != second.Seed ||
			!slices.Equal(b.Only, []string{"dedupe.exact"}) {
			t.Fatalf("%+v came back as %+v", a, b)
		}
	})
}

func TestProgram(t *testing.T) {
	for path, want := range map[string]string{
		"/tmp/go-build123/b001/exe/sim":                    GoRun,
		"/cache/ab/" + strings.Repeat("ab", 32) + "-d/sim": GoRun,
		"sim":            "sim",
		"./my tools/sim": "'./my tools/sim'",
	} {
		if got := Program(path); got != want {
			t.Errorf("%s: got %s, want %s", path, got, want)
		}
	}
}
