package sim

import (
	"container/list"
	"errors"
	"iter"
	"slices"
)

// DefaultCapacity is how many deliveries a Sender keeps, and how many events.
const DefaultCapacity = 250_000

// ErrFull says that pending deliveries have taken all of a Sender's capacity.
var ErrFull = errors.New("too many deliveries are pending; advance the clock so that some settle")

// history holds the deliveries and events on record, oldest first, and their indexes.
type history struct {
	deliveries, events *list.List
	byID               map[string]*Delivery
	byEventID          map[string]*eventRecord
	// settled and bare are what the cap may drop: deliveries that are not
	// pending, and events that have no delivery.
	settled queue[*Delivery]
	bare    queue[*eventRecord]
	// added numbers deliveries and events alike, to tell which is older.
	added uint64
}

type eventRecord struct {
	place
	event      *Event
	number     uint64
	listed     *list.Element
	deliveries []*Delivery
}

func newHistory() history {
	return history{
		deliveries: list.New(), events: list.New(),
		byID: map[string]*Delivery{}, byEventID: map[string]*eventRecord{},
		settled: queue[*Delivery]{before: func(a, b *Delivery) bool { return a.number < b.number }},
		bare:    queue[*eventRecord]{before: func(a, b *eventRecord) bool { return a.number < b.number }},
	}
}

func (h *history) addEvent(e *Event) {
	if h.byEventID[e.ID] == nil {
		h.added++
		record := &eventRecord{event: e, number: h.added, listed: h.events.PushBack(e)}
		h.byEventID[e.ID] = record
		h.bare.put(record)
	}
}

func (h *history) add(d *Delivery) {
	h.added++
	d.number, d.record = h.added, h.byEventID[d.Event.ID]
	d.listed, d.listedByEndpoint = h.deliveries.PushBack(d), d.Endpoint.deliveries.PushBack(d)
	h.byID[d.ID] = d
	h.bare.remove(d.record)
	d.record.deliveries = append(d.record.deliveries, d)
}

// drop takes a delivery off the record, and leaves its event.
func (s *Sender) drop(d *Delivery) {
	h := &s.history
	s.unfile(d)
	h.deliveries.Remove(d.listed)
	d.Endpoint.deliveries.Remove(d.listedByEndpoint)
	d.listed, d.listedByEndpoint = nil, nil
	if h.byID[d.ID] == d {
		delete(h.byID, d.ID)
	}
	d.record.deliveries = slices.DeleteFunc(d.record.deliveries, func(other *Delivery) bool { return other == d })
	if len(d.record.deliveries) == 0 {
		h.bare.put(d.record)
	}
}

func (s *Sender) dropEvent(record *eventRecord) {
	s.history.bare.remove(record)
	s.history.events.Remove(record.listed)
	delete(s.history.byEventID, record.event.ID)
	if s.options.Ledger != nil {
		s.pruneLedger(record.event.Resource.ID)
	}
}

// pruneLedger forgets a resource's events that are off the record. The latest
// goes last, or the resource would fall back to an older state.
func (s *Sender) pruneLedger(resourceID string) {
	events, older := s.options.Ledger.History(resourceID), false
	for i, e := range events {
		if s.history.byEventID[e.ID] != nil {
			older = true
		} else if i < len(events)-1 || !older {
			s.options.Ledger.Forget(e)
		}
	}
}

// trim drops the oldest settled history until the rest fits, or is all pending.
func (s *Sender) trim() {
	h := &s.history
	for {
		d, bare := h.settled.first(), h.bare.first()
		tooManyEvents := h.events.Len() > s.options.Capacity
		switch {
		case tooManyEvents && bare != nil && (d == nil || bare.number < d.number):
			s.dropEvent(bare)
		case d != nil && (tooManyEvents || h.deliveries.Len() > s.options.Capacity):
			if s.drop(d); len(d.record.deliveries) == 0 {
				s.dropEvent(d.record)
			}
		default:
			return
		}
	}
}

func (h *history) pending() int { return h.deliveries.Len() - h.settled.Len() }

func (s *Sender) full() bool { return s.history.pending() >= s.options.Capacity }

// Room returns ErrFull if pending deliveries have reached the capacity. Emit
// refuses nothing, so ask first.
func (s *Sender) Room() error {
	s.lock()
	defer s.unlock()
	if s.full() {
		return ErrFull
	}
	return nil
}

// Forget drops the settled deliveries that match, and leaves their events.
// The match is called under the sender's lock.
func (s *Sender) Forget(match func(*Delivery) bool) {
	s.lock()
	defer s.unlock()
	for _, d := range slices.Clone(s.history.settled.items) {
		if match(d) {
			s.drop(d)
		}
	}
}

// walk yields a list's values. The one yielded may be removed meanwhile.
func walk[T any](l *list.List, backwards bool) iter.Seq[T] {
	return func(yield func(T) bool) {
		at, step := l.Front(), (*list.Element).Next
		if backwards {
			at, step = l.Back(), (*list.Element).Prev
		}
		for at != nil {
			value := at.Value.(T)
			if at = step(at); !yield(value) {
				return
			}
		}
	}
}
