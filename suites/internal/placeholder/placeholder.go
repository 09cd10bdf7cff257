// Package placeholder holds the values that observers and hooks are given.
package placeholder

// Values fill {resource} and {seconds}.
type Values struct {
	Resource string
	// Seconds is the clock's offset from real time.
	Seconds int64
}
