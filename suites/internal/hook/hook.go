// Package hook runs what a user supplies to prepare or disturb the receiver: a
// URL, SQL or a command.
package hook

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/hookassay/hookassay/sim/guard"
	"github.com/hookassay/hookassay/suites/internal/database"
	"github.com/hookassay/hookassay/suites/internal/placeholder"
	"github.com/hookassay/hookassay/suites/internal/process"
)

// timeout bounds one call of a hook.
const timeout = 30 * time.Second

// Hook is safe for concurrent use and bounded in time. Its error names its flag.
type Hook func(ctx context.Context, v placeholder.Values) error

// Opener makes hooks. Its sql: hooks share one session.
type Opener struct {
	Guard *guard.Guard
	// Database is the --observe spec.
	Database string
	// Dir is where commands run.
	Dir string

	db *database.DB
}

// Open makes the hook that a flag's spec names. It runs nothing.
func (o *Opener) Open(flag, spec string) (Hook, error) {
	flag = "--" + strings.TrimPrefix(flag, "--")
	run, err := o.open(strings.TrimSpace(spec))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", flag, err)
	}
	return func(ctx context.Context, v placeholder.Values) error {
		bounded, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		err := run(bounded, v)
		switch {
		case err == nil:
			return nil
		case bounded.Err() != nil && ctx.Err() == nil:
			return fmt.Errorf("the %s hook did not finish in %s: %w", flag, timeout, err)
		}
		return fmt.Errorf("the %s hook failed: %w", flag, err)
	}, nil
}

func (o *Opener) open(spec string) (Hook, error) {
	scheme, rest, _ := strings.Cut(spec, ":")
	switch strings.ToLower(scheme) {
	case "http", "https":
		return newPost(spec, o.Guard)
	case "sql":
		return o.newSQL(rest)
	case "cmd":
		return o.newCommand(rest)
	}
	return nil, errors.New("a hook is an http:// or https:// URL, sql:STATEMENT or cmd:COMMAND")
}

func (o *Opener) newSQL(script string) (Hook, error) {
	if !database.IsSpec(o.Database) {
		return nil, errors.New("a sql: hook runs on the observer's database, so give --observe as postgres://…, mysql://… or sqlite:FILE, or use a cmd: hook")
	}
	if o.db == nil {
		var err error
		if o.db, err = database.Open(o.Database, o.Guard, false); err != nil {
			return nil, err
		}
	}
	statements, _, err := o.db.Inspect(script)
	if err != nil {
		return nil, err
	}
	if statements == 0 {
		return nil, errors.New("sql: needs a statement after it")
	}
	return func(ctx context.Context, v placeholder.Values) error { return o.db.Exec(ctx, script, v) }, nil
}

func (o *Opener) newCommand(command string) (Hook, error) {
	if strings.TrimSpace(command) == "" {
		return nil, errors.New("cmd: needs a command after it")
	}
	return func(ctx context.Context, v placeholder.Values) error {
		_, err := process.Run(ctx, command, o.Dir, v)
		return err
	}, nil
}

// Close ends the session of the sql: hooks, and with it any lock that they hold.
func (o *Opener) Close() error {
	if o.db == nil {
		return nil
	}
	return o.db.Close()
}
