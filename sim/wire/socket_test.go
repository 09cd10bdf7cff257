package wire

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/hookassay/hookassay/sim/guard"
)

const noContent = "HTTP/1.1 204 No Content\r\n\r\n"

type dialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

// serve returns a dialler whose every connection goes to handle, over loopback.
func serve(t *testing.T, handle func(net.Conn)) dialFunc {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go func() {
				defer conn.Close()
				handle(conn)
			}()
		}
	}()
	return dialOnly(listener.Addr())
}

func dialOnly(addr net.Addr) dialFunc {
	return func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, addr.String())
	}
}

func readRequest(conn io.Reader) (body string) {
	request, err := http.ReadRequest(bufio.NewReader(conn))
	if err != nil {
		return ""
	}
	text, _ := io.ReadAll(request.Body)
	return string(text)
}

func send(conn net.Conn, text string) bool {
	_, err := io.WriteString(conn, text)
	return err == nil
}

func acknowledge(conn net.Conn) {
	readRequest(conn)
	send(conn, noContent)
}

func post(body string, manner Manner) *Request {
	return &Request{Method: http.MethodPost, URL: "http://receiver.test/hook", Body: []byte(body), Manner: manner}
}

// tap records each write on the connections of a dialler.
type tap struct {
	mu     sync.Mutex
	writes []string
}

type tappedConn struct {
	net.Conn
	tap *tap
}

func (c tappedConn) Write(p []byte) (int, error) {
	c.tap.mu.Lock()
	c.tap.writes = append(c.tap.writes, string(p))
	c.tap.mu.Unlock()
	return c.Conn.Write(p)
}

func (t *tap) on(dial dialFunc) dialFunc {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := dial(ctx, network, address)
		return tappedConn{conn, t}, err
	}
}

func TestWritesByteForByte(t *testing.T) {
	const head = "POST /hook HTTP/1.1\r\nHost: receiver.test\r\nContent-Length: 6\r\n\r\n"
	for name, c := range map[string]struct {
		request *Request
		want    []string
	}{
		"order and spelling": {
			&Request{URL: "http://me:p%40ss@receiver.test:81/a%2Fb?q=1 2#part", Body: []byte("{}"), Headers: Headers{{"x-ID", "é"}, {"Empty", ""}, {"x-ID", "2"}}},
			[]string{"POST /a%2Fb?q=1%202 HTTP/1.1\r\nHost: receiver.test:81\r\nx-ID: é\r\nEmpty: \r\nx-ID: 2\r\nAuthorization: Basic bWU6cEBzcw==\r\nContent-Length: 2\r\n\r\n{}"},
		},
		"given headers win": {
			&Request{URL: "http://me:pw@receiver.test", Headers: Headers{{"authorization", "Bearer x"}, {"HOST", "other"}, {"content-length", "0"}}},
			[]string{"POST / HTTP/1.1\r\nauthorization: Bearer x\r\nHOST: other\r\ncontent-length: 0\r\n\r\n"},
		},
		"GET":        {&Request{Method: http.MethodGet, URL: "http://receiver.test"}, []string{"GET / HTTP/1.1\r\nHost: receiver.test\r\n\r\n"}},
		"lower case": {post("", Manner{LowerCase: true}), []string{"POST /hook HTTP/1.1\r\nhost: receiver.test\r\ncontent-length: 0\r\n\r\n"}},
		"splits":     {post("abcdef", Manner{Splits: []int{0, 2, 2, 5, 6, 99}, Pause: time.Millisecond}), []string{head, "ab", "cde", "f"}},
		"barrier":    {post("abcdef", Manner{Splits: []int{5}, Barrier: NewBarrier(1, 0, 250*time.Millisecond)}), []string{head + "abcde", "f"}},
	} {
		var tap tap
		response := NewSocket(tap.on(serve(t, acknowledge))).Exchange(t.Context(), c.request)
		if response.Status != http.StatusNoContent || response.Latency <= 0 || !slices.Equal(tap.writes, c.want) {
			t.Errorf("%s: wrote %q, want %q; got %+v", name, tap.writes, c.want, response)
		}
	}
}

