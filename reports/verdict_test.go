package reports

import "testing"

func TestVerdictsAndExitCodes(t *testing.T) {
	for _, c := range []struct {
		run     Run
		verdict Verdict
		code    int
	}{
		{Run{Checks: []Check{{Status: Pass}, {Status: Warn}, {Status: NotApplicable}}}, VerdictPass, 0},
		{Run{Checks: []Check{{Status: Pass}, {Status: Skip}}}, VerdictPartial, 0},
		{Run{Checks: []Check{{Status: Skip}, {Status: Fail}}}, VerdictFail, 1},
		{Run{Checks: []Check{{Status: Fail}}, Error: "interrupted"}, VerdictError, 2},
	} {
		c.run.Conclude()
		code := Report{Runs: []Run{c.run, {Verdict: VerdictPass}}}.ExitCode()
		if c.run.Verdict != c.verdict || code != c.code {
			t.Errorf("got %s and %d, want %s and %d", c.run.Verdict, code, c.verdict, c.code)
		}
	}
	for _, runs := range [][]Run{nil, {{}}, {{Verdict: VerdictFail}, {Verdict: VerdictError}}} {
		if code := (Report{Runs: runs}).ExitCode(); code != 2 {
			t.Errorf("%+v: got %d, want 2", runs, code)
		}
	}
}
