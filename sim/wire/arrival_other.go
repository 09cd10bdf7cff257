//go:build !linux

package wire

import (
	"net"
	"time"
)

// arrivalClock cannot tell when an answer came: only Linux stamps TCP's arrivals.
type arrivalClock struct{}

func newArrivalClock(net.Conn) arrivalClock { return arrivalClock{} }

func (arrivalClock) await() time.Time { return time.Time{} }
