package sim

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/hookassay/hookassay/sim/guard"
	"github.com/hookassay/hookassay/sim/wire"
)

// SenderOptions sets up a Sender. The zero value is ready for use.
type SenderOptions struct {
	// Start is where the virtual clock begins. Left out, it is the wall clock's time.
	Start time.Time
	// OnAttempt is called after each attempt is recorded, with a copy of the
	// delivery. It may call any method of the Sender but Advance and Drain.
	OnAttempt func(*Delivery, Attempt)
	// URLRules applies the provider's own rules to endpoints, at registration
	// and at each send. They are off by default because they refuse localhost.
	URLRules bool
	// Guard resolves hosts for those rules. Left out, it uses the system's resolver.
	Guard *guard.Guard
}

// Sender is a provider with endpoints and a queue of deliveries. Nothing is sent
// until its virtual clock is moved, and signatures use the wall clock whatever
// the virtual one says.
//
// Its methods are safe for concurrent use. The deliveries that Emit and Replay
// return change as the clock moves: while it may be moving, read them through
// Deliveries.
type Sender struct {
	provider *Provider
	options  SenderOptions
	// turn is held by the one caller that is moving the clock.
	turn chan struct{}

	// mutex guards what follows, and is never held during an exchange.
	mutex     sync.Mutex
	now       time.Time
	endpoints []*Endpoint
	history   []*Delivery
	queue     queue
	inFlight  *Delivery
}

// NewSender returns a sender with no endpoints.
func NewSender(p *Provider, o SenderOptions) *Sender {
	if o.Start.IsZero() {
		o.Start = p.options.Now()
	}
	// Round(0) drops the monotonic reading, which a virtual time should not have.
	return &Sender{provider: p, options: o, turn: make(chan struct{}, 1), now: o.Start.Round(0)}
}

// Now returns the virtual time.
func (s *Sender) Now() time.Time {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.now
}

// NextDue returns the virtual time of the next attempt, or false if none is queued.
func (s *Sender) NextDue() (time.Time, bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	d := s.queue.first()
	if d == nil {
		return time.Time{}, false
	}
	return later(s.now, d.Due), true
}

// Deliveries returns copies of the deliveries on record, oldest first.
func (s *Sender) Deliveries() []Delivery {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var copies []Delivery
	for _, d := range s.history {
		if d.State != Dropped {
			copies = append(copies, *d.snapshot())
		}
	}
	return copies
}

func (d *Delivery) snapshot() *Delivery {
	copied := *d
	copied.Attempts = slices.Clone(d.Attempts)
	return &copied
}

// Emit makes a delivery of an event for each endpoint that is owed one, in the
// order in which the endpoints were added.
func (s *Sender) Emit(e *Event) []*Delivery {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	var made []*Delivery
	for _, to := range s.endpoints {
		if s.owes(e, to) {
			d := s.provider.NewDelivery(e, to, s.now)
			s.schedule(d)
			made = append(made, d)
		}
	}
	s.history = append(s.history, made...)
	return made
}

func (s *Sender) owes(e *Event, to *Endpoint) bool {
	if to.status != Active && !s.skips(to) {
		return false
	}
	if !to.Partner {
		return true
	}
	sharesURL := func(other *Endpoint) bool { return !other.Partner && other.URL == to.URL }
	test := s.provider.contract.TestEvent
	return e.Name != test && e.Type != test && !slices.ContainsFunc(s.endpoints, sharesURL)
}

// schedule queues a pending delivery, unless its endpoint skips it.
func (s *Sender) schedule(d *Delivery) {
	if s.skips(d.Endpoint) {
		d.settle(Skipped)
		return
	}
	s.queue.put(d)
}

// Replay queues a manual replay of the delivery with this id, as Provider.Replay
// describes.
func (s *Sender) Replay(deliveryID string) (*Delivery, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	at := slices.IndexFunc(s.history, func(d *Delivery) bool { return d.ID == deliveryID && d.State != Dropped })
	if at < 0 {
		return nil, fmt.Errorf("no delivery has the id %q", deliveryID)
	}
	d := s.history[at]
	if d == s.inFlight {
		return nil, errors.New("the delivery is being attempted now, so it cannot be replayed")
	}
	replay, err := s.provider.Replay(d, s.now)
	if err != nil {
		return nil, err
	}
	if replay != d {
		s.history = append(s.history, replay)
	}
	s.schedule(replay)
	return replay, nil
}

