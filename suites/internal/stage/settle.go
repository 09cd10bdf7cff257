package stage

import (
	"context"
	"errors"
	"slices"
	"time"
)

// sentinel sends an ordinary event and waits for its effect, twice if need be.
// Once that shows, the receiver has reached whatever was sent before.
func (s *Stage) sentinel() (trial *Trial, arrived bool) {
	for range 2 {
		trial = s.newTrial("an ordinary event, sent afterwards", s.Event)
		s.Deliver(s.NewDelivery(trial, Plan{}))
		if s.peek(trial.Acknowledged) && s.awaitWork(trial, s.lag.deadline) {
			return trial, true
		}
	}
	s.confirmAlive()
	return trial, false
}

// CatchUp waits until the receiver has worked on all that the trial has sent,
// and returns what it then shows. Without an observer it cannot wait.
func (s *Stage) CatchUp(trial *Trial) Reading {
	var before, after Reading
	if s.Observer == nil || s.peek(func() bool { before = trial.Reading; return s.stalled }) {
		return before
	}
	s.sentinel()
	// With several workers, the sentinel may have overtaken.
	until := time.Now().Add(2 * s.lag.longestSeen())
	s.await(trial, func() bool { after = trial.Reading; return after != before }, func() time.Time { return until })
	return after
}

// Look reads a trial now.
func (s *Stage) Look(trial *Trial) (reading Reading) {
	s.read(trial)
	s.mu.Lock()
	defer s.mu.Unlock()
	return trial.Reading
}

// Stall is the sign that the receiver acknowledges ordinary events and no longer acts on them.
type Stall struct {
	// Sentinel is the event that had no effect.
	Sentinel *Trial
	// After holds the stages that may have caused it.
	After []*Stage
}

// Settle waits until the receiver has finished the work of the stages, and
// takes their final readings. No scenario may be running.
func (s *Session) Settle(ctx context.Context, stages ...*Stage) (stall *Stall, err error) {
	trials := watched(stages)
	if s.Observer == nil || s.stalled {
		return nil, nil
	}
	err = s.NewStage(ctx, "", false).Play(func(waiter *Stage) {
		if len(trials) == 0 {
			markSettled(stages)
			return
		}
		sentinel, arrived := waiter.sentinel()
		if !arrived {
			stall = waiter.traceStall(sentinel, stages)
			return
		}
		sentinel.Aim = Reference
		waiter.holdStill(append(trials, sentinel))
		if state := sentinel.Reading.State; state != s.blank.State && state != s.control.Reading.State {
			s.statesVary = true
		}
		markSettled(stages)
	})
	s.open = nil
	if errors.Is(err, errThrottled) {
		// No sentinel got through, so the stages stay unsettled.
		return nil, nil
	}
	return stall, err
}

func markSettled(stages []*Stage) {
	for _, stage := range stages {
		stage.settled = true
	}
}

// traceStall finds the first stage after which an ordinary event had no effect.
func (s *Stage) traceStall(sentinel *Trial, stages []*Stage) *Stall {
	s.stalled = true
	s.read(watched(stages)...)
	for i, stage := range stages {
		if stage.witness == nil {
			continue
		}
		if s.read(stage.witness); !s.worked(stage.witness) {
			return &Stall{Sentinel: stage.witness, After: stages[i : i+1]}
		}
		stage.settled = true
	}
	suspects := slices.DeleteFunc(slices.Clone(stages), func(stage *Stage) bool { return len(watched([]*Stage{stage})) == 0 })
	if last := stages[len(stages)-1]; last.witness != nil {
		suspects = []*Stage{last}
	}
	return &Stall{Sentinel: sentinel, After: suspects}
}

// watched returns the trials of the stages that are read, and their references.
func watched(stages []*Stage) []*Trial {
	var trials []*Trial
	seen := map[*Trial]bool{nil: true}
	add := func(more ...*Trial) {
		for _, trial := range more {
			if !seen[trial] && trial.Aim != AnswerOnly {
				seen[trial] = true
				trials = append(trials, trial)
			}
		}
	}
	for _, stage := range stages {
		for _, trial := range stage.trials {
			add(trial)
			add(trial.references()...)
			if lifecycle := stage.lifecycle; lifecycle != nil && slices.Contains(trial.Like, lifecycle.TrueOrder) {
				add(lifecycle.Alone...)
			}
		}
	}
	return trials
}

func (t *Trial) references() []*Trial {
	if t.Ceiling == nil {
		return t.Like
	}
	return append(slices.Clone(t.Like), t.Ceiling)
}

// holdStill reads the trials until each has held still, and has either met its
// aim or had all the time that it may take.
func (s *Stage) holdStill(trials []*Trial) {
	start := time.Now()
	for due := trials; len(due) > 0; {
		s.read(due...)
		var wake time.Time
		due, wake = s.nextReads(trials, start)
		s.Must(sleep(s.ctx, time.Until(wake)))
	}
}

// nextReads returns the trials to read next, and when.
func (s *Stage) nextReads(trials []*Trial, start time.Time) (due []*Trial, wake time.Time) {
	stillness := s.lag.stillness()
	var moving []*Trial
	for _, trial := range trials {
		stillAt := later(trial.watch.steadySince, start).Add(stillness)
		switch {
		case trial.watch.changes > mostChanges:
		case s.mayYetMeetAim(trial):
			due = append(due, trial)
		case trial.watch.readAt.Before(stillAt):
			moving, wake = append(moving, trial), later(wake, stillAt)
		}
	}
	if len(due) == 0 {
		return moving, wake
	}
	for _, trial := range due {
		for _, reference := range trial.references() {
			if !slices.Contains(due, reference) {
				due = append(due, reference)
			}
		}
	}
	return due, time.Now().Add(4 * pollAfter(time.Since(start)))
}

// mayYetMeetAim reports whether a trial is off its aim in a way that time could mend.
func (s *Stage) mayYetMeetAim(trial *Trial) bool {
	got, want := trial.Reading, trial.Expected()
	counted := trial.Aim == SameEffects || trial.Aim == NoMoreEffects
	switch {
	case trial.Aim == SameEffects && got.Effects < want.Effects, trial.Aim == SameState && got.State != want.State:
		return trial.Acknowledged() && trial.watch.readAt.Before(s.lag.deadline(trial.watch.sentAt))
	case counted && got.Effects > want.Effects:
		// It is the reference that may be behind.
		return slices.ContainsFunc(trial.references(), func(reference *Trial) bool {
			return reference.watch.readAt.Sub(reference.watch.sentAt) < s.lag.patience()/2
		})
	}
	return false
}
