package wire

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"sync"
	"testing"

	"github.com/jarcoal/httpmock"
)

func mock(responder httpmock.Responder) Transport {
	transport := httpmock.NewMockTransport()
	transport.RegisterNoResponder(responder)
	return RoundTripper(transport)
}

func TestRoundTripperCarriesTheRequest(t *testing.T) {
	got := mock(func(r *http.Request) (*http.Response, error) {
		body, _ := io.ReadAll(r.Body)
		user, password, _ := r.BasicAuth()
		return httpmock.NewStringResponse(http.StatusFound, r.Host+r.Header.Get("X-Id")+user+password+string(body)), nil
	}).Exchange(t.Context(), &Request{URL: "http://me:pw@receiver.test", Headers: Headers{{"x-ID", "7"}}, Body: []byte("{}")})
	if got.Status != http.StatusFound || string(got.Body) != "receiver.test7mepw{}" {
		t.Errorf("got %d %q, %v", got.Status, got.Body, got.Err)
	}
}

func TestRoundTripperFailures(t *testing.T) {
	for want, err := range map[Failure]error{
		Unreachable: &net.OpError{Op: "dial", Err: errors.New("refused")},
		TimedOut:    context.DeadlineExceeded,
		Broken:      io.EOF,
	} {
		if got := mock(httpmock.NewErrorResponder(err)).Exchange(t.Context(), post("{}", Manner{})); got.Failure != want {
			t.Errorf("got %+v, want %s", got, want)
		}
	}
}

func TestRoundTripperCuts(t *testing.T) {
	got := mock(func(r *http.Request) (*http.Response, error) {
		if body, err := io.ReadAll(r.Body); string(body) != "ab" || !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("the receiver read %q, %v", body, err)
		}
		return httpmock.NewStringResponse(http.StatusBadRequest, ""), nil
	}).Exchange(t.Context(), post("abcdef", Manner{CutAt: 2}))
	if got.Failure != Cut || got.Status != 0 {
		t.Errorf("got %+v", got)
	}
}

func TestRoundTripperWaitsAtTheBarrier(t *testing.T) {
	barrier := patientBarrier(3)
	transport := mock(func(*http.Request) (*http.Response, error) {
		barrier.mu.Lock()
		defer barrier.mu.Unlock()
		if barrier.missing > 0 {
			return nil, errors.New("sent early")
		}
		return httpmock.NewStringResponse(http.StatusOK, ""), nil
	})
	var requests sync.WaitGroup
	for place := range 3 {
		requests.Go(func() {
			if got := transport.Exchange(t.Context(), post("{}", Manner{Barrier: barrier, Place: place})); got.Status != http.StatusOK {
				t.Errorf("got %+v", got)
			}
		})
	}
	requests.Wait()
}
