package guard

import (
	"context"
	"errors"
	"flag"
	"net"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// TestMain seeds the property tests. -rapid.seed overrides it.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

// fakeNetwork resolves every name to the same addresses, and opens no socket.
type fakeNetwork struct {
	addrs, closed []string
	lookups       int
	dialled       []string
}

func (f *fakeNetwork) LookupNetIP(context.Context, string, string) ([]netip.Addr, error) {
	f.lookups++
	var addrs []netip.Addr
	for _, addr := range f.addrs {
		addrs = append(addrs, netip.MustParseAddr(addr))
	}
	return addrs, nil
}

func (f *fakeNetwork) dial(_ context.Context, _, address string) (net.Conn, error) {
	f.dialled = append(f.dialled, address)
	if slices.Contains(f.closed, address) {
		return nil, errors.New("refused by " + address)
	}
	conn, _ := net.Pipe()
	return conn, nil
}

func (f *fakeNetwork) guard(allowRemote bool) *Guard {
	return &Guard{AllowRemote: allowRemote, Resolver: f, Dial: f.dial}
}

var examples = map[Class][]string{
	Loopback:  {"127.0.0.1", "127.9.9.9", "::1", "0.0.0.0", "::", "::ffff:127.0.0.1"},
	Private:   {"10.0.0.1", "172.16.0.1", "172.31.255.255", "192.168.1.1", "fd12::1"},
	Public:    {"203.0.113.7", "192.0.2.1", "198.51.100.1", "2001:db8::1", "172.32.0.1", "100.128.0.1"},
	CGNAT:     {"100.64.0.1", "100.127.255.255"},
	Reserved:  {"0.1.2.3", "192.0.0.1", "198.18.0.1", "255.255.255.255", "100::1", "::2"},
	LinkLocal: {"169.254.1.1", "fe80::1", "fe80::1%eth0"},
	Multicast: {"224.0.0.1", "239.1.1.1", "ff02::1"},
	Metadata: {
		"169.254.169.254", "fd00:ec2::254", "fd00:ec2::254%eth0", "100.100.100.200", "168.63.129.16",
		"192.0.0.192", "::ffff:168.63.129.16", "64:ff9b::a9fe:a9fe",
	},
}

func TestPolicy(t *testing.T) {
	for class, addrs := range examples {
		local := class == Loopback || class == Private
		remote := class == Public || class == CGNAT || class == Reserved
		for _, addr := range addrs {
			if got := Classify(netip.MustParseAddr(addr)); got != class {
				t.Errorf("%s is %s, want %s", addr, got, class)
			}
			for _, host := range []string{addr, "receiver.test"} {
				for _, allowRemote := range []bool{false, true} {
					network := &fakeNetwork{addrs: []string{addr}}
					_, err := network.guard(allowRemote).DialContext(t.Context(), "tcp", net.JoinHostPort(host, "80"))
					_, blocked := errors.AsType[*BlockedError](err)
					allowed := local || remote && allowRemote
					if blocked == allowed || (len(network.dialled) > 0) != allowed {
						t.Errorf("%s as %s, remote %t: dialled %v, error %v", addr, host, allowRemote, network.dialled, err)
					}
					if blocked && strings.Contains(err.Error(), "--allow-remote") != remote {
						t.Errorf("%s: wrong advice in %q", addr, err)
					}
				}
			}
		}
	}
}

func TestWrappingAnAddressKeepsItsClass(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		addr := netip.AddrFrom4([4]byte(rapid.SliceOfN(rapid.Byte(), 4, 4).Draw(t, "addr")))
		for _, prefix := range []string{"::ffff:", "64:ff9b::"} {
			if got := Classify(netip.MustParseAddr(prefix + addr.String())); got != Classify(addr) {
				t.Fatalf("%s%s is %s, want %s", prefix, addr, got, Classify(addr))
			}
		}
	})
}

func TestDialsOnlyTheCheckedAddress(t *testing.T) {
	network := &fakeNetwork{addrs: []string{"203.0.113.7", "169.254.169.254", "::ffff:10.0.0.1"}}
	g := network.guard(false)
	if _, err := g.DialContext(t.Context(), "tcp", "receiver.test:80"); err != nil {
		t.Fatal(err)
	}
	network.addrs = []string{"203.0.113.7"}
	if _, err := g.DialContext(t.Context(), "tcp", "receiver.test:80"); err == nil {
		t.Error("a name that now points elsewhere was allowed")
	}
	if network.lookups != 2 || !slices.Equal(network.dialled, []string{"10.0.0.1:80"}) {
		t.Errorf("%d lookups, dialled %v", network.lookups, network.dialled)
	}
}

func TestStartsWithTheAddressThatAnswered(t *testing.T) {
	const v6, v4 = "[::1]:80", "127.0.0.1:80"
	network := &fakeNetwork{addrs: []string{"::1", "127.0.0.1"}}
	g := network.guard(false)
	for _, closed := range []string{v6, v6, v4} {
		network.closed = []string{closed}
		if _, err := g.DialContext(t.Context(), "tcp", "localhost:80"); err != nil {
			t.Fatal(err)
		}
	}
	if want := []string{v6, v4, v4, v4, v6}; !slices.Equal(network.dialled, want) {
		t.Errorf("dialled %v, want %v", network.dialled, want)
	}
	network.closed = []string{v6, v4}
	if _, err := g.DialContext(t.Context(), "tcp", "localhost:80"); err == nil || !strings.Contains(err.Error(), v4) {
		t.Errorf("got %v, want the IPv4 error", err)
	}
}

func TestNameWithoutAddresses(t *testing.T) {
	_, err := new(fakeNetwork).guard(true).DialContext(t.Context(), "tcp", "receiver.test:80")
	if _, ok := errors.AsType[*net.DNSError](err); !ok {
		t.Errorf("got %v, want a DNS error", err)
	}
}
