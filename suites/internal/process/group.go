package process

import (
	"fmt"
	"os"
	"os/exec"
	"sync"
)

// group is a command with all that it starts.
type group struct {
	*leader
	// exit is how the command ended. It may be read once exited is closed.
	exit   error
	exited chan struct{}

	// mutex keeps signals from an id that has been given up, and may be another's.
	mutex    sync.Mutex
	released bool
}

func startGroup(cmd *exec.Cmd) (*group, error) {
	// Asked first, since a failed start would blame the shell.
	if _, err := os.Stat(cmd.Dir); cmd.Dir != "" && err != nil {
		return nil, fmt.Errorf("the command's directory: %w", err)
	}
	leader, err := lead(cmd)
	if err != nil {
		return nil, fmt.Errorf("starting the command: %w", err)
	}
	g := &group{leader: leader, exited: make(chan struct{})}
	go func() {
		g.exit = cmd.Wait()
		close(g.exited)
	}()
	return g, nil
}

func (g *group) hasExited() bool {
	select {
	case <-g.exited:
		return true
	default:
		return false
	}
}

// terminate asks every member to end.
func (g *group) terminate() { g.whileHeld(g.terminateAll) }

// kill ends every member.
func (g *group) kill() {
	g.whileHeld(g.killAll)
	g.release()
}

// release lets whatever still runs go on by itself.
func (g *group) release() {
	g.whileHeld(func() {
		g.released = true
		g.resign()
	})
}

func (g *group) whileHeld(act func()) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if !g.released {
		act()
	}
}
