package suites

import (
	"context"
	"time"
)

// Hooks change the world that the receiver lives in. Each may be nil.
type Hooks struct {
	// Setup creates the resource that an event is about. It is called concurrently.
	Setup func(ctx context.Context, resource string) error
	// FaultOn breaks a dependency of the receiver, and FaultOff repairs it.
	FaultOn, FaultOff func(ctx context.Context) error
	// SetClock puts the receiver's clock that far ahead of real time.
	SetClock func(ctx context.Context, offset time.Duration) error
}

// Process is a running receiver that may be killed and started again.
type Process interface {
	// Kill ends it at once, with no chance to clean up. It may be dead already.
	Kill() error
	// Start returns when it serves again.
	Start(ctx context.Context) error
}
