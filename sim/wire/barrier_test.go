package wire

import (
	"net/http"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"
)

// patientBarrier opens only by count, however slow the machine.
func patientBarrier(places int) *Barrier {
	barrier := NewBarrier(places, 0, 250*time.Millisecond)
	barrier.patience = time.Hour
	return barrier
}

func TestLastBytesGoTogetherInPlaceOrder(t *testing.T) {
	var tap tap
	socket := NewSocket(tap.on(serve(t, acknowledge)))
	barrier := patientBarrier(6)
	var requests sync.WaitGroup
	for _, place := range []int{3, 0, 4, 2, 1} {
		requests.Go(func() {
			got := socket.Exchange(t.Context(), post("copy "+strconv.Itoa(place), Manner{Barrier: barrier, Place: place}))
			if got.Status != http.StatusNoContent {
				t.Errorf("place %d: got %+v", place, got)
			}
		})
	}
	// The sixth fails before it connects, and must count as arrived.
	socket.Exchange(t.Context(), &Request{Manner: Manner{Barrier: barrier}})
	requests.Wait()
	if len(tap.writes) != 10 || !slices.Equal(tap.writes[5:], []string{"0", "1", "2", "3", "4"}) {
		t.Errorf("wrote %q", tap.writes)
	}
}

func TestBarrierGivesUpOnStragglers(t *testing.T) {
	socket := NewSocket(serve(t, acknowledge))
	barrier := NewBarrier(3, 0, 250*time.Millisecond)
	for _, who := range []string{"first", "latecomer"} {
		if got := socket.Exchange(t.Context(), post("{}", Manner{Barrier: barrier})); got.Status != http.StatusNoContent {
			t.Errorf("%s: got %+v", who, got)
		}
	}
}
