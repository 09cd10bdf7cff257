package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestScanAndTheCheckAgree(t *testing.T) {
	const digest = "mine = hmac.new(key, body).hexdigest()\n"
	for source, want := range map[string]struct {
		exit           int
		status, detail string
	}{
		digest + "ok = mine == given\n":                    {exitFailed, "fail", "hook.py:2: ok = mine == given (use hmac.compare_digest)"},
		digest + "ok = hmac.compare_digest(mine, given)\n": {0, "pass", "1 constant-time comparison"},
		digest:            {0, "skip", "was not seen to reach any comparison"},
		"ok = a == given": {0, "skip", "no HMAC and no known SDK's verifier"},
	} {
		folder := t.TempDir()
		if err := os.WriteFile(filepath.Join(folder, "hook.py"), []byte(source), 0o600); err != nil {
			t.Fatal(err)
		}
		scanned := invoke(t.Context(), nil, "scan", folder).expect(t, want.exit)
		if !strings.Contains(scanned.stdout+scanned.stderr, want.detail) || (scanned.stdout == "") != (want.exit == 0) {
			t.Errorf("%q gave %+v", source, scanned)
		}
		path := filepath.Join(folder, "report.json")
		invoke(t.Context(), nil, "--target", "demo", "--contract", "molnpay", "--only", "signature.safe-compare", "--source", folder, "--json", path).
			expect(t, want.exit)
		report, err := os.ReadFile(path)
		check := gjson.GetBytes(report, `runs.0.checks.#(id=="signature.safe-compare")`)
		if err != nil || check.Get("status").Str != want.status || !strings.Contains(check.Get("detail").Str, want.detail) {
			t.Errorf("%q gave %s, %v", source, check, err)
		}
	}
}

func TestScanRefusesWhatItCannotRead(t *testing.T) {
	invoke(t.Context(), nil, "scan").expectRefusal(t, "needs the folder")
	invoke(t.Context(), nil, "scan", filepath.Join(t.TempDir(), "missing")).expectRefusal(t, "cannot scan")
	invoke(t.Context(), nil, "scan", "../../go.mod").expectRefusal(t, "neither a folder nor a file of Go")
}
