package hook

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/hookassay/hookassay/sim/guard"
	"github.com/hookassay/hookassay/suites/internal/placeholder"
)

func call(o *Opener, spec string) error {
	run, err := o.Open("--setup", spec)
	if err != nil {
		return err
	}
	return run(context.Background(), placeholder.Values{Resource: "a b/'c", Seconds: 9})
}

func TestAURLIsPostedToUntilItIsNotThrottled(t *testing.T) {
	var calls atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.Method != http.MethodPost || r.RequestURI != "/a%20b%2F%27c?s=9":
			http.Error(w, "no such order", http.StatusNotFound)
		case calls.Add(1) < 3:
			w.WriteHeader(http.StatusTooManyRequests)
		default:
			w.WriteHeader(http.StatusCreated)
		}
	}))
	defer server.Close()
	g, o := NewWithT(t), &Opener{Guard: &guard.Guard{}}
	g.Expect(call(o, server.URL+"/{resource}?s={seconds}")).To(Succeed())
	g.Expect(calls.Load()).To(BeEquivalentTo(3))
	g.Expect(call(o, server.URL)).To(MatchError(MatchRegexp("--setup.*404.*no such order")))
}

func TestSQLHooksShareASession(t *testing.T) {
	g, path := NewWithT(t), filepath.Join(t.TempDir(), "app.db")
	g.Expect(os.WriteFile(path, nil, 0o600)).To(Succeed())
	o := &Opener{Database: "sqlite:" + path}
	defer o.Close()
	g.Expect(call(o, "sql:CREATE TABLE t (id UNIQUE); BEGIN; INSERT INTO t VALUES ({resource})")).To(Succeed())
	g.Expect(call(o, "sql:ROLLBACK")).To(Succeed())
	g.Expect(call(o, "sql:INSERT INTO t VALUES ('{resource}')")).To(Succeed())
	g.Expect(call(o, "sql:INSERT INTO t VALUES ('a b/''c')")).To(MatchError(MatchRegexp("--setup.*UNIQUE")))
}

func TestACommandGetsTheValues(t *testing.T) {
	g, o := NewWithT(t), &Opener{Dir: t.TempDir()}
	g.Expect(call(o, "cmd:echo {resource} {seconds} > out")).To(Succeed())
	g.Expect(os.ReadFile(filepath.Join(o.Dir, "out"))).To(BeEquivalentTo("a b/'c 9\n"))
	g.Expect(call(o, "cmd:echo no such order >&2; exit 3")).To(MatchError(MatchRegexp("(?s)--setup.*3.*no such order")))
}

func TestBadSpecsAreRefusedAtOnce(t *testing.T) {
	for _, c := range []struct{ database, spec, want string }{
		{"", "./seed.sh", "cmd:COMMAND"}, {"", "cmd: ", "needs a command"}, {"", "http://", "host"},
		{"log:app.log", "sql:SELECT 1", "give --observe"}, {"sqlite:a.db", "sql: ;", "needs a statement"},
		{"sqlite:a.db", "sql:SELECT '", "never closed"},
	} {
		o := &Opener{Database: c.database}
		NewWithT(t).Expect(o.Open("--fault-on", c.spec)).Error().To(MatchError(MatchRegexp("^--fault-on: .*" + c.want)))
		_ = o.Close()
	}
}