func TestUnsafeRequestIsNeverSent(t *testing.T) {
	socket := NewSocket(func(context.Context, string, string) (net.Conn, error) {
		t.Error("dialled")
		return nil, io.EOF
	})
	requests := []*Request{{URL: "ftp://receiver.test"}, {URL: "http://receiver.test/\r\nA: b"}, {URL: "http://receiver.test", Method: "GET /"}}
	for _, header := range []Header{{"A", "b\r\nC: d"}, {"A", "b\n"}, {"A", "\x00"}, {"A\r", "b"}, {"A: b", "c"}, {"", "b"}} {
		requests = append(requests, &Request{URL: "http://receiver.test", Headers: Headers{header}})
	}
	for _, request := range requests {
		if response := socket.Exchange(t.Context(), request); response.Failure != Blocked || response.Err == nil {
			t.Errorf("%+v: got %+v", request, response)
		}
	}
}

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func TestReadsAnswers(t *testing.T) {
	const ok = "HTTP/1.1 200 OK\r\n"
	full := strings.Repeat("x", MaxBody)
	for name, c := range map[string]struct {
		answer, forever string
		stall           bool
		status          int
		// body is the most that may be read; a starved machine may get less in time.
		body string
	}{
		"interim":          {answer: "HTTP/1.1 100 Continue\r\n\r\nHTTP/1.1 103 Hints\r\nLink: x\r\n\r\n" + noContent, status: 204},
		"stalled body":     {answer: ok + "Content-Length: 9\r\n\r\nabc", stall: true, status: 200, body: "abc"},
		"broken body":      {answer: ok + "Transfer-Encoding: chunked\r\n\r\n3\r\nabc\r\nnonsense", status: 200, body: "abc"},
		"endless body":     {answer: ok + "\r\n", forever: full, status: 200, body: full},
		"gzip bomb":        {answer: ok + "Content-Encoding: gzip\r\n\r\n" + zipped(strings.Repeat(full, 4)), status: 200, body: full},
		"mislabelled gzip": {answer: ok + "Content-Encoding: gzip\r\n\r\nplain", status: 200, body: "plain"},
		"silence":          {},
		"not HTTP":         {answer: "SSH-2.0-OpenSSH\r\n"},
		"status 0":         {answer: "HTTP/1.1 000 None\r\n\r\n"},
		"half a head":      {answer: ok + "A: b"},
		"endless head":     {answer: ok + "A: ", forever: full},
		"endless interim":  {forever: strings.Repeat("HTTP/1.1 100 Continue\r\n\r\n", 100)},
	} {
		t.Run(name, func(t *testing.T) {
			dial := serve(t, func(conn net.Conn) {
				readRequest(conn)
				for open := send(conn, c.answer); open && c.forever != ""; {
					open = send(conn, c.forever)
				}
				if c.stall {
					<-t.Context().Done()
				}
			})
			got := NewSocket(dial).Exchange(t.Context(), post("{}", Manner{}))
			if got.Status != c.status || (got.Failure == Broken) != (c.status == 0) {
				t.Errorf("got %d, %q, %v; want %d", got.Status, got.Failure, got.Err, c.status)
			}
			if string(got.Body) != c.body && (c.forever == "" || !strings.HasPrefix(c.body, string(got.Body))) {
				t.Errorf("got %d bytes of body, want %d", len(got.Body), len(c.body))
			}
		})
	}
}

func TestEarlyRefusalIsTheAnswer(t *testing.T) {
	for _, closes := range []bool{true, false} {
		dial := serve(t, func(conn net.Conn) {
			_, _ = conn.Read(make([]byte, 1))
			send(conn, "HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n")
			if !closes {
				<-t.Context().Done()
			}
		})
		if got := NewSocket(dial).Exchange(t.Context(), post(strings.Repeat("x", 16<<20), Manner{})); got.Status != http.StatusRequestEntityTooLarge {
			t.Errorf("closes %t: got %+v", closes, got)
		}
	}
}

func TestEarlyAcknowledgementStillGetsTheBody(t *testing.T) {
	received := make(chan string, 1)
	dial := serve(t, func(conn net.Conn) {
		send(conn, noContent)
		received <- readRequest(conn)
	})
	got := NewSocket(dial).Exchange(t.Context(), post("abcdef", Manner{Splits: []int{3}, Pause: 20 * time.Millisecond}))
	if body := <-received; got.Status != http.StatusNoContent || body != "abcdef" {
		t.Errorf("got %+v, and the receiver %q", got, body)
	}
}

func TestClosesWithoutReset(t *testing.T) {
	end := make(chan error, 1)
	dial := serve(t, func(conn net.Conn) {
		readRequest(conn)
		send(conn, fmt.Sprintf("HTTP/1.1 500 Oops\r\nContent-Length: %d\r\n\r\n%s", MaxBody+9000, strings.Repeat("x", MaxBody+9000)))
		_, err := conn.Read(make([]byte, 1))
		end <- err
	})
	NewSocket(dial).Exchange(t.Context(), post("{}", Manner{}))
	if err := <-end; !errors.Is(err, io.EOF) {
		t.Errorf("the receiver saw %v", err)
	}
}

