package reports

import "cmp"

// Conclude sets the verdict from Error and the checks.
func (r *Run) Conclude() {
	switch {
	case r.Error != "":
		r.Verdict = VerdictError
	case r.count(Fail) > 0:
		r.Verdict = VerdictFail
	case r.count(Skip) > 0, r.countKnown() > 0:
		r.Verdict = VerdictPartial
	default:
		r.Verdict = VerdictPass
	}
}

// ExitCode is 2 if there is no run or one has no verdict, else 1 if one failed, else 0.
func (r Report) ExitCode() int {
	code := 0
	for _, run := range r.shownRuns() {
		if !run.judged() {
			return 2
		}
		if run.Verdict == VerdictFail {
			code = 1
		}
	}
	return code
}

// shownRuns is never empty, so that a report of nothing cannot look like a success.
func (r Report) shownRuns() []Run {
	if len(r.Runs) == 0 {
		return []Run{{Verdict: VerdictError, Error: "nothing was run"}}
	}
	return r.Runs
}

func (r *Run) judged() bool {
	return r.Verdict == VerdictPass || r.Verdict == VerdictPartial || r.Verdict == VerdictFail
}

func (r *Run) whyNoVerdict() string { return cmp.Or(r.Error, "the run ended without a verdict") }

func (r *Run) count(status Status) int { return len(r.having(status)) }

func (r *Run) countKnown() (n int) {
	for _, check := range r.Checks {
		if check.Known {
			n++
		}
	}
	return n
}

func (r *Run) having(status Status) []Check {
	var checks []Check
	for _, check := range r.Checks {
		if check.Status == status {
			checks = append(checks, check)
		}
	}
	return checks
}
