//go:build unix

package process

import (
	"context"
	"flag"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"
	. "github.com/onsi/gomega"

	"github.com/hookassay/hookassay/sim/guard"
)

const eventually = 30 * time.Second

// TestMain lets the test binary play a server, and an owner of one.
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || strings.HasPrefix(os.Args[1], "-") {
		_ = flag.Set("rapid.seed", "1")
		os.Exit(m.Run())
	}
	var err error
	switch address := os.Args[2]; os.Args[1] {
	case "serve":
		fmt.Println("serving, unbuffered:", os.Getenv("PYTHONUNBUFFERED"))
		err = serve(address)
	case "own":
		var p *Process
		if p, err = New(server(address), "", "http://"+address, new(guard.Guard)); err == nil {
			err = p.Start(context.Background())
		}
	}
	if err != nil {
		panic(err)
	}
	time.Sleep(2 * eventually)
}

func serve(address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	time.AfterFunc(2*eventually, func() { os.Exit(0) })
	for {
		conn, err := listener.Accept()
		if err != nil {
			return err
		}
		_ = conn.Close()
	}
}

// server is a command whose server is a grandchild.
func server(address string) string { return shellquote.Join(os.Args[0], "serve", address) + " & wait" }

func listen(t *testing.T) net.Listener {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _ = listener.Close() })
	return listener
}

func freePort(t *testing.T) *port {
	listener := listen(t)
	_ = listener.Close()
	return &port{address: listener.Addr().String(), guard: new(guard.Guard)}
}

func newProcess(t *testing.T, command, address string) *Process {
	p, err := New(command, "", "http://"+address+"/hook", new(guard.Guard))
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() { _ = p.Close() })
	return p
}

func TestKillAndRestart(t *testing.T) {
	g, port := NewWithT(t), freePort(t)
	p := newProcess(t, server(port.address), port.address)
	g.Expect(p.Kill()).To(Succeed())
	g.Expect(p.Start(t.Context())).To(Succeed())
	g.Expect(p.Kill()).To(Succeed())
	g.Expect(port.closed()).To(BeTrue())
	g.Expect(p.Kill()).To(Succeed())
	g.Expect(p.Start(t.Context())).To(Succeed())
	g.Expect(p.Tail()).To(Equal("serving, unbuffered: 1\nserving, unbuffered: 1"))
	g.Expect(os.Stat(p.LogPath())).To(HaveField("Mode()", os.FileMode(0o600)))
	g.Expect(p.Close()).To(Succeed())
	g.Expect(port.closed()).To(BeTrue())
	g.Expect(p.LogPath()).NotTo(BeAnExistingFile())
}

func TestServerDiesWithItsOwner(t *testing.T) {
	g, port := NewWithT(t), freePort(t)
	owner := exec.CommandContext(t.Context(), os.Args[0], "own", port.address)
	owner.Env = append(owner.Environ(), "TMPDIR="+t.TempDir())
	g.Expect(owner.Start()).To(Succeed())
	g.Eventually(port.closed, eventually).Should(BeFalse())
	g.Expect(owner.Process.Kill()).To(Succeed())
	g.Expect(owner.Wait()).NotTo(Succeed())
	g.Eventually(port.closed, eventually).Should(BeTrue())
}

func TestFailedStarts(t *testing.T) {
	for command, want := range map[string]string{
		`printf '\033[31mno config\n' >&2; exit 3`: `exit status 3.*log ends:\nno config$`,
		"true": "status 0.*foreground.*log is empty",
	} {
		p := newProcess(t, command, freePort(t).address)
		p.patience.background = 0
		NewWithT(t).Expect(p.Start(t.Context())).To(MatchError(MatchRegexp(want)))
	}
}

func TestPortThatNeverOpens(t *testing.T) {
	p := newProcess(t, "sleep 60", freePort(t).address)
	p.patience.idle, p.patience.blind = 50*time.Millisecond, 50*time.Millisecond
	NewWithT(t).Expect(p.Start(t.Context())).To(MatchError(ContainSubstring("did not open " + p.port.address)))
}

func TestPortAlreadyOpen(t *testing.T) {
	p := newProcess(t, "true", listen(t).Addr().String())
	NewWithT(t).Expect(p.Start(t.Context())).To(MatchError(ContainSubstring("already open")))
}

type remoteResolver struct{}

func (remoteResolver) LookupNetIP(context.Context, string, string) ([]netip.Addr, error) {
	return []netip.Addr{netip.MustParseAddr("203.0.113.77")}, nil
}

func TestTargetElsewhere(t *testing.T) {
	_, err := New("true", "", "http://receiver.test/", &guard.Guard{Resolver: remoteResolver{}})
	NewWithT(t).Expect(err).To(MatchError(ContainSubstring("not this machine")))
}