func TestCut(t *testing.T) {
	received := make(chan string, 1)
	dial := serve(t, func(conn net.Conn) {
		text, err := io.ReadAll(conn)
		received <- fmt.Sprint(string(text), " ", err)
		send(conn, "HTTP/1.1 400 Bad Request\r\n\r\n")
	})
	got := NewSocket(dial).Exchange(t.Context(), post("abcdef", Manner{CutAt: 2}))
	if text := <-received; got.Failure != Cut || got.Status != 0 || !strings.HasSuffix(text, "Content-Length: 6\r\n\r\nab <nil>") {
		t.Errorf("got %+v, and the receiver %q", got, text)
	}
}

func TestContextEndsEveryStep(t *testing.T) {
	deaf := serve(t, func(net.Conn) { <-t.Context().Done() })
	for name, c := range map[string]struct {
		dial    dialFunc
		request *Request
	}{
		"dial": {func(ctx context.Context, _, _ string) (net.Conn, error) {
			<-ctx.Done()
			return nil, ctx.Err()
		}, &Request{URL: "http://localhost"}},
		"handshake": {deaf, &Request{URL: "https://receiver.test"}},
		"write":     {deaf, post(strings.Repeat("x", 16<<20), Manner{})},
		"pause":     {deaf, post("ab", Manner{Splits: []int{1}, Pause: time.Hour})},
		"barrier":   {deaf, post("ab", Manner{Barrier: patientBarrier(9), CutAt: 1})},
		"read":      {deaf, post("ab", Manner{})},
	} {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		if got := NewSocket(c.dial).Exchange(ctx, c.request); got.Failure != TimedOut {
			t.Errorf("%s: got %+v, want a timeout", name, got)
		}
		cancel()
		ctx, cancel = context.WithCancel(t.Context())
		time.AfterFunc(20*time.Millisecond, cancel)
		if got := NewSocket(c.dial).Exchange(ctx, c.request); got.Failure != Cancelled {
			t.Errorf("%s: got %+v, want cancelled", name, got)
		}
	}
}

func TestDialErrors(t *testing.T) {
	for want, err := range map[Failure]error{Unreachable: errors.New("refused"), Blocked: &guard.BlockedError{}} {
		var dialled string
		got := NewSocket(func(_ context.Context, _, address string) (net.Conn, error) {
			dialled = address
			return nil, err
		}).Exchange(t.Context(), &Request{URL: "https://[::1]/hook"})
		if got.Failure != want || !errors.Is(got.Err, err) || dialled != "[::1]:443" {
			t.Errorf("dialled %s and got %+v, want %s", dialled, got, want)
		}
	}
}

func TestRedialsAStalledLoopbackDial(t *testing.T) {
	dial, dropped := serve(t, acknowledge), 0
	got := NewSocket(func(ctx context.Context, network, address string) (net.Conn, error) {
		if dropped < 2 {
			dropped++
			<-ctx.Done()
			return nil, ctx.Err()
		}
		return dial(ctx, network, address)
	}).Exchange(t.Context(), &Request{URL: "http://localhost:3000"})
	if got.Status != http.StatusNoContent {
		t.Errorf("got %+v", got)
	}
}

func TestTLS(t *testing.T) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { w.Header().Set("Proto", r.Proto) }))
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	socket := NewSocket(dialOnly(server.Listener.Addr()))
	if got := socket.Exchange(t.Context(), &Request{URL: server.URL}); got.Failure != Unreachable {
		t.Errorf("unknown authority: got %+v", got)
	}
	socket.roots = x509.NewCertPool()
	socket.roots.AddCert(server.Certificate())
	if got := socket.Exchange(t.Context(), &Request{URL: "https://receiver.test"}); got.Failure != Unreachable {
		t.Errorf("wrong name: got %+v", got)
	}
	if got := socket.Exchange(t.Context(), &Request{URL: server.URL}); got.Headers.Get("Proto") != "HTTP/1.1" {
		t.Errorf("trusted: got %+v", got)
	}
}

func FuzzReadAnswer(f *testing.F) {
	f.Add("HTTP/1.1 100 Continue\r\n\r\n" + noContent)
	f.Add("HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + zipped("hello"))
	f.Fuzz(func(t *testing.T, text string) {
		answer, err := readHead(strings.NewReader(text), http.MethodPost)
		if err != nil {
			return
		}
		defer answer.Body.Close()
		if body := readBody(answer); len(body) > MaxBody || answer.StatusCode <= http.StatusContinue {
			t.Errorf("status %d with %d bytes", answer.StatusCode, len(body))
		}
	})
}
