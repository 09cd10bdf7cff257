package sim

import (
	"container/heap"
	"slices"
)

// place is where an item stands in the one queue that holds it, counted from 1.
type place struct{ slot int }

func (p *place) position() *place { return p }

type queueable interface {
	comparable
	position() *place
}

// queue is a priority queue from which any item can be taken in logarithmic time.
type queue[T queueable] struct {
	items  []T
	before func(a, b T) bool
}

func (q *queue[T]) put(item T) { heap.Push(q, item) }

// first returns nil if the queue is empty.
func (q *queue[T]) first() (item T) {
	if len(q.items) > 0 {
		item = q.items[0]
	}
	return item
}

// remove does nothing to an item that is not in this queue.
func (q *queue[T]) remove(item T) {
	if slot := item.position().slot; slot > 0 && slot <= len(q.items) && q.items[slot-1] == item {
		heap.Remove(q, slot-1)
	}
}

// Len, Less, Swap, Push and Pop implement heap.Interface.

func (q *queue[T]) Len() int { return len(q.items) }

func (q *queue[T]) Less(i, j int) bool { return q.before(q.items[i], q.items[j]) }

func (q *queue[T]) Swap(i, j int) {
	q.items[i], q.items[j] = q.items[j], q.items[i]
	q.items[i].position().slot, q.items[j].position().slot = i+1, j+1
}

func (q *queue[T]) Push(x any) {
	added := x.(T)
	q.items = append(q.items, added)
	added.position().slot = len(q.items)
}

func (q *queue[T]) Pop() any {
	end := len(q.items) - 1
	last := q.items[end]
	q.items = slices.Delete(q.items, end, end+1)
	last.position().slot = 0
	return last
}