// Advance moves the virtual clock on, and makes each attempt that falls due on
// the way, in order. Advance(ctx, 0) sends what is due now.
func (s *Sender) Advance(ctx context.Context, by time.Duration) error {
	if by < 0 {
		return fmt.Errorf("the clock only moves forwards, not by %s", by)
	}
	return s.inTurn(ctx, func() error {
		until := s.Now().Add(by)
		return s.run(ctx, &until)
	})
}

// Drain moves the virtual clock on until no delivery is pending.
func (s *Sender) Drain(ctx context.Context) error {
	return s.inTurn(ctx, func() error { return s.run(ctx, nil) })
}

func (s *Sender) inTurn(ctx context.Context, move func() error) error {
	select {
	case s.turn <- struct{}{}:
		defer func() { <-s.turn }()
		return move()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// run makes the attempts that are due by until, or all of them if it is nil.
// They are made one at a time, but overlap in virtual time: a slow answer
// delays only its own delivery.
func (s *Sender) run(ctx context.Context, until *time.Time) error {
	var lastEnd time.Time
	for ctx.Err() == nil {
		d, message, at := s.begin(until, lastEnd)
		if d == nil {
			return nil
		}
		attempt := s.attempt(ctx, message, at)
		if ctx.Err() != nil && attempt.Response().Status == 0 {
			s.putBack(d) // the caller gave up, which is no failure of the receiver's
			break
		}
		lastEnd = later(lastEnd, attempt.end())
		if recorded := s.finish(d, attempt); recorded != nil && s.options.OnAttempt != nil {
			s.options.OnAttempt(recorded, recorded.Attempts[len(recorded.Attempts)-1])
		}
	}
	return ctx.Err()
}

// begin moves the clock to the next attempt and drafts it. If none is due, it
// moves the clock to the end of the run, and returns no delivery.
func (s *Sender) begin(until *time.Time, lastEnd time.Time) (*Delivery, *Message, time.Time) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	d := s.queue.first()
	switch {
	case until != nil && (d == nil || d.Due.After(*until)):
		s.now = *until
		return nil, nil, s.now
	case d == nil:
		s.now = later(s.now, lastEnd)
		return nil, nil, s.now
	}
	s.queue.remove(d)
	s.inFlight, s.now = d, later(s.now, d.Due)
	d.Endpoint.retireSecret(s.now)
	return d, s.provider.Draft(d, s.provider.options.Now()), s.now
}

func (s *Sender) attempt(ctx context.Context, m *Message, at time.Time) Attempt {
	request := s.provider.Request(m)
	if s.options.URLRules {
		if err := s.checkURL(ctx, m.URL); err != nil {
			response := wire.Response{Failure: wire.Unreachable, Err: err}
			if breaksURLRule(err) {
				response.Failure = wire.Blocked
			}
			return Attempt{At: at, Hops: []Hop{{request, response}}}
		}
	}
	wallClock, timeout := s.provider.options.Now, s.provider.contract.Timeout
	began := wallClock()
	a := Attempt{At: at, Timestamp: m.Timestamp, Hops: s.provider.Exchange(ctx, request)}
	a.Took = min(max(wallClock().Sub(began), 0), timeout)
	if a.Response().Failure == wire.TimedOut {
		a.Took = timeout
	}
	return a
}

func breaksURLRule(err error) bool {
	_, ok := errors.AsType[*URLRuleError](err)
	return ok
}

func (s *Sender) putBack(d *Delivery) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.inFlight = nil
	s.schedule(d)
}

// finish records an attempt and returns a copy of its delivery, or nil if the
// provider drops the delivery without a trace.
func (s *Sender) finish(d *Delivery, a Attempt) *Delivery {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.inFlight = nil
	if rules := s.provider.contract.URLRules; rules != nil && rules.DropSilently && breaksURLRule(a.Response().Err) {
		d.settle(Dropped)
		return nil
	}
	s.provider.Record(d, a)
	s.countStrike(d, d.Attempts[len(d.Attempts)-1])
	if d.State == Pending {
		s.schedule(d)
	}
	return d.snapshot()
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
