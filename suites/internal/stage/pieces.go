package stage

import (
	"sync"
	"time"

	"github.com/hookassay/hookassay/sim/wire"
)

const (
	piecePause = 15 * time.Millisecond
	// A one-thread server answers nothing else until the body is whole.
	longestPiecePause = 250 * time.Millisecond
)

// OfferInPieces offers a case whose body is cut in two, at the offset that cut gives.
//
// A pause alone would not part the pieces on a busy machine. So the rest waits
// until the receiver has answered a later request, and so has read the first piece.
func (s *Stage) OfferInPieces(c Case, cut func(body []byte) int) {
	// The one request in between holds this, so that it ends before the scenario does.
	var inBetween sync.Mutex
	defer func() { inBetween.Lock() }()
	between := func() {
		if !inBetween.TryLock() {
			return
		}
		answered := make(chan struct{})
		go func() {
			defer close(answered)
			defer inBetween.Unlock()
			_ = catch(func() { s.Knock(Plan{}) }) // What ends it ends the offer too.
		}()
		select {
		case <-answered:
		case <-time.After(longestPiecePause):
		}
	}
	c.Tamper = func(r *wire.Request) {
		r.Manner.Splits, r.Manner.Between, r.Manner.Pause = []int{cut(r.Body)}, between, piecePause
	}
	s.Offer(c)
}
