// Package observe asks a receiver what it did about one resource. A status code
// cannot show that a duplicate was processed twice; an observer can.
package observe

import (
	"context"
	"errors"
	"strings"

	"github.com/hookassay/hookassay/sim/guard"
	"github.com/hookassay/hookassay/suites/internal/database"
	"github.com/hookassay/hookassay/suites/internal/placeholder"
)

// Placeholder stands for the resource id in an observer's spec.
const Placeholder = placeholder.Resource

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

// Func is an Observer written as a function.
type Func func(ctx context.Context, resource string) (Reading, error)

// Observe calls f.
func (f Func) Observe(ctx context.Context, resource string) (Reading, error) { return f(ctx, resource) }

// Spec describes an observer.
type Spec struct {
	// Observe, Query and Match are --observe, --observe-query and --observe-match.
	Observe, Query, Match string
	// Guard checks each connection. Left out, it allows loopback and private addresses.
	Guard *guard.Guard
	// Dir is where a command runs.
	Dir string
	// Stdout is the file that holds the output of --exec, if there is one.
	Stdout string
}

// Open makes the observer that a spec names, which may be an io.Closer. It
// makes no connection and needs no file to exist yet. A sink listens at once.
func Open(spec Spec) (Observer, error) {
	spec.Observe = strings.TrimSpace(spec.Observe)
	if spec.Guard == nil {
		spec.Guard = &guard.Guard{}
	}
	scheme, rest, _ := strings.Cut(spec.Observe, ":")
	scheme = strings.ToLower(scheme)
	isDatabase := database.IsSpec(spec.Observe)
	switch {
	case spec.Query != "" && !isDatabase:
		return nil, errors.New("--observe-query needs a database, so give --observe as postgres://…, mysql://… or sqlite:FILE, or leave the query out")
	case spec.Match != "" && scheme != "log":
		return nil, errors.New("--observe-match needs a log, so give --observe as log:FILE or log:stdout, or leave the match out")
	case isDatabase:
		return newSQL(spec)
	}
	switch scheme {
	case "http", "https":
		return newHTTP(spec.Observe, spec.Guard)
	case "cmd":
		return newCommand(rest, spec.Dir)
	case "log":
		return newLog(strings.TrimSpace(rest), spec)
	case "sink":
		return newSink(strings.TrimSpace(rest))
	}
	return nil, errors.New("--observe must be an http:// or https:// URL that holds " + Placeholder +
		", postgres://…, mysql://…, sqlite:FILE, cmd:COMMAND, log:FILE, log:stdout or sink:ADDR")
}

// Secrets returns the passwords in a spec, as written, decoded and encoded, even if it does not parse.
func Secrets(spec string) []string { return database.Passwords(spec) }
