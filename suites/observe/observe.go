// Package observe asks a receiver what it did about one resource. A status code
// cannot show that a duplicate was processed twice; an observer can.
package observe

import (
	"context"
	"errors"
	"strings"

	"github.com/hookassay/hookassay/sim/guard"
)

// Placeholder stands for the resource id in an observer's spec.
const Placeholder = "{resource}"

// ErrThrottled means that the observer wants to be asked again later.
var ErrThrottled = errors.New("it answered 429, so exempt its route from the rate limit")

// Reading is what the receiver has done about one resource. The zero value
// means nothing yet.
type Reading struct {
	// Effects counts what the receiver did: rows written, mails sent, payments made.
	Effects int
	// State is the receiver's own word for where the resource stands.
	State string
	// StateOnly says that this observer does not count, so that no count is awaited.
	StateOnly bool
}

// Observer reads one resource. It is called concurrently, and must not write.
type Observer interface {
	Observe(ctx context.Context, resource string) (Reading, error)
}

// Open makes the observer that a spec names.
func Open(spec string, addresses *guard.Guard) (Observer, error) {
	scheme, _, _ := strings.Cut(spec, ":")
	switch strings.ToLower(scheme) {
	case "http", "https":
		return newHTTP(spec, addresses)
	}
	return nil, errors.New("--observe must be an http:// or https:// URL that holds " + Placeholder)
}
