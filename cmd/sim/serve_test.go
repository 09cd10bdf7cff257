package main

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"
)

// runningServe is `sim serve`, with both its outputs in one stream.
type runningServe struct {
	t         *testing.T
	base, key string
	lines     chan string
	printed   string
	stop      func() int
}

func startServe(t *testing.T, environ []string, args ...string) *runningServe {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	output, stdout := io.Pipe()
	exit := make(chan int, 1)
	go func() {
		defer stdout.Close()
		exit <- run(ctx, append([]string{"sim", "serve", "--listen", "0"}, args...), environ, stdout, stdout)
	}()
	s := &runningServe{t: t, lines: make(chan string, 1000)}
	// The pipe is read at all times, or a write to it would stall the server.
	go func() {
		defer close(s.lines)
		for scanner := bufio.NewScanner(output); scanner.Scan(); {
			s.lines <- scanner.Text() + "\n"
		}
	}()
	s.stop = sync.OnceValue(func() int {
		cancel()
		for line := range s.lines {
			s.printed += line
		}
		return <-exit
	})
	t.Cleanup(func() { s.stop() })
	s.await("/_sim/events\n\n")
	page := regexp.MustCompile(`Page +(http://127\.0\.0\.1:\d+)/\?key=(\S+)`).FindStringSubmatch(s.printed)
	if page == nil {
		t.Fatalf("no page on loopback in:\n%s", s.printed)
	}
	s.base, s.key = page[1], page[2]
	return s
}

func (s *runningServe) await(text string) {
	s.t.Helper()
	for !strings.Contains(s.printed, text) {
		line, open := <-s.lines
		if !open {
			s.t.Fatalf("it ended without printing %q:\n%s", text, s.printed)
		}
		s.printed += line
	}
}

func (s *runningServe) post(path, body string, want int) {
	s.t.Helper()
	request, err := http.NewRequestWithContext(s.t.Context(), http.MethodPost, s.base+path, strings.NewReader(body))
	if err != nil {
		s.t.Fatal(err)
	}
	request.Header.Set("Authorization", "Bearer "+s.key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		s.t.Fatal(err)
	}
	defer response.Body.Close()
	if response.StatusCode != want {
		s.t.Fatalf("%s: got %d, want %d", path, response.StatusCode, want)
	}
}

func TestServeNeedsNoTargetAndStopsCleanly(t *testing.T) {
	s := startServe(t, nil, "--contract", "molnpay", "--speed", "0")
	s.post("/_sim/endpoints", `{"url": "`+serve(t, http.NotFound)+`"}`, http.StatusCreated)
	s.post("/_sim/events", "{}", http.StatusAccepted)
	s.await("attempt 1  404 Not Found  retry in")
	if code := s.stop(); code != 0 {
		t.Errorf("exit code %d\n%s", code, s.printed)
	}
}

func TestServeDeliversToTheReferenceReceiver(t *testing.T) {
	for _, name := range []string{"molnpay", "mobazha", "moderncollections", "moneylanded"} {
		s := startServe(t, nil, "--contract", name, "--target", "demo", "--speed", "1000")
		s.post("/_sim/events", "{}", http.StatusAccepted)
		s.await("  delivered\n")
	}
}

func TestServeSaysThatItSignsWithTheTestSecret(t *testing.T) {
	target := serve(t, http.NotFound)
	s := startServe(t, []string{"HOOKASSAY_TARGET=" + target}, "--contract", "molnpay")
	s.await("public test secret")
	s.await(target)
}

func TestServePrintsNoSecretOfTheUsers(t *testing.T) {
	target := strings.Replace(serve(t, http.NotFound), "://", "://me:hidden-password@", 1)
	s := startServe(t, nil, "--contract", "molnpay", "--api-key", "hidden-key", "--secret", "hidden-secret", "--target", target)
	s.post("/_sim/events", "{}", http.StatusUnauthorized)
	s.key = "hidden-key"
	s.post("/_sim/events", "{}", http.StatusAccepted)
	s.await("attempt 1")
	if s.stop(); strings.Contains(s.printed, "hidden") {
		t.Errorf("a secret is in:\n%s", s.printed)
	}
}

func TestServeGivesUpOnlyItsDefaultPort(t *testing.T) {
	taken := strings.TrimPrefix(serve(t, nil), "http://")
	listener, err := listenOrFallBack("", taken)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if got := listener.Addr().String(); got == taken || !strings.HasPrefix(got, "127.0.0.1:") {
		t.Errorf("listening on %s", got)
	}
	invoke(t.Context(), nil, "serve", "--contract", "molnpay", "--listen", taken).expectRefusal(t, "--api-listen")
}

func TestServeRefusals(t *testing.T) {
	own := serve(t, nil)
	for args, says := range map[string]string{
		"":                                                  "--contract",
		"--contract molnpy":                                 "molnpay",
		"--contract molnpay --speed -1":                     "--speed",
		"--contract molnpay --speed NaN":                    "--speed",
		"--contract molnpay --speed Inf":                    "--speed",
		"--contract molnpay --listen=":                      "is empty",
		"--contract molnpay --set nothing":                  "NAME=VALUE",
		"--contract molnpay --target localhost":             "--target",
		"--contract molnpay --url-rules --target " + own:    "--target",
		"--contract molnpay --partner-target " + own + "/p": "--partner-target",
	} {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		invoke(ctx, nil, strings.Fields("serve --listen 0 "+args)...).expectRefusal(t, says)
		cancel()
	}
}
