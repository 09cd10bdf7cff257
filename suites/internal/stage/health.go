package stage

import (
	"cmp"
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
	// Probe is the ordinary event that failed. It is nil if the receiver serves
	// again, but has forgotten the control.
	Probe *Trial
	// Stage sent the Trial that most likely caused it.
	Stage *Stage
	Trial *Trial
	// Queued means that the receiver died at work that it had put off, so that
	// Stage is only the first whose work was not seen to end, and Trial is nil.
	Queued bool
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
	answered, unanswered      contact
	hungForgeries, hungEvents int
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

func (h *health) note(stage *Stage, trial *Trial, exchange Exchange) {
	if trial.probe || stage.name == "" {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	failure, sent := exchange.Answer.Failure, exchange.sent
	switch {
	case !exchange.Reached():
	case failure == wire.Broken || failure == wire.TimedOut:
		if h.unanswered.stage == nil || sent.Before(h.unanswered.sent) {
			h.unanswered = contact{stage, trial, sent}
		}
	default:
		h.answered = contact{stage, trial, sent}
	}
	if failure == wire.TimedOut && trial.Forged {
		h.hungForgeries++
	} else if failure == wire.TimedOut {
		h.hungEvents++
	}
}

// shortened is the timeout for a request of a kind that the receiver leaves
// hanging, or 0 for the provider's own.
func (h *health) shortened(trial *Trial) time.Duration {
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case trial.Forged && h.hungForgeries > 0:
		return shortForgeryTimeout
	case !trial.probe && h.hungEvents > 1:
		return shortTimeout
	}
	return 0
}

// checkSurvived makes sure that an exchange without an answer was not the receiver's last.
func (s *Stage) checkSurvived(exchange Exchange) {
	if !exchange.Answered() && exchange.Answer.Failure != wire.Cut && !s.faulty {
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
	if !alive {
		s.Must(h.declare(probe))
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.aliveAt, h.unanswered = probed, contact{}
	return probe
}

// declare records an outage, unless there is one already, and returns ErrDown.
func (h *health) declare(probe *Trial) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.outage == nil {
		suspect := cmp.Or(h.unanswered, h.answered)
		h.outage = &Outage{Probe: probe, Stage: suspect.stage, Trial: suspect.trial}
	}
	return ErrDown
}

// probe sends ordinary events until one is accepted, or grace has passed. It
// goes past the gate, which the requests that hang may be holding.
func (s *Stage) probe(grace time.Duration) (*Trial, bool) {
	start := time.Now()
	for tries, wait := 1, time.Duration(0); ; tries, wait = tries+1, min(backOff(wait), probeGrace) {
		s.Must(sleep(s.ctx, wait))
		d := s.Knock(Plan{})
		trial := d.trial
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

// lateDeath is how long after its answer a crash is still laid at a request's door.
const lateDeath = 150 * time.Millisecond

// Outlive ends with ErrDown if the receiver dies soon after the stage's last request.
func (s *Stage) Outlive() {
	if s.sentAnything() {
		s.Must(sleep(s.ctx, lateDeath))
		s.confirmAlive()
	}
}

// Knock sends one event to see how it is answered, and takes no failure amiss:
// neither the receiver's, nor that of --setup.
func (s *Stage) Knock(plan Plan) *Delivery {
	trial := s.foreignTrial("an ordinary event, sent afterwards", s.Event)
	trial.probe = true
	_ = s.setUp(trial)
	d := s.NewDelivery(trial, plan)
	message := s.Draft(d)
	s.conclude(d, message, s.transmit(trial, s.sign(d, message)))
	return d
}

// Outage is nil while the receiver serves.
func (s *Session) Outage() *Outage { return s.health.outage }

// Revive starts the receiver again, or waits for its supervisor to, and reports
// whether it serves. No scenario may be running.
func (s *Session) Revive(ctx context.Context) (revived bool, err error) {
	if s.Process != nil {
		if s.restart(ctx) != nil {
			return false, ctx.Err()
		}
		if err := s.Restore(ctx); err != nil {
			return false, err
		}
	} else if probe := s.health.outage.Probe; probe != nil && probe.Last().Answer.Failure == wire.TimedOut {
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
			s.lost, s.stallReported = nil, false
			s.control = stage.sentinel(nil)
			s.control.Aim = Reference
		}
	})
	if errors.Is(err, ErrDown) || errors.Is(err, errThrottled) {
		return false, nil
	}
	return revived, err
}
