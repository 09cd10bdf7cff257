//go:build unix

package process

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"pgregory.net/rapid"

	"github.com/hookassay/hookassay/suites/internal/placeholder"
)

func TestPlaceholdersInEveryQuoting(t *testing.T) {
	const value = `a  'b' "c" $(echo d) * \`
	for command, want := range map[string]string{
		`printf %s {resource}`:                   value,
		`printf %s ${resource}`:                  value,
		`printf %s "id = '{resource}'"`:          "id = '" + value + "'",
		`printf %s 'é "{resource}" {seconds}'`:   `é "` + value + `" -90`,
		`printf %s \'{resource}`:                 "'" + value,
		`printf %s "$(printf %s '{resource}')"`:  value,
		"printf %s \"`printf %s {resource}`\"":   value,
		`printf %s $(({seconds} * 2))`:           "-180",
		`printf %s "$RESOURCE$CLOCK_OFFSET"`:     value + "-90",
		"# it's\ncat <<END\n'{resource}'\nEND\n": "'" + value + "'\n",
	} {
		got, err := Run(t.Context(), command, "", placeholder.Values{Resource: value, Seconds: -90})
		if err != nil || string(got) != want {
			t.Errorf("%s: got %q, %v; want %q", command, got, err, want)
		}
	}
}

func TestValuesAreNeverCode(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringOf(rapid.RuneFrom([]rune("a '\"`$()\\;*\n{}é"))).Draw(t, "value")
		got, err := Run(t.Context(), `printf %s {resource} "{resource}" '{resource}'`, "", placeholder.Values{Resource: value})
		if err != nil || string(got) != strings.Repeat(value, 3) {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

func TestFailedRuns(t *testing.T) {
	for command, want := range map[string]string{
		"echo out; echo broken >&2; exit 4": "(exit status 4): broken",
		"yes":                               "more than 1 MiB",
		"echo '{resource}":                  "not valid shell",
		"cat <<'END'\n{resource}\nEND\n":    "unquote the delimiter",
	} {
		_, err := Run(t.Context(), command, "", placeholder.Values{})
		NewWithT(t).Expect(err).To(MatchError(ContainSubstring(want)))
	}
}

func TestCancelKillsTheGroup(t *testing.T) {
	g, port := NewWithT(t), freePort(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	ended := make(chan error, 1)
	go func() {
		_, err := Run(ctx, server(port.address), "", placeholder.Values{})
		ended <- err
	}()
	g.Eventually(port.closed, eventually).Should(BeFalse())
	cancel()
	g.Expect(<-ended).To(MatchError(context.Canceled))
	g.Eventually(port.closed, eventually).Should(BeTrue())
}

func TestBackgroundChildGoesOn(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	const child = `(for i in $(seq 600); do [ -e go ] && break; sleep 0.05; done; echo late && : >finished) & echo started`
	g.Expect(Run(t.Context(), child, dir, placeholder.Values{})).To(BeEquivalentTo("started\n"))
	g.Expect(os.WriteFile(filepath.Join(dir, "go"), nil, 0o600)).To(Succeed())
	g.Eventually(filepath.Join(dir, "finished"), eventually).Should(BeAnExistingFile())
}
