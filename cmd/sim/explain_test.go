package main

import (
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/hookassay/hookassay/sim/contract"
	"github.com/hookassay/hookassay/suites"
)

func expectLines(t *testing.T, text string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?m)" + pattern).MatchString(text) {
			t.Errorf("no line matches %s in:\n%s", pattern, text)
		}
	}
}

func TestContracts(t *testing.T) {
	invoke(t.Context(), nil, "contracts").expect(t, 0, contract.Names()...)
	for _, name := range contract.Names() {
		c := load(t, name)
		invoke(t.Context(), nil, "contracts", name).expect(t, 0, c.Title, c.Signing.Header, c.Signing.TestSecret, c.DefaultEvent+" (the default)")
	}
	invoke(t.Context(), nil, "contracts", "molnpey").expectRefusal(t, "molnpay")
}

func TestAnExplanationMarksWhatIsNotDocumented(t *testing.T) {
	c := load(t, "molnpay")
	c.Title, c.Timeout, c.Retries.Waits = "Evil\x1b[2J", 7*time.Second, []time.Duration{time.Minute, 2 * time.Hour}
	c.Provenance = contract.Provenance{
		Documented: []string{"retries", "url_rules"},
		FromSource: []string{"timeout"},
		Assumed:    map[string]string{"retries.jitter": "A guess.", "url_rules.ports": "Another."},
	}
	var text strings.Builder
	if err := explainContract(&text, c); err != nil {
		t.Fatal(err)
	}
	expectLines(t, text.String(), `^Ladder: 3 attempts over 2h1m$`, `^  2 +1m +1m$`, `^  3 +2h +2h1m$`,
		`Timeout +7s \[from source\]$`, `either way\. \[assumed\]$`, `Encoding +hex \[assumed\]$`,
		`URL rules .*\[partly assumed\]$`, `retries\.jitter: A guess\.$`)
	if strings.Contains(text.String(), "\x1b") {
		t.Error("a contract's text reached the terminal as an escape code")
	}
}

func TestChecks(t *testing.T) {
	list := invoke(t.Context(), nil, "checks").expect(t, 0).stdout
	for _, entry := range suites.Catalogue() {
		expectLines(t, list, "^"+entry.ID+" +"+string(entry.Level))
	}
	under := invoke(t.Context(), nil, "checks", "--contract", "moneylanded").expect(t, 0).stdout
	expectLines(t, under, `^delivery\.unknown-type +should`, `^signature\.rotation +n/a`, `^dedupe\.exact +must +--observe`)

	control := suites.Catalogue()[0]
	invoke(t.Context(), nil, "checks", control.ID, "--contract", "molnpay").
		expect(t, 0, control.Sends, control.Holds, control.Advice, load(t, "molnpay").Clauses[control.Topic])
	invoke(t.Context(), nil, "checks", "dedupe.exatc").expectRefusal(t, "did you mean dedupe.exact?")
}
