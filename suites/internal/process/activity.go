package process

import (
	"bytes"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// busyTicks is the CPU time, in hundredths of a second, that counts as work. An
// idle runtime's timers use less.
const busyTicks = 20

// activity tells a command that is still compiling from one that only waits.
type activity struct {
	group *group
	log   *os.File

	// last is when work was last seen, and ticks and size are the readings then.
	last, sampled time.Time
	ticks, size   int64
}

// stalled reports whether a start has been waited for long enough.
func (a *activity) stalled(began time.Time, p patience) bool {
	const samples = 20
	now := time.Now()
	if now.Sub(began) < p.idle/samples || now.Sub(a.sampled) < p.idle/samples {
		return false
	}
	a.sampled = now
	ticks, known := groupTicks(a.group.id)
	if !known {
		return now.Sub(began) >= p.blind
	}
	if size := sizeOf(a.log); size != a.size || max(ticks-a.ticks, a.ticks-ticks) >= busyTicks {
		a.last, a.ticks, a.size = now, ticks, size
	}
	return now.Sub(a.last) >= p.idle || now.Sub(began) >= p.busy
}

// groupTicks sums the CPU time of a process group and of the children that it
// has reaped. It is known only where there is Linux's /proc.
func groupTicks(id int) (ticks int64, known bool) {
	// Places among the fields after the name, from proc_pid_stat(5).
	const pgrp, utime, cstime = 2, 11, 14
	paths, _ := filepath.Glob("/proc/[0-9]*/stat") // the pattern is well formed
	for _, path := range paths {
		stat, _ := os.ReadFile(path) // a process that has just ended has no fields
		fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
		if len(fields) <= cstime || fields[pgrp] != strconv.Itoa(id) {
			continue
		}
		known = true
		for _, field := range fields[utime : cstime+1] {
			used, _ := strconv.ParseInt(field, 10, 64)
			ticks += used
		}
	}
	return ticks, known
}
