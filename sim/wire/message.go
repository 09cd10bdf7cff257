// Package wire carries one HTTP request to a receiver exactly as it was
// written, in ways that an ordinary client does not allow: in pieces, cut off,
// or released at the same instant as others.
package wire

import (
	"context"
	"net/http"
	"time"
)

// Transport makes one exchange. It follows no redirect, and ctx bounds it.
type Transport interface {
	Exchange(ctx context.Context, request *Request) Response
}

// Request is sent byte for byte. The transport adds only Host, Content-Length
// and, for a URL with userinfo, Authorization, where Headers lacks them.
type Request struct {
	Method  string
	URL     string
	Headers Headers
	Body    []byte
	Manner  Manner
}

// Manner is how the bytes are written. The zero value writes them at once.
type Manner struct {
	// Splits are rising offsets in the body at which writing stops for Pause.
	Splits []int
	Pause  time.Duration
	// Between, if set, is called at each split before the pause. It must return soon.
	Between func()
	// CutAt, if positive, ends the connection after that many bytes of the body.
	CutAt int
	// Barrier holds the last byte back. Place is the request's turn in the release.
	Barrier *Barrier
	Place   int
	// LowerCase writes every header name in lower case.
	LowerCase bool
}

// Response is an answer, or the reason why there was none.
type Response struct {
	// Status is 0 when Failure is set.
	Status  int
	Headers http.Header
	// Body holds at most MaxBody bytes.
	Body []byte
	// Latency runs from the last byte written to the end of the answer's head.
	Latency time.Duration
	Failure Failure
	Err     error
}

// Failure is the way in which an exchange got no answer.
type Failure string

// The failures of an exchange.
const (
	// Unreachable means that no connection was made: DNS, a closed port or TLS.
	Unreachable Failure = "unreachable"
	// Blocked means that the address was refused on our side.
	Blocked Failure = "blocked"
	// TimedOut means that the deadline passed.
	TimedOut Failure = "timed out"
	// Broken means that the connection was closed or reset, or did not speak HTTP.
	Broken Failure = "broken"
	// Cut means that the sender abandoned the request on purpose.
	Cut Failure = "cut off"
	// Lost means that the request was never sent, or its answer thrown away, on purpose.
	Lost Failure = "lost"
	// Cancelled means that the caller gave up.
	Cancelled Failure = "cancelled"
)
