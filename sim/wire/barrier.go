package wire

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"
)

// Barrier makes requests race. Each writes all but its last byte, and then the
// last bytes go out back to back. It opens once, and holds nothing back after that.
type Barrier struct {
	linger, patience time.Duration

	mu      sync.Mutex
	missing int
	held    []heldByte
	timer   *time.Timer
	open    bool
}

type heldByte struct {
	place int
	send  func()
}

// NewBarrier returns a barrier for that many requests. Once all have reached it
// or failed, it lingers, so that the server can accept them and read their
// heads. Patience bounds the wait for stragglers: a one-thread server may not
// accept the last connection until the first request is complete.
func NewBarrier(places int, linger, patience time.Duration) *Barrier {
	return &Barrier{missing: places, linger: linger, patience: patience}
}

// arrive counts a request in. send runs when the barrier opens, or now if it has.
func (b *Barrier) arrive(place int, send func()) {
	b.mu.Lock()
	if b.open {
		b.mu.Unlock()
		send()
		return
	}
	b.held = append(b.held, heldByte{place, send})
	b.missing--
	if b.timer == nil {
		b.timer = time.AfterFunc(b.patience, b.release)
	}
	if b.missing <= 0 {
		// On the timer's goroutine, another request's blocked write cannot hold this one past its ctx.
		b.timer.Reset(b.linger)
	}
	b.mu.Unlock()
}

func (b *Barrier) release() {
	b.mu.Lock()
	held := b.held
	b.held, b.open = nil, true
	b.mu.Unlock()
	slices.SortStableFunc(held, func(x, y heldByte) int { return cmp.Compare(x.place, y.place) })
	for _, h := range held {
		h.send()
	}
}

// turn is one request's place at its barrier, if it has one.
type turn struct {
	barrier *Barrier
	place   int
}

func turnOf(m Manner) *turn { return &turn{m.Barrier, m.Place} }

// take runs send in its turn, and waits for it or for ctx.
func (t *turn) take(ctx context.Context, send func()) {
	barrier := t.barrier
	if barrier == nil {
		send()
		return
	}
	t.barrier = nil
	sent := make(chan struct{})
	barrier.arrive(t.place, func() {
		defer close(sent)
		send()
	})
	select {
	case <-sent:
	case <-ctx.Done():
	}
}

// forfeit gives up a turn that was not taken, so that the others do not wait for it.
func (t *turn) forfeit() {
	if t.barrier != nil {
		t.barrier.arrive(t.place, func() {})
		t.barrier = nil
	}
}

// handOver moves the turn to a value that another goroutine can own.
func (t *turn) handOver() *turn {
	moved := *t
	t.barrier = nil
	return &moved
}
