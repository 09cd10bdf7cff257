package stage

import (
	"errors"
	"net/http"
	"time"
)

// SendControl sends the ordinary event that all others are compared with, and waits
// for its effect. It also learns the receiver's pace and lag.
func (s *Stage) SendControl() {
	// A closed port explains a failing observer too, so it is told first.
	observerErr := catch(s.learnBlank)
	trial := s.Offer(Case{Label: "an ordinary event", AnswerOnly: true})
	last := trial.Last()
	took := time.Since(last.sent)
	if !s.health.reached() {
		s.Must(last.Unreached())
	}
	s.Must(observerErr)
	trial.Aim, s.settled = Reference, true
	if s.Observer != nil && last.Answered() {
		s.watchControl(trial)
	}
	if !last.Accepted() || s.Observer != nil && !trial.Touched() {
		return
	}
	s.control = trial
	// Each check is meant for the handler, not for the redirect before it.
	if final := last.Hops[len(last.Hops)-1].Request; final.Method == http.MethodPost {
		s.Target.URL = final.URL
	}
	s.learnPace(took)
}

var errNotByResource = errors.New("the observer (--observe) reports work on a resource that had no event, " +
	"so it does not look up the {resource} that it is given")

func (s *Stage) readUnused() Reading { return s.ask(s.newTrial("no event", s.Event).Resource.ID) }

// learnBlank reads a resource that has had no event.
func (s *Stage) learnBlank() {
	if s.Observer == nil {
		return
	}
	s.blank = s.readUnused()
	if s.blank.Effects > 0 && s.Setup == nil {
		s.Must(errNotByResource)
	}
	s.setupEffects, s.blank.Effects = s.blank.Effects, 0
}

func (s *Stage) watchControl(trial *Trial) {
	if trial.Last().Accepted() {
		s.awaitWork(trial, func(sent time.Time) time.Time { return sent.Add(s.Setting.Settle) })
		if trial.Touched() && !s.stateOnly.Load() {
			// The state may be written at once, and the effects later.
			s.counts = true
			s.counts = trial.Reading.Effects > 0 || s.awaitWork(trial, func(sent time.Time) time.Time { return sent.Add(s.Setting.Settle) })
		}
	}
	if trial.Touched() && s.readUnused() != s.blank {
		s.Must(errNotByResource)
	}
}

// Linger reads the trials of a run whose control failed, where no sentinel can be had.
func (s *Stage) Linger() {
	s.settled = true
	for _, trial := range s.trials {
		trial.Like = nil
		if s.Observer != nil && trial.Acknowledged() {
			until := time.Now().Add(min(s.Setting.Settle, leastPatience))
			s.await(trial, trial.Touched, func() time.Time { return until })
		}
	}
}
