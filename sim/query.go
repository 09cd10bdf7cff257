package sim

import (
	"iter"
	"slices"
)

// Query picks deliveries. The zero value picks them all, oldest first.
type Query struct {
	Endpoint *Endpoint
	EventID  string
	// Match is called under the sender's lock, on the sender's own delivery.
	Match       func(*Delivery) bool
	NewestFirst bool
	// A Limit of 0 is no limit.
	Offset, Limit int
}

// Find returns copies of one page of the deliveries that a query picks, and how
// many it picks in all.
func (s *Sender) Find(q Query) (page []Delivery, total int) {
	s.lock()
	defer s.unlock()
	candidates, size := s.history.candidates(q)
	for d := range candidates {
		if q.Endpoint != nil && d.Endpoint != q.Endpoint || q.Match != nil && !q.Match(d) {
			continue
		}
		pageFull := q.Limit > 0 && len(page) == q.Limit
		if pageFull && q.Match == nil && q.EventID == "" {
			return page, size
		}
		if !pageFull && total >= q.Offset {
			page = append(page, *d.snapshot())
		}
		total++
	}
	return page, total
}

// candidates uses the narrowest index that a query allows.
func (h *history) candidates(q Query) (deliveries iter.Seq[*Delivery], size int) {
	if q.EventID != "" {
		var ofEvent []*Delivery
		if record := h.byEventID[q.EventID]; record != nil {
			ofEvent = slices.Clone(record.deliveries)
		}
		if q.NewestFirst {
			slices.Reverse(ofEvent)
		}
		return slices.Values(ofEvent), len(ofEvent)
	}
	listed := h.deliveries
	if q.Endpoint != nil {
		listed = q.Endpoint.deliveries
	}
	return walk[*Delivery](listed, q.NewestFirst), listed.Len()
}

// Deliveries returns copies of the deliveries on record, oldest first.
func (s *Sender) Deliveries() []Delivery {
	all, _ := s.Find(Query{})
	return all
}

// Delivery returns a copy of the delivery with this id.
func (s *Sender) Delivery(id string) (Delivery, bool) {
	s.lock()
	defer s.unlock()
	if d := s.history.byID[id]; d != nil {
		return *d.snapshot(), true
	}
	return Delivery{}, false
}

// Counts returns how many deliveries are yet to settle, and how many are on record.
func (s *Sender) Counts() (pending, total int) {
	s.lock()
	defer s.unlock()
	return s.history.pending(), s.history.deliveries.Len()
}

// Events returns the events on record, in the order in which they were emitted.
func (s *Sender) Events() []*Event {
	s.lock()
	defer s.unlock()
	return slices.Collect(walk[*Event](s.history.events, false))
}

// Event returns the event with this id.
func (s *Sender) Event(id string) (*Event, bool) {
	s.lock()
	defer s.unlock()
	if record := s.history.byEventID[id]; record != nil {
		return record.event, true
	}
	return nil, false
}
