package process

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	"github.com/hookassay/hookassay/suites/internal/placeholder"
)

const (
	resourceVariable = "RESOURCE"
	secondsVariable  = "CLOCK_OFFSET"

	runTimeout = 30 * time.Second
	maxOutput  = 1 << 20
)

var errTooMuchOutput = fmt.Errorf("the command printed more than %d MiB", maxOutput>>20)

// Run runs one command through the shell and returns what it printed, which it
// does for a non-zero exit too. {resource} and {seconds} stand for the variables
// RESOURCE and CLOCK_OFFSET. Only a command that succeeds may leave a child running.
func Run(ctx context.Context, command, dir string, v placeholder.Values) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, runTimeout, fmt.Errorf("the command did not end within %s", runTimeout))
	defer cancel()
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	command, err := withVariables(command)
	if err != nil {
		return nil, err
	}
	stdout, err := newOutputFile()
	if err != nil {
		return nil, err
	}
	defer discard(stdout)
	stderr, err := newOutputFile()
	if err != nil {
		return nil, err
	}
	defer discard(stderr)

	cmd := shell(command)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, stdout, stderr
	cmd.Env = append(cmd.Environ(), resourceVariable+"="+v.Resource, secondsVariable+"="+strconv.FormatInt(v.Seconds, 10))
	g, err := startGroup(cmd)
	if err != nil {
		return nil, err
	}
	if err = awaitExit(ctx, g, stdout, stderr); err == nil {
		g.release()
	} else {
		g.kill()
		if end := cmp.Or(tail(stderr), tail(stdout)); end != "" {
			err = fmt.Errorf("%w: %s", err, end)
		}
	}
	printed, readErr := io.ReadAll(io.NewSectionReader(stdout, 0, maxOutput))
	return printed, cmp.Or(err, readErr)
}

func awaitExit(ctx context.Context, g *group, stdout, stderr *os.File) error {
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()
	for {
		switch exited := g.hasExited(); {
		case max(sizeOf(stdout), sizeOf(stderr)) > maxOutput:
			return errTooMuchOutput
		case exited && g.exit != nil:
			return fmt.Errorf("the command failed (%w)", g.exit)
		case exited:
			return nil
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-g.exited:
		case <-poll.C:
		}
	}
}
