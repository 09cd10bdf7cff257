package config

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hookassay/hookassay/reports"
	"github.com/hookassay/hookassay/suites"
)

const someTarget = "http://127.0.0.1:3000/hook"

func resolve(args, environ []string) (*Settings, error) {
	s := New("sim")
	if err := s.Flags().Parse(args); err != nil {
		return s, err
	}
	return s, s.Resolve(s.Flags(), environ)
}

func mustResolve(t *testing.T, args []string, environ ...string) *Settings {
	t.Helper()
	s, err := resolve(args, environ)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func mustOpen(t *testing.T, s *Settings, contractName string) suites.Options {
	t.Helper()
	o, stop, err := s.Open(contractName)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(stop)
	return o
}

func TestVariablesFillTheFlagsThatWereNotGiven(t *testing.T) {
	s := mustResolve(t, []string{"--secret", "from-flag", "--only", "dedupe.*", "--strict=false"},
		"HOOKASSAY_TARGET="+someTarget, "HOOKASSAY_SECRET=", "HOOKASSAY_ONLY=signature.*", "HOOKASSAY_STRICT=true",
		"HOOKASSAY_PARTNER_SECRET=a=b", "HOOKASSAY_SETTLE=3s", "HOOKASSAY_SEED=7", "HOOKASSAY_ALLOW_REMOTE=1",
		"HOOKASSAY_JUNIT=out.xml", "PATH=/bin")
	o := mustOpen(t, s, "molnpay")
	if o.Secret != "from-flag" || !slices.Equal(o.Only, []string{"dedupe.*"}) || o.Strict {
		t.Errorf("a variable beat a flag: %+v", o)
	}
	if o.Target != someTarget || o.PartnerSecret != "a=b" || o.Settle != 3*time.Second || o.Seed != 7 || !o.AllowRemote || s.Reports.JUnit != "out.xml" {
		t.Errorf("a variable was not read: %+v", o)
	}
}

func TestLists(t *testing.T) {
	o := mustOpen(t, mustResolve(t, []string{"--target", someTarget, "--only", "dedupe.*, signature.*,", "--only", "ordering.*"},
		"HOOKASSAY_SKIP=dedupe.late,dedupe.exact",
		"HOOKASSAY_HEADER=Accept: a, b\r\nX-Two: 2\r\n",
		"HOOKASSAY_SET=a=1,2\nb=x=y\n"), "")
	if !slices.Equal(o.Only, []string{"dedupe.*", "signature.*", "ordering.*"}) || !slices.Equal(o.Skip, []string{"dedupe.late", "dedupe.exact"}) {
		t.Errorf("only %q, skip %q", o.Only, o.Skip)
	}
	if !slices.Equal(o.Headers, []string{"Accept: a, b", "X-Two: 2"}) {
		t.Errorf("headers %q", o.Headers)
	}
	if len(o.Set) != 2 || o.Set["a"] != "1,2" || o.Set["b"] != "x=y" {
		t.Errorf("set %q", o.Set)
	}
}

func TestRefusals(t *testing.T) {
	demo := func(args ...string) []string { return append([]string{"--target", "demo"}, args...) }
	for _, c := range []struct {
		args     []string
		variable string
		want     string
	}{
		{nil, "", "give its URL in --target"},
		{[]string{"--target", " "}, "", "--target is empty"},
		{nil, "HOOKASSAY_TARGET=", "HOOKASSAY_TARGET is empty"},
		{demo("--secret", ""), "", "--secret is empty"},
		{demo(), "HOOKASSAY_SECRET=", "HOOKASSAY_SECRET is empty"},
		{demo("--observe="), "", "--observe is empty"},
		{demo("--only", ","), "", "--only is empty"},
		{demo("--secret", "--strict"), "", "--secret has no value before --strict"},
		{demo(), "HOOKASSAY_SECRET=abcdef\r", "HOOKASSAY_SECRET holds a line break"},
		{demo(), "HOOKASSAY_SECERT=x", "did you mean HOOKASSAY_SECRET?"},
		{demo(), "HOOKASSAY_secret=x", "did you mean HOOKASSAY_SECRET?"},
		{demo(), "HOOKASSAY_SETTLE=5", "HOOKASSAY_SETTLE takes a duration"},
		{demo(), "HOOKASSAY_STRICT=yes", "HOOKASSAY_STRICT takes true or false"},
		{demo("--settle", "0s"), "", "--settle must be longer than zero"},
		{demo("--set", "livemode"), "", "--set takes NAME=VALUE"},
		{demo("--skip", "nonesuch.*"), "", "nonesuch.*"},
	} {
		if _, err := resolve(c.args, []string{c.variable}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q with %q: got %v, want %q", c.args, c.variable, err, c.want)
		}
	}
}

func TestAVariableLikeNoneOfOursIsLeftAlone(t *testing.T) {
	if _, err := resolve([]string{"--target", "demo"}, []string{"HOOKASSAY_CACHE_FOLDER=x"}); err != nil {
		t.Error(err)
	}
}

func TestACommandReadsOnlyTheVariablesOfItsFlags(t *testing.T) {
	s := New("sim")
	if err := s.Resolve(s.Flags("contract"), []string{"HOOKASSAY_CONTRACT=mobazha", "HOOKASSAY_OBSERVE="}); err != nil {
		t.Fatal(err)
	}
	if s.Contract() != "mobazha" {
		t.Errorf("contract %q", s.Contract())
	}
}

func TestTheSeedIsRandomUnlessGiven(t *testing.T) {
	seeds := map[int64]bool{}
	for range 10 {
		seeds[mustResolve(t, []string{"--target", "demo"}).Seed] = true
	}
	if len(seeds) == 1 {
		t.Errorf("always %v", seeds)
	}
	if seed := mustResolve(t, []string{"--target", "demo", "--seed", "0"}).Seed; seed != 0 {
		t.Errorf("--seed 0 became %d", seed)
	}
}

func TestReportFilesAreFoundAmongBadArguments(t *testing.T) {
	for args, want := range map[string]reports.Files{
		"--tagret x --junit a.xml":        {JUnit: "a.xml", JSON: "v.json"},
		"--strcit --json=b.json --secret": {JSON: "b.json"},
		"--junit --strict":                {JSON: "v.json"},
	} {
		if got := ReportFiles(strings.Fields(args), []string{"HOOKASSAY_JSON=v.json"}); got != want {
			t.Errorf("%s: got %+v, want %+v", args, got, want)
		}
	}
}
