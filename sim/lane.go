package sim

import (
	"cmp"
	"time"

	"github.com/hookassay/hookassay/sim/contract"
)

// lane is a line of pending deliveries that are attempted one at a time, in
// order of due time. Each endpoint has its own, unless the provider is serial.
type lane struct {
	place
	waiting queue[*Delivery]
	// busy is set during an attempt.
	busy bool

	grid *contract.Grid
	// poll is when the latest attempt began, and taken how many began then.
	poll  time.Time
	taken int
}

func newLane(grid *contract.Grid) *lane {
	return &lane{grid: grid, waiting: queue[*Delivery]{before: func(a, b *Delivery) bool {
		return cmp.Or(a.Due.Compare(b.Due), cmp.Compare(a.ticket, b.ticket)) < 0
	}}}
}

// next returns when the first delivery leaves: when it is due, or at the first
// poll after that which has room for it.
func (l *lane) next() time.Time {
	due := l.waiting.first().Due
	switch {
	case l.grid == nil || l.grid.Batch == 0 || due.After(l.poll):
		return due
	case l.taken < l.grid.Batch:
		return l.poll
	}
	return l.poll.Add(l.grid.Every)
}

func (l *lane) leavesBefore(other *lane) bool {
	return cmp.Or(l.next().Compare(other.next()), cmp.Compare(l.waiting.first().ticket, other.waiting.first().ticket)) < 0
}

// take makes the lane busy with its first delivery.
func (l *lane) take() (*Delivery, time.Time) {
	d, at := l.waiting.first(), l.next()
	if !at.Equal(l.poll) {
		l.poll, l.taken = at, 0
	}
	l.taken++
	l.busy = true
	l.waiting.remove(d)
	return d, at
}

// changeLane keeps a lane among the ready ones for just as long as it is free
// and has a delivery.
func (s *Sender) changeLane(l *lane, change func()) {
	s.ready.remove(l)
	change()
	if !l.busy && l.waiting.Len() > 0 {
		s.ready.put(l)
	}
}

// file puts a delivery where its state says: in its lane, or among the settled.
func (s *Sender) file(d *Delivery) {
	if d.State == Pending && s.skips(d.Endpoint) {
		d.settle(Skipped)
	}
	if d.State != Pending {
		s.history.settled.put(d)
		return
	}
	l := d.Endpoint.lane
	s.changeLane(l, func() { l.waiting.put(d) })
}

// fileLast is file, behind the deliveries that are due at the same time.
func (s *Sender) fileLast(d *Delivery) {
	s.tickets++
	d.ticket = s.tickets
	s.file(d)
}

// unfile must come before any change to a filed delivery's state or due time.
func (s *Sender) unfile(d *Delivery) {
	d.held = false
	s.history.settled.remove(d)
	l := d.Endpoint.lane
	s.changeLane(l, func() { l.waiting.remove(d) })
}
