package stage

import (
	"slices"
	"time"
)

// Witness follows a scenario that ran alone with an ordinary event. It also
// reads the scenario's trials, so that a later crash does not take them with it.
func (s *Stage) Witness() {
	if !s.sentAnything() {
		s.complete, s.settled = true, true
		return
	}
	witness := s.confirmAlive()
	s.complete = true
	if s.Observer == nil || s.lost != nil || witness == nil || !witness.Acknowledged() {
		return
	}
	s.witness = witness
	// Waiting out a short lag is cheap, and ties a crash in a worker to this scenario.
	until := time.Now()
	if lag := s.lag.longestSeen(); lag < quickAnswer {
		until = until.Add(2 * lag)
	}
	if s.await(witness, func() bool { return s.worked(witness) }, func() time.Time { return until }) {
		s.settleOnWitness()
	}
}

// settleOnWitness trusts the readings of a stage whose witness has worked,
// unless some of its own work is still to come.
func (s *Stage) settleOnWitness() {
	trials := watched([]*Stage{s})
	s.read(trials...)
	s.settled = !slices.ContainsFunc(trials, (*Trial).short)
}

func (s *Stage) sentAnything() bool {
	return s.sent.Load()
}

// followWitnesses watches the witnesses take effect in turn, so that it is known
// how far a queue had got if the receiver dies.
func (s *Stage) followWitnesses(stages []*Stage) {
	for _, stage := range stages {
		witness := stage.witness
		if witness == nil || s.worked(witness) {
			continue
		}
		if !s.await(witness, func() bool { return s.worked(witness) }, func() time.Time { return s.lag.deadline(witness.watch.sentAt) }) {
			return
		}
	}
}

// firstUnwitnessed is the first stage whose witness was not seen to take effect.
func (s *Session) firstUnwitnessed(stages []*Stage) int {
	return slices.IndexFunc(stages, func(stage *Stage) bool { return stage.witness != nil && !s.worked(stage.witness) })
}

// blameQueuedWork corrects an outage that came after the last request was answered.
func (s *Session) blameQueuedWork(stages []*Stage) {
	if at := s.firstUnwitnessed(stages); at >= 0 {
		outage := s.health.outage
		outage.Stage, outage.Trial, outage.Queued = stages[at], nil, true
		for _, later := range stages[at:] {
			later.complete = false
		}
	}
}

// Stall is the sign that the receiver acknowledges ordinary events and no longer acts on them.
type Stall struct {
	// Sentinel is an event that had no effect.
	Sentinel *Trial
	// After is the stage that most likely caused it.
	After *Stage
}

func (s *Stage) traceStall(stages []*Stage) *Stall {
	stages = slices.DeleteFunc(slices.Clone(stages), func(stage *Stage) bool { return !stage.sentAnything() })
	s.read(s.untouched()...)
	if stages[0].witness == nil {
		return &Stall{Sentinel: s.lost, After: s.lastBeforeStall(stages)}
	}
	at := s.firstUnwitnessed(stages)
	if at < 0 {
		at = len(stages) - 1
	}
	for _, earlier := range stages[:at] {
		earlier.settleOnWitness()
	}
	return &Stall{Sentinel: s.lost, After: stages[at]}
}

// lastBeforeStall picks, of stages that ran together, the last to send before
// the first ordinary event that had no effect.
func (s *Stage) lastBeforeStall(stages []*Stage) *Stage {
	stalledAt := time.Now()
	for _, trial := range s.open {
		ordinary := trial.sentinel || slices.Contains(trial.Like, s.control)
		if ordinary && trial.Acknowledged() && !trial.Touched() && trial.Last().sent.Before(stalledAt) {
			stalledAt = trial.Last().sent
		}
	}
	suspect, latest := stages[0], time.Time{}
	for _, stage := range stages {
		for _, trial := range stage.trials {
			for _, exchange := range trial.Exchanges {
				if exchange.sent.After(latest) && exchange.sent.Before(stalledAt) {
					suspect, latest = stage, exchange.sent
				}
			}
		}
	}
	return suspect
}
