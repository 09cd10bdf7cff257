package config

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/hookassay/hookassay/suites"
)

const sample = "testdata/format-1.yaml"

var sampleVariables = []string{"WEBHOOK_SECRET=hunter-1", "DB_PASSWORD=hunter@2/#"}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// inFolderWith moves the test to a new folder that has this default file.
func inFolderWith(t *testing.T, text string) {
	t.Helper()
	t.Chdir(t.TempDir())
	write(t, DefaultFile, text)
}

func TestFormat1(t *testing.T) {
	s := mustResolve(t, []string{"--config", sample}, sampleVariables...)
	folder, _ := filepath.Abs("testdata")
	want := suites.Options{
		Target: someTarget, Contract: "molnpay", Secret: "hunter-1", PartnerSecret: "0123",
		Set: map[string]string{"livemode": "false"}, Headers: []string{"X-Tenant: 1e3"},
		Payload: filepath.Join(folder, "sample.json"), Dir: folder,
		Observe:      "postgres://app:hunter%402%2F%23@127.0.0.1/app",
		ObserveQuery: "SELECT count(*) AS effects\nFROM shipments WHERE order_id = {resource}",
		Setup:        `cmd:./new-order {resource} "${WEBHOOK_SECRET}" $$`, FaultOn: "sql:SELECT '${PORT}'",
		Exec: "node app.js --port ${PORT}", Skip: []string{"ordering.*", "dedupe.late"},
		KnownFailures: []string{"dedupe.concurrent", "dedupe.exact"},
		Settle:        3 * time.Second, Timing: suites.DefaultTiming, Strict: true,
	}
	want.Masked = s.options.Masked // What it masks is tested below.
	if !reflect.DeepEqual(s.options, want) || s.Reports.JUnit != filepath.Join(folder, "out/junit.xml") {
		t.Errorf("got %+v and %+v\nwant %+v", s.options, s.Reports, want)
	}
	if text := s.Redactor().Text("hunter-1 hunter@2/#"); strings.Contains(text, "hunter") {
		t.Errorf("not masked: %s", text)
	}
	s.Seed = 7
	if got, want := s.Rerun("molnpay", "dedupe.retry"), "sim --only dedupe.retry --seed 7 --junit "+os.DevNull+" --config "+sample; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestFlagBeatsVariableBeatsFile(t *testing.T) {
	inFolderWith(t, "\ufefftarget: "+someTarget+"\r\nsecret: ${UNSET}\r\nevent: ${UNSET}\r\nskip: [dedupe.*]\r\nknown-failures: k\r\n"+
		"observe: sqlite:app.db\r\nobserve-query: SELECT 1\r\n")
	write(t, "k", "\ufeffdedupe.exact\r\n# none\rdedupe.late")
	s := mustResolve(t, []string{"--secret", "flag", "--skip", "ordering.*", "--observe", "cmd:true"}, "HOOKASSAY_SECRET=variable", "HOOKASSAY_EVENT=variable")
	o := s.options
	if o.Target != someTarget || o.Secret != "flag" || o.Event != "variable" || o.ObserveQuery != "" ||
		!slices.Equal(o.Skip, []string{"ordering.*"}) || !slices.Equal(o.KnownFailures, []string{"dedupe.exact", "dedupe.late"}) {
		t.Errorf("%+v", o)
	}
	if rerun := s.Rerun("molnpay", "dedupe.retry"); !strings.Contains(rerun, "--skip ordering") {
		t.Errorf("the file would skip the check in: %s", rerun)
	}
}

func TestTheDemoLeavesTheFilesReceiverAlone(t *testing.T) {
	inFolderWith(t, "target: "+someTarget+"\ncontract: mobazha\nsecret: ${UNSET}\nobserve: sqlite:a.db\nsetup: cmd:false\nexec: 'false'\n")
	if o := mustResolve(t, []string{"--target", "demo"}).options; o.Secret+o.Observe+o.Setup+o.Exec != "" || o.Contract != "mobazha" {
		t.Errorf("%+v", o)
	}
	if _, err := resolve([]string{"--target", "demo", "--exec", "true"}, nil); err == nil || !strings.Contains(err.Error(), "leave out --exec") {
		t.Errorf("got %v", err)
	}
}

func TestFileRefusals(t *testing.T) {
	inFolderWith(t, "")
	write(t, "typo", "# one\ndedupe.exatc\n")
	write(t, "control", suites.ControlID)
	for text, want := range map[string]string{
		"secert: hunter":               `hookassay.yaml:2: unknown key "secert"; did you mean "secret"?`,
		"secret: ${NOPE}":              "hookassay.yaml:2: secret needs the variable NOPE, which is not set",
		"secret: ${EMPTY}":             "EMPTY, which is empty",
		"secret: hunter${":             "write $${",
		"secret:":                      "secret has no value",
		"secret: [hunter]":             "secret must be one value",
		"settle: 5":                    "hookassay.yaml:2: settle takes a duration",
		"fault_on: a\nfault-on: b":     "already set on line 2",
		"future: 1\nformat: 2":         "upgrade hookassay",
		"config: other.yaml":           "cannot name another",
		"set: {a: [1]}":                "needs one value",
		"known-failures: typo":         `typo:2: --known-failures lists "dedupe.exatc", which is no check; did you mean "dedupe.exact"?`,
		"known-failures: control":      "cannot list delivery.accepts",
		"known-failures: nonesuch.txt": "cannot read the --known-failures file",
	} {
		write(t, DefaultFile, "target: "+someTarget+"\n"+text)
		if _, err := resolve(nil, []string{"EMPTY="}); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	if _, err := resolve([]string{"--config", "nonesuch.yaml"}, nil); err == nil || !strings.Contains(err.Error(), "cannot read the --config file") {
		t.Errorf("got %v", err)
	}
}

func TestReportFilesAreFoundInABadFile(t *testing.T) {
	inFolderWith(t, "tagret: x\njunit: out.xml\n")
	if got := ReportFiles(nil, nil).JUnit; got != "out.xml" {
		t.Errorf("got %q", got)
	}
}

func TestCommandsWithCredentialsAreNotRepeated(t *testing.T) {
	for command, secret := range map[string]bool{
		"API_KEY=hunter node app.js":                       true,
		"PGPASSWORD='hun ter' psql":                        true,
		"app --db postgres://me:hunter@localhost/app":      true,
		"app --password hunter":                            true,
		"mysql -uroot -phunter app":                        true,
		`curl -H "Authorization: Bearer hunter" 127.0.0.1`: true,
		"app the-signing-one":                              true,
		`API_KEY="$KEY" node app.js -p 3000`:               false,
	} {
		s := mustResolve(t, []string{"--target", someTarget, "--secret", "the-signing-one", "--exec", command, "--setup", "cmd:" + command})
		rerun := s.Rerun("molnpay", "dedupe.exact")
		if strings.Contains(rerun, `--setup "$HOOKASSAY_SETUP" --exec "$HOOKASSAY_EXEC"`) != secret {
			t.Errorf("%s: %s", command, rerun)
		}
	}
}

func TestAVariablesValueIsNeverExpandedAgain(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringMatching(`[${}A:-]{1,12}`)
		before, value := text.Draw(t, "before"), text.Draw(t, "value")
		if got, _, err := expand(escape(before)+"${A}", []string{"A=" + value}); err != nil || got != before+value {
			t.Fatalf("got %q, %v", got, err)
		}
	})
}

func FuzzExpand(f *testing.F) {
	f.Add("a$$b${A}${B:-c}${")
	f.Fuzz(func(t *testing.T, text string) {
		_, _, _ = expand(text, []string{"A=1"})
		if got, _, err := expand(escape(text), nil); err != nil || got != text {
			t.Errorf("%q came back as %q, %v", text, got, err)
		}
	})
}
