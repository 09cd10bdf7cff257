package sim

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hookassay/hookassay/sim/contract"
)

// Endpoint is where a provider sends events. One that a Sender has returned is
// the Sender's to change.
type Endpoint struct {
	URL string
	// Secrets holds the newest first, and a second one during a rotation.
	Secrets []string
	// Partner marks the endpoint that gets the fan-out copy.
	Partner bool

	status Status
	// strikes counts the deliveries in a row that were exhausted.
	strikes int
	// overlapUntil is when the older secret stops signing, and zero for never.
	overlapUntil time.Time
}

// Status says whether an endpoint is sent new events.
type Status string

// The statuses of an endpoint.
const (
	Active Status = "active"
	// Paused is the choice of the endpoint's owner.
	Paused Status = "paused"
	// Disabled is the provider's choice.
	Disabled Status = "disabled"
)

// AddEndpoint registers an active endpoint, and mints it a secret if it has none.
func (s *Sender) AddEndpoint(e Endpoint) (*Endpoint, error) {
	c := s.provider.contract
	if e.Partner && c.FanOut == nil {
		return nil, fmt.Errorf("%s sends no copy to a partner", c.Title)
	}
	if err := s.checkURL(context.Background(), e.URL); err != nil {
		return nil, err
	}
	added := &Endpoint{URL: e.URL, Secrets: slices.Clone(e.Secrets), Partner: e.Partner, status: Active}
	if len(added.Secrets) == 0 {
		added.Secrets = []string{s.provider.NewSecret()}
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if e.Partner && slices.ContainsFunc(s.endpoints, func(other *Endpoint) bool { return other.Partner }) {
		return nil, errors.New("there is already a partner's endpoint, and only one is allowed")
	}
	s.endpoints = append(s.endpoints, added)
	return added, nil
}

func (s *Sender) checkURL(ctx context.Context, rawURL string) error {
	var rules *contract.URLRules
	if s.options.URLRules {
		rules = s.provider.contract.URLRules
	}
	ctx, cancel := context.WithTimeout(ctx, s.provider.contract.Timeout)
	defer cancel()
	return CheckURL(ctx, rules, s.options.Guard, rawURL)
}

// Status returns an endpoint's status.
func (s *Sender) Status(e *Endpoint) Status {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return e.status
}

// Pause stops new events going to an endpoint.
func (s *Sender) Pause(e *Endpoint) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.deactivate(e, Paused)
}

// Resume makes a paused or disabled endpoint active, and clears the strikes of
// a disabled one. It replays nothing.
func (s *Sender) Resume(e *Endpoint) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if e.status == Disabled || s.struckOut(e) {
		e.strikes = 0
	}
	e.status = Active
}

func (s *Sender) deactivate(e *Endpoint, status Status) {
	e.status = status
	if s.skips(e) {
		for _, d := range s.queue.removeAllTo(e) {
			d.settle(Skipped)
		}
	}
}

// skips reports whether deliveries to an endpoint become records, and are not sent.
func (s *Sender) skips(e *Endpoint) bool {
	return e.status != Active && s.provider.contract.Disabling.RecordSkipped
}

// countStrike applies the auto-disable rules to a delivery's latest attempt.
func (s *Sender) countStrike(d *Delivery, a Attempt) {
	e := d.Endpoint
	switch d.State {
	case Succeeded:
		e.strikes = 0
	case Exhausted:
		e.strikes++
	}
	if a.Outcome == contract.Disables || s.struckOut(e) {
		s.deactivate(e, Disabled)
	}
}

func (s *Sender) struckOut(e *Endpoint) bool {
	limit := s.provider.contract.Disabling.ExhaustedInARow
	return limit > 0 && e.strikes >= limit
}

// Rotate mints a new secret for an endpoint. The one before it goes on signing
// for the overlap, in virtual time, and any older one stops at once.
func (s *Sender) Rotate(e *Endpoint, overlap time.Duration) (secret string, err error) {
	c := s.provider.contract
	switch rotation := c.Signing.Rotation; {
	case overlap < 0:
		return "", fmt.Errorf("the overlap of two secrets cannot be negative, as %s is", overlap)
	case rotation == nil && overlap > 0:
		return "", fmt.Errorf("%s never signs with two secrets, so the overlap must be 0", c.Title)
	case rotation != nil && rotation.MaxOverlap > 0 && overlap > rotation.MaxOverlap:
		return "", fmt.Errorf("%s lets two secrets overlap for %s at most", c.Title, rotation.MaxOverlap)
	}
	secret = s.provider.NewSecret()
	s.mutex.Lock()
	defer s.mutex.Unlock()
	e.Secrets, e.overlapUntil = []string{secret, e.Secrets[0]}, s.now.Add(overlap)
	e.retireSecret(s.now)
	return secret, nil
}

// retireSecret drops the older secret once its overlap is over.
func (e *Endpoint) retireSecret(now time.Time) {
	if !e.overlapUntil.IsZero() && !now.Before(e.overlapUntil) {
		e.Secrets, e.overlapUntil = e.Secrets[:1], time.Time{}
	}
}
