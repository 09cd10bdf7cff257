package sim

import (
	"cmp"
	"container/heap"
	"slices"
)

// queue holds pending deliveries: the earliest due first and, among equals, the
// one that has been queued longest.
type queue struct {
	entries    entries
	byDelivery map[*Delivery]*entry
	tickets    uint64
}

type entry struct {
	delivery *Delivery
	ticket   uint64
	index    int
}

// put adds a delivery, or moves one whose due time has changed.
func (q *queue) put(d *Delivery) {
	if queued, ok := q.byDelivery[d]; ok {
		heap.Fix(&q.entries, queued.index)
		return
	}
	if q.byDelivery == nil {
		q.byDelivery = map[*Delivery]*entry{}
	}
	q.tickets++
	q.byDelivery[d] = &entry{delivery: d, ticket: q.tickets}
	heap.Push(&q.entries, q.byDelivery[d])
}

// first returns nil if the queue is empty.
func (q *queue) first() *Delivery {
	if len(q.entries) == 0 {
		return nil
	}
	return q.entries[0].delivery
}

func (q *queue) remove(d *Delivery) {
	heap.Remove(&q.entries, q.byDelivery[d].index)
	delete(q.byDelivery, d)
}

func (q *queue) removeAllTo(e *Endpoint) (removed []*Delivery) {
	for _, queued := range slices.Clone(q.entries) {
		if d := queued.delivery; d.Endpoint == e {
			q.remove(d)
			removed = append(removed, d)
		}
	}
	return removed
}

// entries implements heap.Interface.
type entries []*entry

func (h entries) Len() int { return len(h) }

func (h entries) Less(i, j int) bool {
	return cmp.Or(h[i].delivery.Due.Compare(h[j].delivery.Due), cmp.Compare(h[i].ticket, h[j].ticket)) < 0
}

func (h entries) Swap(i, j int) {
	h[i], h[j] = h[j], h[i]
	h[i].index, h[j].index = i, j
}

func (h *entries) Push(x any) {
	added := x.(*entry)
	added.index = len(*h)
	*h = append(*h, added)
}

func (h *entries) Pop() any {
	end := len(*h) - 1
	last := (*h)[end]
	*h = slices.Delete(*h, end, end+1)
	return last
}
