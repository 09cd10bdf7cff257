package sim

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/hookassay/hookassay/sim/guard"
)

// SenderOptions sets up a Sender. The zero value is ready for use.
type SenderOptions struct {
	// Start is where the virtual clock begins. Left out, it is the wall clock's time.
	Start time.Time
	// OnAttempt is called after each attempt is recorded, with a copy of the
	// delivery, and never twice at once. It may call any method of the Sender but
	// Advance, Drain, Run and ReplayNow.
	OnAttempt func(*Delivery, Attempt)
	// URLRules applies the provider's own rules to endpoints, at registration
	// and at each send. They are off by default because they refuse localhost.
	URLRules bool
	// Guard is the one that the provider's transport dials through. It resolves
	// hosts for those rules, and an endpoint that it would block is refused.
	Guard *guard.Guard
	// Ledger, if set, records each event for as long as the sender keeps it.
	Ledger *Ledger
	// Capacity is how many deliveries are kept, and how many events. Left out, it
	// is DefaultCapacity.
	Capacity int
	// Rewrite edits each attempt before it is signed, given its virtual time. It
	// may be called for several attempts at once.
	Rewrite func(m *Message, now time.Time)
}

// Sender is a provider with endpoints and a queue of deliveries. Nothing is sent
// but under Run, Advance, Drain or ReplayNow, and signatures use the wall clock
// whatever the virtual one says. Each endpoint gets its attempts one at a time,
// and waits for no other endpoint unless the contract is serial.
//
// Its methods are safe for concurrent use. The deliveries that Emit, EmitTo and
// Replay return are the Sender's own: all but their ID, Event, Endpoint, Created
// and ReplayOf change as attempts are made, and a retry's request may show only
// its method. Delivery, Deliveries and Find return whole copies.
type Sender struct {
	provider *Provider
	options  SenderOptions
	// turn is held by the one caller of Advance or Drain.
	turn chan struct{}
	// reporting is held during OnAttempt, and updating during Update.
	reporting, updating sync.Mutex

	// mutex guards what follows, and is never held during an exchange.
	mutex sync.Mutex
	clock
	endpoints []*Endpoint
	history   history
	// ready holds the lanes that are free and not empty, and serial the one lane
	// of a serial provider.
	ready   queue[*lane]
	serial  *lane
	tickets uint64
	flights map[*flight]struct{}
	// changed is signalled when a flight ends, or a driver's context does.
	changed sync.Cond

	trouble Trouble
	luck    *rand.Rand
	held    []*Delivery
	// holding ends the hold under Run.
	holding *time.Timer
}

// NewSender returns a sender with no endpoints.
func NewSender(p *Provider, o SenderOptions) *Sender {
	if o.Start.IsZero() {
		o.Start = p.options.Now()
	}
	o.Capacity = cmp.Or(max(o.Capacity, 0), DefaultCapacity)
	s := &Sender{
		provider: p, options: o, turn: make(chan struct{}, 1),
		// Round(0) drops the monotonic reading, which a virtual time should not have.
		clock:   clock{now: o.Start.Round(0)},
		history: newHistory(),
		ready:   queue[*lane]{before: (*lane).leavesBefore},
		flights: map[*flight]struct{}{},
		luck:    rand.New(rand.NewPCG(uint64(p.options.Seed), 1)),
	}
	s.changed.L = &s.mutex
	if retries := p.contract.Retries; retries.Serial {
		s.serial = newLane(retries.Grid)
	}
	return s
}

// lock takes the mutex and brings the virtual time up to date.
func (s *Sender) lock() {
	s.mutex.Lock()
	s.tick()
}

// unlock starts whatever has become due, and frees the mutex.
func (s *Sender) unlock() {
	s.dispatch()
	s.mutex.Unlock()
}

// Emit records an event, and makes a delivery for each endpoint that accepts it
// and is owed one, in the order in which the endpoints were added.
func (s *Sender) Emit(e *Event) []*Delivery {
	s.lock()
	defer s.unlock()
	test := s.provider.contract.TestEvent
	isTest := e.Name == test || e.Type == test
	var accepting []*Endpoint
	for _, to := range s.endpoints {
		if (!to.Partner || !isTest) && (to.Accepts == nil || to.Accepts(e)) {
			accepting = append(accepting, to)
		}
	}
	return s.emit(e, accepting)
}

// EmitTo is Emit for these endpoints only, whatever they accept. With none, it
// only records the event.
func (s *Sender) EmitTo(e *Event, to ...*Endpoint) []*Delivery {
	s.lock()
	defer s.unlock()
	return s.emit(e, slices.Clone(to))
}

func (s *Sender) emit(e *Event, recipients []*Endpoint) (made []*Delivery) {
	recipients = slices.DeleteFunc(recipients, func(to *Endpoint) bool {
		return to.removed || to.status != Active && !s.skips(to)
	})
	s.history.addEvent(e)
	if s.options.Ledger != nil {
		s.options.Ledger.Record(e)
	}
	hold := s.chance(s.trouble.Reorder)
	for _, to := range recipients {
		sharesURL := func(other *Endpoint) bool { return !other.Partner && other.URL == to.URL }
		if to.Partner && slices.ContainsFunc(recipients, sharesURL) {
			continue
		}
		d := s.provider.NewDelivery(e, to, s.now)
		s.history.add(d)
		if hold && !s.skips(to) {
			s.hold(d)
		} else {
			s.fileLast(d)
		}
		made = append(made, d)
	}
	if !hold && len(made) > 0 {
		s.release()
	}
	s.trim()
	return made
}
