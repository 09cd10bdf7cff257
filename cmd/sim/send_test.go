package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/wire"
)

func TestSendToTheDemo(t *testing.T) {
	invoke(t.Context(), nil, "send", "--target", "demo").expect(t, 0, "attempt 1", "delivered")
	invoke(t.Context(), nil, "send", "--target", "demo", "--contract", "moderncollections").
		expect(t, 0, "target   attempt 1", "partner  attempt 1")
}

func TestSendRetriesUntilDelivered(t *testing.T) {
	var requests atomic.Int32
	target := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if requests.Add(1) < 3 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	got := invoke(t.Context(), nil, "send", "--target", target, "--contract", "molnpay", "--speed", "1e6").expect(t, 0)
	lines := `attempt 1 .*503 .*retry in \d.*\nattempt 2 .*503 .*retry in \d.*\nattempt 3 .*200 OK +delivered\n$`
	if !regexp.MustCompile(lines).MatchString(got.stdout) || !strings.Contains(got.stderr, "test secret") {
		t.Errorf("got:\n%s%s", got.stdout, got.stderr)
	}
}

func TestSendExitsOneIfNeverDelivered(t *testing.T) {
	for _, c := range []struct {
		contract         string
		status, attempts int
	}{
		{"molnpay", http.StatusInternalServerError, len(load(t, "molnpay").Retries.Waits) + 1},
		{"molnpay", http.StatusGone, 1},
		{"mobazha", http.StatusFound, 1},
	} {
		target := serve(t, func(w http.ResponseWriter, r *http.Request) {
			if r.Method == http.MethodPost {
				w.Header().Set("Location", "/login")
				w.WriteHeader(c.status)
			}
		})
		got := invoke(t.Context(), nil, "send", "--target", target, "--contract", c.contract).
			expect(t, exitFailed, "never delivered", fmt.Sprint(c.status))
		if n := strings.Count(got.stdout, "\nattempt "); n != c.attempts {
			t.Errorf("%+v: %d attempts", c, n)
		}
	}
}

func TestSendStopsWaitingWhenInterrupted(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	target := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(http.StatusServiceUnavailable)
		interrupt()
	})
	invoke(ctx, nil, "send", "--target", target, "--contract", "molnpay", "--secret", "hunter2", "--speed", "0.001").
		expectRefusal(t, "interrupted")
}

// blockingTransport refuses every address, as the guard does a remote one.
type blockingTransport struct{ exchanges int }

func (b *blockingTransport) Exchange(context.Context, *wire.Request) wire.Response {
	b.exchanges++
	return wire.Response{Failure: wire.Blocked, Err: errors.New("it needs --allow-remote")}
}

func TestSendDoesNotRetryABlockedAddress(t *testing.T) {
	transport := &blockingTransport{}
	provider, err := sim.NewProvider(load(t, "molnpay"), sim.Options{Transport: transport})
	if err != nil {
		t.Fatal(err)
	}
	ctx, abort := context.WithCancelCause(t.Context())
	defer abort(nil)
	sender := sim.NewSender(provider, sim.SenderOptions{OnAttempt: (&attemptLog{abort: abort}).attempt})
	_, endpointErr := sender.AddEndpoint(sim.Endpoint{URL: "http://127.0.0.1:3000/", Secrets: []string{"secret"}})
	event, eventErr := provider.NewEvent(sim.Occurrence{Name: provider.Contract().DefaultEvent})
	if err := errors.Join(endpointErr, eventErr); err != nil {
		t.Fatal(err)
	}
	sender.Emit(event)
	if err := climb(ctx, sender, 0); err == nil || !strings.Contains(err.Error(), "--allow-remote") || transport.exchanges != 1 {
		t.Errorf("%d exchanges, error %v", transport.exchanges, err)
	}
}

func TestCurlSendsNothingAndShowsNoSecret(t *testing.T) {
	target := serve(t, func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") })
	got := invoke(t.Context(), nil, "send", "--curl", "--contract", "molnpay", "--secret", "hunter-1",
		"--header", "Authorization: hunter-2", "--target", strings.Replace(target, "//", "//me:hunter-3@", 1))
	got.expect(t, 0, "curl ", load(t, "molnpay").Signing.Header, "${HOOKASSAY_TARGET:?}", "${HOOKASSAY_HEADER:?}")
	if strings.Contains(got.stdout, "hunter-") {
		t.Errorf("a secret is shown:\n%s", got.stdout)
	}
}

func TestSendRefusals(t *testing.T) {
	for args, says := range map[string]string{
		"send":                      "--target",
		"send --target demo --curl": "sim receiver",
		"send --target http://127.0.0.1:3000 --curl": "--contract",
		"send --target demo --speed -1":              "--speed",
		"send --target demo --speed fast":            "--speed takes a number",
		"send --target demo --event nonesuch":        "nonesuch",
		"send --target demo --strict":                "send does not take --strict",
		"send --target":                              "--target needs a value",
	} {
		invoke(t.Context(), nil, strings.Fields(args)...).expectRefusal(t, says)
	}
}
