// Package process runs the user's shell commands: the receiver behind --exec,
// and the short commands of observers and hooks.
package process

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hookassay/hookassay/sim/guard"
)

// patience is how long each thing is waited for.
type patience struct {
	// busy is for a start that shows signs of work, such as compiling; idle is
	// for one that shows none; blind is for a system that cannot tell.
	busy, idle, blind time.Duration
	// background is for a server that a finished command may have left behind.
	background time.Duration
	// grace follows SIGTERM, and release follows SIGKILL.
	grace, release time.Duration
}

var defaultPatience = patience{
	busy: 60 * time.Second, idle: 20 * time.Second, blind: 30 * time.Second,
	background: 5 * time.Second, grace: 2 * time.Second, release: 5 * time.Second,
}

// Process is a receiver that can be started, killed and started again. Kill may
// be called at any time, but Start and Close must not overlap.
type Process struct {
	command, dir string
	port         *port
	log          *os.File
	patience     patience
	running      atomic.Pointer[group]
}

// New makes the log file, and starts nothing. The target must be on this machine.
func New(command, dir, targetURL string, g *guard.Guard) (*Process, error) {
	if strings.TrimSpace(command) == "" {
		return nil, errors.New("--exec needs the command that starts the receiver")
	}
	port, err := localPort(targetURL, g)
	if err != nil {
		return nil, fmt.Errorf("--exec: %w", err)
	}
	log, err := newOutputFile()
	if err != nil {
		return nil, fmt.Errorf("--exec: %w", err)
	}
	return &Process{command: command, dir: dir, port: port, log: log, patience: defaultPatience}, nil
}

// Start runs the command and waits for the target's port. If it fails, nothing
// is left running.
func (p *Process) Start(ctx context.Context) error {
	err := p.port.dial(ctx)
	if err == nil {
		return fmt.Errorf("--exec: %s is already open; stop what listens there, or leave out --exec", p.port.address)
	}
	if _, blocked := errors.AsType[*guard.BlockedError](err); blocked || ctx.Err() != nil {
		return fmt.Errorf("--exec: %w", err)
	}
	// A receiver that died by itself may have left workers behind.
	if previous := p.running.Load(); previous != nil {
		previous.kill()
	}
	cmd := shell(p.command)
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.dir, p.log, p.log
	cmd.Env = append(cmd.Environ(), "PYTHONUNBUFFERED=1")
	started, err := startGroup(cmd)
	if err != nil {
		return fmt.Errorf("--exec: %w", err)
	}
	p.running.Store(started)
	if err := p.awaitPort(ctx, started); err != nil {
		started.kill()
		p.running.Store(nil)
		if tail := p.Tail(); tail != "" {
			return fmt.Errorf("--exec: %w; its log ends:\n%s", err, tail)
		}
		return fmt.Errorf("--exec: %w; its log is empty", err)
	}
	return nil
}

func (p *Process) awaitPort(ctx context.Context, g *group) error {
	began := time.Now()
	work := activity{group: g, log: p.log, last: began}
	var ended time.Time
	for p.port.dial(ctx) != nil {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case !g.hasExited():
			if work.stalled(began, p.patience) {
				return fmt.Errorf("the command did not open %s within %s; check that the target has the port that it listens on",
					p.port.address, time.Since(began).Round(time.Second))
			}
		case g.exit != nil:
			return fmt.Errorf("the command ended (%w) before it opened %s", g.exit, p.port.address)
		case ended.IsZero():
			ended = time.Now()
		case time.Since(ended) > p.patience.background:
			return fmt.Errorf("the command exited with status 0 and did not open %s; it must run the server in the foreground, not as a daemon",
				p.port.address)
		}
		time.Sleep(pollEvery)
	}
	return nil
}

// Kill sends SIGKILL to the whole group at once, and returns when the port is
// closed. It is safe on a process that is dead or was never started.
func (p *Process) Kill() error {
	g := p.running.Load()
	if g == nil {
		return nil
	}
	g.kill()
	if !within(p.patience.release, p.port.closed) {
		return fmt.Errorf("--exec: %s is still open after the command was killed; it must run the server in the foreground, not as a daemon or in a container",
			p.port.address)
	}
	p.running.CompareAndSwap(g, nil)
	return nil
}

// Close sends SIGTERM, then SIGKILL after a short grace, and removes the log.
func (p *Process) Close() error {
	if g := p.running.Load(); g != nil {
		g.terminate()
		within(p.patience.grace, func() bool { return g.hasExited() && p.port.closed() })
	}
	defer discard(p.log)
	return p.Kill()
}

// LogPath names the file that holds the stdout and stderr of every start.
func (p *Process) LogPath() string { return p.log.Name() }

// Tail returns the last few lines of the log.
func (p *Process) Tail() string { return tail(p.log) }

func within(limit time.Duration, holds func() bool) bool {
	for deadline := time.Now().Add(limit); !holds(); time.Sleep(pollEvery) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
