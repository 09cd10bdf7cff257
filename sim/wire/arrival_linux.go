package wire

import (
	"encoding/binary"
	"errors"
	"net"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// longestSpin bounds the wait that keeps a core busy.
const longestSpin = time.Millisecond

// arrivalClock asks the kernel when an answer came, which leaves out the time
// that this process takes to wake.
type arrivalClock struct{ socket syscall.RawConn }

func newArrivalClock(conn net.Conn) (clock arrivalClock) {
	if socket, ok := conn.(syscall.Conn); ok {
		clock.socket, _ = socket.SyscallConn()
	}
	clock.set(unix.SOL_SOCKET, unix.SO_TIMESTAMPNS_NEW)
	return clock
}

func (c arrivalClock) set(level, option int) {
	if c.socket != nil {
		_ = c.socket.Control(func(fd uintptr) { _ = unix.SetsockoptInt(int(fd), level, option, 1) })
	}
}

// await returns when the next bytes arrived, or the zero time if it cannot tell.
// It spins for a while, as a core that has gone idle wakes at an uneven pace.
func (c arrivalClock) await() (arrived time.Time) {
	if c.socket == nil {
		return arrived
	}
	var peeked [1]byte
	var control [64]byte
	var length int
	start := time.Now()
	_ = c.socket.Read(func(fd uintptr) bool {
		for {
			var err error
			_, length, _, _, err = unix.Recvmsg(int(fd), peeked[:], control[:], unix.MSG_PEEK|unix.MSG_DONTWAIT)
			if waiting := errors.Is(err, unix.EAGAIN); !waiting || time.Since(start) > longestSpin {
				return !waiting
			}
			// The server may need this very core.
			_, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0)
		}
	})
	if messages, _ := unix.ParseSocketControlMessage(control[:max(0, length)]); len(messages) > 0 && len(messages[0].Data) == 16 {
		stamp := messages[0].Data
		arrived = time.Unix(int64(binary.NativeEndian.Uint64(stamp)), int64(binary.NativeEndian.Uint64(stamp[8:])))
	}
	// Linux would delay its ACK by 40 ms, and a server that writes head and body
	// apart holds the body back until it comes.
	c.set(unix.IPPROTO_TCP, unix.TCP_QUICKACK)
	return arrived
}
