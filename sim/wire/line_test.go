package wire

import (
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"
)

func TestALineReconnectsOnlyWhenItMust(t *testing.T) {
	for name, c := range map[string]struct {
		answer      func(http.ResponseWriter)
		connections int64
	}{
		"kept alive": {func(w http.ResponseWriter) { http.Error(w, "no", http.StatusUnauthorized) }, 1},
		"closed": {func(w http.ResponseWriter) {
			w.Header().Set("Connection", "close")
			w.WriteHeader(http.StatusUnauthorized)
		}, 5},
		"long body": {func(w http.ResponseWriter) {
			w.WriteHeader(http.StatusUnauthorized)
			_, _ = w.Write(make([]byte, 2*MaxBody))
		}, 5},
	} {
		t.Run(name, func(t *testing.T) {
			var connections atomic.Int64
			server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				_, _ = io.Copy(io.Discard, r.Body)
				c.answer(w)
			}))
			server.Config.ConnState = func(_ net.Conn, state http.ConnState) {
				if state == http.StateNew {
					connections.Add(1)
				}
			}
			server.Start()
			defer server.Close()
			line := NewSocket((&net.Dialer{}).DialContext).NewLine(time.Minute)
			defer line.Close()
			for range 5 {
				if got := line.Exchange(t.Context(), &Request{URL: server.URL, Body: []byte("{}")}); got.Status != http.StatusUnauthorized {
					t.Fatalf("got %+v", got)
				}
			}
			if got := connections.Load(); got != c.connections {
				t.Errorf("%d connections, want %d", got, c.connections)
			}
		})
	}
}
