package sim

import (
	"errors"
	"slices"
	"time"

	"github.com/hookassay/hookassay/sim/contract"
	"github.com/hookassay/hookassay/sim/wire"
)

const (
	// holdFor is how long, in real time, Run waits for an event to overtake held ones.
	holdFor = 500 * time.Millisecond
	// maxHeld is how many held deliveries may put that wait off.
	maxHeld = 1000
)

var errAckLost = errors.New("the receiver's acknowledgement was lost on purpose")

// Trouble holds the chances, from 0 to 1, of what any provider may do to a
// receiver. The provider's seed fixes the draws.
type Trouble struct {
	// Duplicates is the chance that a delivery which succeeded is sent once more.
	Duplicates float64
	// Reorder is the chance that an event's first attempts are held back. They
	// leave, newest first, behind the next event that is not held, or when the
	// clock is advanced, or under Run after half a second.
	Reorder float64
	// LostAcks is the chance that a success counts as a failed attempt. It spares
	// the last of a ladder, and never leads to a strike.
	LostAcks float64
}

// SetTrouble applies to the events and attempts that follow.
func (s *Sender) SetTrouble(t Trouble) {
	s.lock()
	defer s.unlock()
	s.trouble = t
}

// Trouble returns what SetTrouble was last given.
func (s *Sender) Trouble() Trouble {
	s.lock()
	defer s.unlock()
	return s.trouble
}

func (s *Sender) chance(of float64) bool { return of > 0 && s.luck.Float64() < of }

func (s *Sender) hold(d *Delivery) {
	d.held, s.held = true, append(s.held, d)
	switch {
	case s.running == nil:
	case s.holding == nil:
		s.holding = time.AfterFunc(holdFor, func() {
			s.lock()
			defer s.unlock()
			s.release()
		})
	case len(s.held) <= maxHeld:
		s.holding.Reset(holdFor)
	}
}

// release queues the held deliveries, newest first.
func (s *Sender) release() {
	for _, d := range slices.Backward(s.held) {
		if d.held {
			d.held, d.Due = false, s.provider.onGrid(s.now, 1)
			s.fileLast(d)
		}
	}
	s.held = nil
}

// loseAck may throw away a success, if a rung of the ladder is left to follow it.
func (s *Sender) loseAck(d *Delivery, a *Attempt) {
	c := s.provider.contract
	retriable := d.interrupted == nil && len(d.Attempts)-d.extras < len(c.Retries.Waits)
	if retriable && c.Outcome(a.Response().Status) == contract.Succeeded && s.chance(s.trouble.LostAcks) {
		a.Hops[len(a.Hops)-1].Response = wire.Response{Failure: wire.Lost, Err: errAckLost}
		d.ackLost, d.Endpoint.strikes = true, 0
	}
}

// recordDuplicate appends an extra send, whose answer changes nothing.
func (p *Provider) recordDuplicate(d *Delivery, a Attempt) {
	a.Duplicate = true
	p.appendAttempt(d, a)
	d.extras++
}
