package process

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"time"

	"github.com/hookassay/hookassay/sim/guard"
)

const (
	pollEvery     = 5 * time.Millisecond
	lookupTimeout = 5 * time.Second
	// dialTimeout leaves the guard time to try a second address.
	dialTimeout = 5 * time.Second
)

// port is where the receiver listens.
type port struct {
	address string
	guard   *guard.Guard
}

func localPort(targetURL string, g *guard.Guard) (*port, error) {
	target, err := url.Parse(targetURL)
	if err != nil || target.Hostname() == "" {
		return nil, errors.New("the target must be a URL such as http://localhost:3000/webhooks")
	}
	ctx, cancel := context.WithTimeout(context.Background(), lookupTimeout)
	defer cancel()
	addrs, err := g.Resolve(ctx, target.Hostname())
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(addrs, elsewhere) {
		return nil, fmt.Errorf("the target's host %s is not this machine, where the command would run; use localhost, or leave out --exec",
			target.Hostname())
	}
	usual := "80"
	if target.Scheme == "https" {
		usual = "443"
	}
	return &port{address: net.JoinHostPort(target.Hostname(), cmp.Or(target.Port(), usual)), guard: g}, nil
}

func elsewhere(addr netip.Addr) bool {
	if addr.IsLoopback() || addr.IsUnspecified() {
		return false
	}
	own, _ := net.InterfaceAddrs() // without the list, only loopback is known to be here
	return !slices.ContainsFunc(own, func(a net.Addr) bool {
		network, ok := a.(*net.IPNet)
		return ok && network.IP.Equal(addr.AsSlice())
	})
}

func (p *port) dial(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, dialTimeout)
	defer cancel()
	conn, err := p.guard.DialContext(ctx, "tcp", p.address)
	if err == nil {
		_ = conn.Close() // it was open, which is all that was asked
	}
	return err
}

// closed does not take silence for an answer: a full backlog is silent too.
func (p *port) closed() bool {
	err := p.dial(context.Background())
	return err != nil && !errors.Is(err, context.DeadlineExceeded)
}
