package stage

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/hookassay/hookassay/sim/wire"
)

// ErrDown ends every scenario once the receiver has stopped serving.
var ErrDown = errors.New("the receiver stopped serving")

const (
	// probeGrace is how long an ordinary event may go on failing before the
	// receiver counts as down; busyGrace applies while it asks for time.
	probeGrace = 200 * time.Millisecond
	busyGrace  = 5 * time.Second
	// revivalGrace is how long a supervisor gets to start the receiver again.
	revivalGrace = 2 * time.Second
)

// Outage is the receiver's end, and what led up to it.
type Outage struct {
	// Probe is the ordinary event that failed.
	Probe *Trial
	// Stage sent the Trial that most likely caused it.
	Stage *Stage
	Trial *Trial
}

// contact is one request, as a suspect.
type contact struct {
	stage *Stage
	trial *Trial
	sent  time.Time
}

// health tracks whether the receiver still serves, and whom to blame if not.
type health struct {
	// probing lets one probe answer for all who ask at once.
	probing sync.Mutex

	mu      sync.Mutex
	outage  *Outage
	aliveAt time.Time
	// answered is the latest request that was answered. Unanswered is the
	// earliest that was not, since the receiver was last seen alive.
	answered, unanswered contact
	// hungForgery and hungStages tell where a full timeout has already been spent.
	hungForgery bool
	hungStages  map[*Stage]bool
}

func (h *health) err() error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.outage != nil {
		return ErrDown
	}
	return nil
}

// reached reports whether any request has got as far as the receiver.
func (h *health) reached() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.answered.stage != nil || h.unanswered.stage != nil
}

func (h *health) note(stage *Stage, trial *Trial, exchange Exchange, sent time.Time) {
	if trial.probe || stage.name == "" {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	failure := exchange.Answer.Failure
	switch {
	case failure == wire.Unreachable:
	case failure == wire.Broken || failure == wire.TimedOut:
		if h.unanswered.stage == nil || sent.Before(h.unanswered.sent) {
			h.unanswered = contact{stage, trial, sent}
		}
	default:
		h.answered = contact{stage, trial, sent}
	}
	if failure == wire.TimedOut {
		h.hungForgery = h.hungForgery || trial.Forged
		if h.hungStages == nil {
			h.hungStages = map[*Stage]bool{}
		}
		h.hungStages[stage] = true
	}
}

// hangsOn reports whether the receiver has left requests like this one hanging.
func (h *health) hangsOn(stage *Stage, trial *Trial) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return !trial.probe && (h.hungStages[stage] || h.hungForgery && trial.Forged)
}

// checkSurvived makes sure that an exchange without an answer was not the receiver's last.
func (s *Stage) checkSurvived(exchange Exchange) {
	if !exchange.Answered() && exchange.Answer.Failure != wire.Cut {
		s.confirmAlive()
	}
}

// confirmAlive ends the scenario with ErrDown unless an ordinary event is still
// accepted. It returns that event, or nil if another scenario has just sent one.
func (s *Stage) confirmAlive() *Trial {
	asked := time.Now()
	h := &s.health
	h.probing.Lock()
	defer h.probing.Unlock()
	s.Must(h.err())
	if s.control == nil || h.aliveAt.After(asked) {
		return nil
	}
	probed := time.Now()
	probe, alive := s.probe(probeGrace)
	h.mu.Lock()
	defer h.mu.Unlock()
	if alive {
		h.aliveAt, h.unanswered = probed, contact{}
		return probe
	}
	suspect := h.unanswered
	if suspect.stage == nil {
		suspect = h.answered
	}
	h.outage = &Outage{Probe: probe, Stage: suspect.stage, Trial: suspect.trial}
	panic(ended{ErrDown})
}

// probe sends ordinary events until one is accepted, or grace has passed. It
// goes past the gate, which the requests that hang may be holding.
func (s *Stage) probe(grace time.Duration) (*Trial, bool) {
	start := time.Now()
	for tries, wait := 1, time.Duration(0); ; tries, wait = tries+1, min(backOff(wait), probeGrace) {
		s.Must(sleep(s.ctx, wait))
		trial := s.newTrial("an ordinary event, sent afterwards", s.Event)
		trial.probe = true
		d := s.NewDelivery(trial, Plan{})
		message := s.Draft(d)
		s.conclude(d, message, s.transmit(trial, s.sign(d, message)))
		if d.last.Accepted() || d.last.Throttled() {
			return trial, true
		}
		if d.last.Busy() {
			grace = busyGrace
		}
		if d.last.Answer.Failure == wire.TimedOut || tries > 2 && time.Since(start) > grace {
			return trial, false
		}
	}
}

// Witness follows a scenario that ran alone with an ordinary event. It also
// reads the scenario's trials, so that a later crash does not take them with it.
func (s *Stage) Witness() {
	if !s.sentAnything() {
		s.complete, s.settled = true, true
		return
	}
	witness := s.confirmAlive()
	s.complete = true
	if s.Observer == nil || s.stalled || witness == nil || !witness.Acknowledged() {
		return
	}
	s.witness = witness
	if s.read(witness); s.worked(witness) {
		trials := watched([]*Stage{s})
		s.read(trials...)
		s.settled = true
		for _, trial := range trials {
			s.settled = s.settled && !s.mayYetMeetAim(trial)
		}
	}
}

func (s *Stage) sentAnything() bool {
	return s.health.answered.stage == s || s.health.unanswered.stage == s || len(watched([]*Stage{s})) > 0
}

// Outage is nil while the receiver serves.
func (s *Session) Outage() *Outage { return s.health.outage }

// Revive waits for a receiver that is down to be started again, and reports
// whether it was. No scenario may be running.
func (s *Session) Revive(ctx context.Context) (revived bool, err error) {
	outage := s.health.outage
	if outage.Probe.Last().Answer.Failure == wire.TimedOut {
		return false, nil
	}
	err = s.NewStage(ctx, "", false).Play(func(stage *Stage) {
		if _, revived = stage.probe(revivalGrace); !revived {
			return
		}
		s.health.outage, s.health.unanswered, s.open = nil, contact{}, nil
		// What it held in memory is gone, the references among it.
		s.lifecycle = nil
		if s.Observer != nil {
			control, arrived := stage.sentinel()
			control.Aim, s.stalled = Reference, !arrived
			s.control = control
		}
	})
	if errors.Is(err, ErrDown) || errors.Is(err, errThrottled) {
		return false, nil
	}
	return revived, err
}
