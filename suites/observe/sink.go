package observe

import (
	"context"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/hookassay/hookassay/sim/guard"
)

const (
	// maxCallBody is how much of a call's body is searched.
	maxCallBody = 8 << 20
	callTimeout = 30 * time.Second
)

// sink stands in for a service that the receiver calls, and counts the calls.
type sink struct {
	listener net.Listener
	server   *http.Server

	mu    sync.Mutex
	calls index
}

func newSink(written string) (Observer, error) {
	address := strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(written, "http:"), "//"), "/")
	if port := address[strings.LastIndex(address, ":")+1:]; port == "" || strings.Trim(port, "0123456789") != "" {
		return nil, fmt.Errorf("--observe sink: needs a port or host:port, as in sink:9099, and has %q", written)
	}
	listener, err := guard.Listen(address)
	if err != nil {
		return nil, fmt.Errorf("--observe sink: cannot listen: %w", err)
	}
	s := &sink{listener: listener}
	s.server = &http.Server{Handler: s, ReadHeaderTimeout: callTimeout, ErrorLog: log.New(io.Discard, "", 0)}
	go func() { _ = s.server.Serve(s.listener) }()
	return s, nil
}

// ServeHTTP records a call before it answers, so a receiver that has its answer has been counted.
func (s *sink) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var call strings.Builder
	call.WriteString(r.Host + " " + r.RequestURI + "\n")
	_ = r.Header.Write(&call)
	// A call that breaks off was still made.
	_, _ = io.CopyN(&call, r.Body, maxCallBody)
	_, _ = io.Copy(io.Discard, r.Body)
	text := escapes.ReplaceAllStringFunc(call.String(), unescape)
	s.mu.Lock()
	s.calls.add(text)
	s.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, "{}")
}

// escapes are those of URLs, forms and JSON, whose last letter would join an id that follows.
var escapes = regexp.MustCompile(`%[[:xdigit:]]{2}|\\[nrt]|\\u[[:xdigit:]]{4}`)

func unescape(escape string) string {
	if plain, err := url.PathUnescape(strings.Replace(escape, `\u00`, "%", 1)); err == nil && len(plain) == 1 {
		return plain
	}
	return " "
}

func (s *sink) Observe(_ context.Context, resource string) (Reading, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	calls, err := s.calls.holding(resource, isWordRune)
	return Reading{Effects: len(calls)}, err
}

// Close frees the port even if Serve has not begun.
func (s *sink) Close() error {
	err := s.server.Close()
	_ = s.listener.Close()
	return err
}
