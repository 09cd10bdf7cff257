package wire

import (
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// inMemory runs a test in a bubble, which fails if stop leaves a goroutine behind.
func inMemory(t *testing.T, name string, test func(t *testing.T, serve func(http.HandlerFunc) *Socket)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			test(t, func(h http.HandlerFunc) *Socket {
				socket, stop := Serve(h)
				t.Cleanup(stop)
				return socket
			})
		})
	})
}

func TestServeBehavesAsTCP(t *testing.T) {
	inMemory(t, "a split body arrives in pieces", func(t *testing.T, serve func(http.HandlerFunc) *Socket) {
		socket := serve(func(w http.ResponseWriter, r *http.Request) {
			piece := make([]byte, 100)
			n, _ := r.Body.Read(piece)
			rest, _ := io.ReadAll(r.Body)
			host, _, _ := net.SplitHostPort(r.RemoteAddr)
			_, _ = fmt.Fprintf(w, "%s|%s to %s from %s", piece[:n], rest, r.Host, host)
		})
		got := socket.Exchange(t.Context(), post("abcdef", Manner{Splits: []int{2}, Pause: time.Second}))
		if string(got.Body) != "ab|cdef to receiver.test from 127.0.0.1" {
			t.Errorf("got %q, %v", got.Body, got.Err)
		}
	})
	inMemory(t, "a cut body ends early", func(t *testing.T, serve func(http.HandlerFunc) *Socket) {
		seen := make(chan string, 1)
		socket := serve(func(_ http.ResponseWriter, r *http.Request) {
			body, err := io.ReadAll(r.Body)
			time.Sleep(linger / 2)
			seen <- fmt.Sprint(string(body), errors.Is(err, io.ErrUnexpectedEOF))
		})
		got := socket.Exchange(t.Context(), post("abcdef", Manner{CutAt: 4}))
		if got.Failure != Cut || len(seen) != 1 || <-seen != "abcdtrue" {
			t.Errorf("got %+v", got)
		}
	})
	inMemory(t, "a handler that reads late holds up no other", func(t *testing.T, serve func(http.HandlerFunc) *Socket) {
		secondRead := make(chan struct{})
		socket := serve(func(_ http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Place") == "0" {
				<-secondRead
				return
			}
			_, _ = io.Copy(io.Discard, r.Body)
			close(secondRead)
		})
		barrier := patientBarrier(2)
		var requests sync.WaitGroup
		for place := range 2 {
			request := post("{}", Manner{Barrier: barrier, Place: place})
			request.Headers.Set("Place", fmt.Sprint(place))
			requests.Go(func() {
				if got := socket.Exchange(t.Context(), request); got.Status != http.StatusOK {
					t.Errorf("got %+v", got)
				}
			})
		}
		requests.Wait()
	})
	inMemory(t, "a huge body is refused unread", func(t *testing.T, serve func(http.HandlerFunc) *Socket) {
		got := serve(http.NotFound).Exchange(t.Context(), post(strings.Repeat("a", 8<<20), Manner{}))
		if got.Status != http.StatusNotFound {
			t.Errorf("got %+v", got)
		}
	})
	inMemory(t, "a line keeps its connection, even past stop", func(t *testing.T, serve func(http.HandlerFunc) *Socket) {
		line := serve(func(w http.ResponseWriter, r *http.Request) { w.Header().Set("From", r.RemoteAddr) }).NewLine(time.Minute)
		var from []string
		for i := range 4 {
			if i == 2 {
				line.Close()
			}
			from = append(from, line.Exchange(t.Context(), post("{}", Manner{})).Headers.Get("From"))
		}
		if len(slices.Compact(slices.Clone(from))) != 2 {
			t.Errorf("came from %q", from)
		}
	})
	inMemory(t, "a panic breaks the connection", func(t *testing.T, serve func(http.HandlerFunc) *Socket) {
		var logged strings.Builder
		defer log.SetOutput(log.Writer())
		log.SetOutput(&logged)
		socket := serve(func(http.ResponseWriter, *http.Request) { panic("no such order") })
		for range 3 {
			if got := socket.Exchange(t.Context(), post("{}", Manner{})); got.Failure != Broken {
				t.Errorf("got %+v", got)
			}
		}
		if strings.Count(logged.String(), "no such order") != 1 {
			t.Errorf("logged %s", &logged)
		}
	})
}

func TestStopEndsRequestsAndWaitsForTheHandler(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		returned := false
		socket, stop := Serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			<-r.Context().Done()
			time.Sleep(time.Second)
			returned = true
		}))
		first := make(chan Response)
		go func() { first <- socket.Exchange(t.Context(), post("{}", Manner{})) }()
		synctest.Wait()
		stop()
		stop()
		if got := <-first; got.Failure != Broken || !returned {
			t.Errorf("got %+v, and the handler has returned: %t", got, returned)
		}
		if got := socket.Exchange(t.Context(), post("{}", Manner{})); got.Failure != Unreachable {
			t.Errorf("after stop, got %+v", got)
		}
	})
}
