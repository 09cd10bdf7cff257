package wire

import (
	"cmp"
	"context"
	"net"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/hookassay/hookassay/sim/guard"
)

// firstDialPatience is far more than a loopback handshake takes.
const firstDialPatience = 20 * time.Millisecond

// connect dials a URL's host. A development server with a full listen backlog
// drops the SYN, and the kernel would wait a second to resend it, so a slow dial
// to this machine is given up and made again.
func (s *Socket) connect(ctx context.Context, u *url.URL) (net.Conn, error) {
	defaultPort := "80"
	if u.Scheme == "https" {
		defaultPort = "443"
	}
	address := net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPort))
	if !onThisMachine(u.Hostname()) {
		return s.dial(ctx, "tcp", address)
	}
	for patience := firstDialPatience; ; patience += patience / 2 {
		try, cancel := context.WithTimeout(ctx, patience)
		conn, err := s.dial(try, "tcp", address)
		gaveUp := expired(try)
		cancel()
		if err == nil || !gaveUp || expired(ctx) {
			return conn, err
		}
	}
}

func onThisMachine(host string) bool {
	if addr, err := netip.ParseAddr(host); err == nil {
		return guard.Classify(addr) == guard.Loopback
	}
	return strings.HasSuffix("."+strings.ToLower(host), ".localhost")
}
