package runner

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hookassay/hookassay/reports"
	"github.com/hookassay/hookassay/suites/internal/checks"
	"github.com/hookassay/hookassay/suites/internal/stage"
)

// recoverFromOutage finds the check that stopped the receiver, and saves the
// results of the others.
func (r *runner) recoverFromOutage(entries []*entry) error {
	outage := r.session.Outage()
	at := slices.IndexFunc(entries, func(e *entry) bool { return e.stage == outage.Stage })
	suspect := entries[max(0, at)]
	revived, err := r.session.Revive(r.ctx)
	if err != nil {
		return err
	}
	if revived {
		return r.isolate(entries, suspect, outage)
	}
	r.blame(suspect, outage)
	for _, e := range entries {
		if !e.done && e.err == nil && e.stage.Complete() {
			r.judge(e)
		}
	}
	r.skipRest(stayedDown(suspect))
	return nil
}

// recoverFromStall restarts a receiver that has stopped acting on events, and
// plays again the entries that could not be judged.
func (r *runner) recoverFromStall(entries []*entry, turn checks.Turn, stall *stage.Stall) error {
	var again []*entry
	for _, e := range entries {
		if e.stage != stall.After && e.stage.History().Sight == stage.Blinded {
			again = append(again, e)
		} else {
			r.judgeAll([]*entry{e}, stall)
		}
	}
	revived, err := r.session.Revive(r.ctx)
	if err != nil {
		return err
	}
	if !revived {
		r.skipRest("the receiver stopped acting on events, and did not start again")
		return nil
	}
	return r.phase(again, turn)
}

// isolate plays each entry again by itself, so that an outage has one cause.
// The first suspect is blamed only if no entry brings one about again.
func (r *runner) isolate(entries []*entry, suspect *entry, first *stage.Outage) error {
	others := slices.DeleteFunc(slices.Clone(entries), func(e *entry) bool { return e == suspect })
	explained := false
	for _, e := range append(others, suspect) {
		stall, err := r.perform([]*entry{e}, checks.Alone)
		if err == nil {
			err = e.stage.Play((*stage.Stage).Outlive)
		}
		switch {
		case errors.Is(err, stage.ErrDown):
			explained, r.session.Outage().Queued = true, false
			r.blame(e, r.session.Outage())
			revived, err := r.session.Revive(r.ctx)
			if err != nil {
				return err
			}
			if !revived {
				r.skipRest(stayedDown(e))
				return nil
			}
		case err != nil:
			return err
		case e == suspect && !explained:
			r.blame(e, first)
		default:
			r.judgeAll([]*entry{e}, stall)
		}
	}
	return nil
}

// blame fails a check whatever its level: a receiver that dies loses events.
func (r *runner) blame(e *entry, outage *stage.Outage) {
	finding, cause := checks.Finding{Status: reports.Fail}, "this check"
	if outage.Trial != nil && outage.Stage.Name() == e.ID {
		cause, finding.Offenders = outage.Trial.Label, []*stage.Trial{outage.Trial}
	} else if outage.Queued {
		cause = "this check, or one sent just after it (--only tells which)"
	}
	if outage.Probe == nil {
		finding.Detail = fmt.Sprintf("the receiver forgot an earlier event after %s, as if it had crashed and restarted", cause)
		finding.Offenders = append(finding.Offenders, e.stage.History().Trials...)
	} else {
		finding.Detail = fmt.Sprintf("the receiver stopped serving after %s: the next ordinary event got %s", cause, outage.Probe.Last().Got())
		finding.Offenders = append(finding.Offenders, outage.Probe)
	}
	e.blamed = true
	r.conclude(e, finding)
}

func stayedDown(cause *entry) string { return "the receiver stopped serving: see " + cause.ID }
