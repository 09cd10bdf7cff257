package process

import (
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
)

func shell(command string) *exec.Cmd {
	cmd := exec.Command("cmd.exe")
	// cmd.exe does not read the quoting that Go gives to arguments.
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd.exe /D /S /V:ON /C "` + command + `"`}
	return cmd
}

// withVariables uses delayed expansion, which follows the parsing of the line.
func withVariables(command string) (string, error) {
	return strings.NewReplacer("{resource}", "!"+resourceVariable+"!", "{seconds}", "!"+secondsVariable+"!").Replace(command), nil
}

// leader is the root of a tree of processes. Nothing ends it if we are killed.
type leader struct {
	id   int
	root *os.Process
}

func lead(cmd *exec.Cmd) (*leader, error) {
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return &leader{id: cmd.Process.Pid, root: cmd.Process}, nil
}

func (l *leader) terminateAll() { l.killAll() }

func (l *leader) killAll() {
	// This fails once the root has been waited for, when its id may be another's.
	_ = l.root.WithHandle(func(uintptr) {
		_ = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(l.id)).Run()
	})
}

func (*leader) resign() {}
