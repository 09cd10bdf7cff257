package verdicts

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hookassay/hookassay/fixtures/receiver"
	"github.com/hookassay/hookassay/reports"
	"github.com/hookassay/hookassay/suites"
)

func TestADeathIsBlamedOnItsInputAndSparesEarlierResults(t *testing.T) {
	t.Parallel()
	run := suites.Run(t.Context(), start(t, "molnpay", receiver.Options{Defects: []string{"dies-on-malformed"}}))
	expectBroken(t, run, "signature.malformed")
	expect(t, run, "signature.malformed", reports.Fail, "non-ASCII")
	expect(t, run, "dedupe.concurrent", reports.Pass, "")
	expect(t, run, "signature.wrong-secret", reports.Pass, "")
	expect(t, run, "freshness.stale", reports.Skip, "stopped serving")
}

func TestAReceiverThatComesBackIsJudgedInFull(t *testing.T) {
	t.Parallel()
	options := start(t, "moneylanded", receiver.Options{})
	var failuresLeft atomic.Int64
	behind(t, &options, func(_ http.ResponseWriter, _ *http.Request, body string, pass func()) {
		if strings.Contains(body, "novelty") {
			failuresLeft.Store(9)
		}
		if failuresLeft.Add(-1) >= 0 {
			panic(http.ErrAbortHandler)
		}
		pass()
	})
	run := suites.Run(t.Context(), options)
	expectBroken(t, run, "delivery.unknown-type")
	expect(t, run, "durability.outage", reports.Pass, "")
}

func TestAWorkerThatStopsIsBlamedOnItsInput(t *testing.T) {
	t.Parallel()
	options := start(t, "moneylanded", receiver.Options{})
	options.Only = []string{"delivery.*", "dedupe.exact"}
	var stopped atomic.Bool
	behind(t, &options, func(_ http.ResponseWriter, _ *http.Request, body string, pass func()) {
		if !stopped.Load() {
			pass()
		}
		stopped.CompareAndSwap(false, strings.Contains(body, "novelty"))
	})
	run := suites.Run(t.Context(), options)
	expectBroken(t, run, "delivery.unknown-type")
	expect(t, run, "delivery.unknown-type", reports.Fail, "stopped acting")
	expect(t, run, "dedupe.exact", reports.Pass, "")
}

func TestAReceiverThatForgetsTheControlPassesNothingAgainstIt(t *testing.T) {
	t.Parallel()
	options := start(t, "moneylanded", receiver.Options{})
	options.Only = []string{"delivery.text"}
	var forgotten atomic.Bool
	behind(t, &options, func(_ http.ResponseWriter, _ *http.Request, body string, pass func()) {
		pass()
		forgotten.CompareAndSwap(false, strings.Contains(body, "🎉"))
	})
	observer, _ := url.Parse(options.Observe)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: observer.Host})
	var control atomic.Value
	amnesiac := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		recorded := httptest.NewRecorder()
		proxy.ServeHTTP(recorded, r)
		if recorded.Code == http.StatusOK {
			control.CompareAndSwap(nil, r.URL.Path)
		}
		if forgotten.Load() && control.Load() == r.URL.Path {
			recorded.Code = http.StatusNotFound
		}
		w.WriteHeader(recorded.Code)
		_, _ = w.Write(recorded.Body.Bytes())
	}))
	defer amnesiac.Close()
	options.Observe = strings.Replace(options.Observe, observer.Host, amnesiac.Listener.Addr().String(), 1)
	expect(t, suites.Run(t.Context(), options), "delivery.text", reports.Fail, "forgot an earlier event")
}

func TestAReceiverThatHangsGetsAVerdict(t *testing.T) {
	t.Parallel()
	options := start(t, "moneylanded", receiver.Options{})
	options.Only = []string{"signature.missing", "signature.wrong-secret", "signature.malformed"}
	behind(t, &options, func(_ http.ResponseWriter, r *http.Request, _ string, pass func()) {
		if r.Header.Get("X-ML-Signature") == "ab" {
			<-r.Context().Done()
			return
		}
		pass()
	})
	run := suites.Run(t.Context(), options)
	expectBroken(t, run, "signature.malformed")
	expect(t, run, "signature.malformed", reports.Fail, "left hanging")
}

func TestAnAnswerWithoutEndStillCounts(t *testing.T) {
	t.Parallel()
	options := start(t, "moneylanded", receiver.Options{})
	options.Only = []string{"dedupe.exact", "signature.wrong-secret"}
	behind(t, &options, func(w http.ResponseWriter, r *http.Request, _ string, pass func()) {
		pass()
		for deadline := time.Now().Add(5 * time.Second); r.Context().Err() == nil && time.Now().Before(deadline); {
			if _, err := w.Write(make([]byte, 32<<10)); err != nil {
				return
			}
		}
	})
	expectBroken(t, suites.Run(t.Context(), options))
}

func TestARateLimitThatNeverLiftsPassesNothing(t *testing.T) {
	t.Parallel()
	options := start(t, "molnpay", receiver.Options{})
	options.Only = []string{"signature.missing", "signature.wrong-secret"}
	var requests atomic.Int64
	behind(t, &options, func(w http.ResponseWriter, _ *http.Request, _ string, pass func()) {
		if requests.Add(1) > 1 {
			w.WriteHeader(http.StatusTooManyRequests)
			return
		}
		pass()
	})
	run := suites.Run(t.Context(), options)
	expectBroken(t, run)
	expect(t, run, "signature.missing", reports.Skip, "rate limit")
	expect(t, run, "signature.wrong-secret", reports.Skip, "rate limit")
}
