package database

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hookassay/hookassay/sim/guard"
)

type fixedResolver string

func (r fixedResolver) LookupNetIP(context.Context, string, string) ([]netip.Addr, error) {
	return []netip.Addr{netip.MustParseAddr(string(r))}, nil
}

func TestServersAreDialledThroughTheGuard(t *testing.T) {
	for _, spec := range []string{
		"postgres://u:s3cr%40t@db.test/d?sslmode=disable", "postgresql://u@db.test:1/d?password=s3cr%40t",
		"mysql://u:s3cr%40t@db.test/d?ssl-mode=REQUIRED", "mariadb://u:s3cr@t@tcp(db.test:1)/d?parseTime=true",
	} {
		for address, want := range map[string]string{"127.0.0.1": "fake dialler saw ***", "8.8.8.8": "--allow-remote"} {
			g := NewWithT(t)
			db, err := Open(spec, &guard.Guard{
				Resolver: fixedResolver(address),
				Dial: func(context.Context, string, string) (net.Conn, error) {
					return nil, errors.New("fake dialler saw s3cr@t")
				},
			}, false)
			g.Expect(err).NotTo(HaveOccurred())
			_, _, err = db.Query(t.Context(), "SELECT 1", Values{})
			g.Expect(err).To(MatchError(ContainSubstring(want)))
			g.Expect(db.Exec(t.Context(), "SELECT 1", Values{})).To(MatchError(ContainSubstring(want)))
			g.Expect(db.Close()).To(Succeed())
		}
	}
}

func TestABadSpecIsRefusedWithoutItsPassword(t *testing.T) {
	for _, spec := range []string{
		"postgres://u:hunter/2@h/d", "postgres://u:12#hunter@h/d", "mysql://u:12?hunter@h/d", "mysql://u:hunter%zz@h/d",
		"postgres://u:hunter%zz@h/d", "postgres://u:hunter@h/d?sslmode=maybe", "mysql://u:hunter@h/d?tls=maybe",
		"mysql:u:hunter@h", "sqlite:", "sqlite::memory:", "redis://u:hunter@h",
	} {
		_, err := Open(spec, &guard.Guard{}, true)
		NewWithT(t).Expect(err).To(MatchError(Not(ContainSubstring("hunter"))), spec)
	}
}

func TestPasswordsComeInEveryForm(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Passwords("postgres://u:a%20b%40@h/d?x=y@z")).To(ContainElements("a%20b%40", "a b@", "a+b%40"))
	g.Expect(Passwords("mysql://u:a/b#%@h/d")).To(ContainElement("a/b#%"))
	g.Expect(Passwords("postgres://h/d?sslpassword=k&password=p")).To(ConsistOf("k", "p"))
	g.Expect(Passwords("postgres://u@h:5432/d")).To(BeEmpty())
}
