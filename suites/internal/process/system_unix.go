//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// guardianScript says that it is ready, then waits for the end of its input,
// which comes when we die, however we die.
const guardianScript = `trap '' HUP INT QUIT TERM; echo; read -r _; kill -s KILL 0`

func shell(command string) *exec.Cmd { return exec.Command("/bin/sh", "-c", command) }

// leader is a guardian process at the head of a group. Until it is reaped, the
// group's id cannot pass to a stranger.
type leader struct {
	id       int
	guardian *exec.Cmd
}

// lead starts a command in a new group.
func lead(cmd *exec.Cmd) (*leader, error) {
	guardian := shell(guardianScript)
	guardian.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// The Cmd holds our end of this pipe open until Wait.
	if _, err := guardian.StdinPipe(); err != nil {
		return nil, err
	}
	ready, err := guardian.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := guardian.Start(); err != nil {
		return nil, err
	}
	l := &leader{id: guardian.Process.Pid, guardian: guardian}
	if _, err = ready.Read(make([]byte, 1)); err == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: l.id}
		err = cmd.Start()
	}
	if err != nil {
		l.resign()
		return nil, err
	}
	return l, nil
}

// A signal fails only if no member is left that we could signal.
func (l *leader) terminateAll() { _ = syscall.Kill(-l.id, syscall.SIGTERM) }
func (l *leader) killAll()      { _ = syscall.Kill(-l.id, syscall.SIGKILL) }

// resign ends the guardian alone.
func (l *leader) resign() {
	_ = l.guardian.Process.Kill() // it may be dead already
	_ = l.guardian.Wait()         // reports that kill
}
