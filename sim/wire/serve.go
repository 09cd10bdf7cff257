package wire

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log"
	"net"
	"net/http"
	"runtime/debug"
	"sync"
	"time"
)

const (
	// stopPatience bounds the wait for a handler that ignores its request's context.
	stopPatience = 5 * time.Second
	// A direction of a connection holds this many writes, each of at most this size.
	bufferedWrites, bufferedWriteSize = 256, 16 << 10
	// Clients get their ports from the dynamic range.
	firstClientPort, clientPorts = 49152, 16384
)

// Serve runs a handler under net/http in memory. The socket reaches it at any
// http:// URL, and opens no real connection. A panic breaks its connection, and
// only the first is logged. stop ends every request and waits for the handler
// to return; from then on it is unreachable.
func Serve(h http.Handler) (socket *Socket, stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	listener := &memoryListener{ctx: ctx, cancel: cancel, dials: make(chan chan net.Conn)}
	server := &http.Server{ //nolint:gosec // Only our own socket connects, and it bounds each exchange.
		Handler:     logFirstPanic(h),
		ErrorLog:    log.New(io.Discard, "", 0),
		BaseContext: func(net.Listener) context.Context { return ctx },
		ConnState: func(_ net.Conn, state http.ConnState) {
			switch state {
			case http.StateNew:
				listener.running.Add(1)
			case http.StateClosed, http.StateHijacked:
				listener.running.Done()
			}
		},
	}
	listener.running.Go(func() { _ = server.Serve(listener) })
	return NewSocket(listener.dial), sync.OnceFunc(func() {
		_ = server.Close()
		cancel()
		ended := make(chan struct{})
		go func() {
			listener.running.Wait()
			close(ended)
		}()
		wait(context.Background(), ended, stopPatience)
	})
}

func logFirstPanic(next http.Handler) http.Handler {
	var first sync.Once
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		defer func() {
			cause := recover()
			if cause == nil {
				return
			}
			if err, _ := cause.(error); !errors.Is(err, http.ErrAbortHandler) {
				first.Do(func() { log.Printf("the handler panicked (later panics are not logged): %v\n%s", cause, debug.Stack()) })
			}
			panic(http.ErrAbortHandler)
		}()
		next.ServeHTTP(w, r)
	})
}

// memoryListener makes each connection in Accept, so that every goroutine is
// counted before the server's own has ended.
type memoryListener struct {
	ctx      context.Context
	cancel   context.CancelFunc
	dials    chan chan net.Conn
	accepted int
	running  sync.WaitGroup
}

func (l *memoryListener) dial(ctx context.Context, _, _ string) (net.Conn, error) {
	made := make(chan net.Conn, 1)
	select {
	case l.dials <- made:
		return <-made, nil
	case <-l.ctx.Done():
		return nil, errors.New("the handler is no longer served")
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *memoryListener) Accept() (net.Conn, error) {
	select {
	case made := <-l.dials:
		l.accepted++
		client := loopback(firstClientPort + l.accepted%clientPorts)
		requestsIn, requestsOut := l.bufferedPipe()
		answersIn, answersOut := l.bufferedPipe()
		made <- &memoryConn{answersOut, requestsIn, client, l.Addr()}
		return &memoryConn{requestsOut, answersIn, l.Addr(), client}, nil
	case <-l.ctx.Done():
		return nil, net.ErrClosed
	}
}

func (l *memoryListener) Close() error {
	l.cancel()
	return nil
}

func (l *memoryListener) Addr() net.Addr { return loopback(80) }

func loopback(port int) net.Addr { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port} }

// bufferedPipe is one direction of a connection. On a bare net.Pipe, a handler
// that has yet to read its body would hold up the release of a whole Barrier.
func (l *memoryListener) bufferedPipe() (writing, reading net.Conn) {
	writing, inlet := net.Pipe()
	outlet, reading := net.Pipe()
	queue := make(chan []byte, bufferedWrites)
	l.running.Go(func() {
		defer close(queue)
		defer context.AfterFunc(l.ctx, func() { _ = inlet.Close() })()
		for buffer := make([]byte, bufferedWriteSize); ; {
			n, err := inlet.Read(buffer)
			if err != nil {
				return
			}
			queue <- bytes.Clone(buffer[:n])
		}
	})
	l.running.Go(func() {
		defer outlet.Close()
		defer context.AfterFunc(l.ctx, func() { _ = outlet.Close() })()
		for piece := range queue {
			if _, err := outlet.Write(piece); err != nil {
				_ = inlet.Close()
			}
		}
	})
	return writing, reading
}

// memoryConn has a pipe for each direction, so that one can be closed alone.
type memoryConn struct {
	reading, writing net.Conn
	local, remote    net.Addr
}

func (c *memoryConn) Read(p []byte) (int, error)         { return c.reading.Read(p) }
func (c *memoryConn) Write(p []byte) (int, error)        { return c.writing.Write(p) }
func (c *memoryConn) CloseWrite() error                  { return c.writing.Close() }
func (c *memoryConn) Close() error                       { return errors.Join(c.writing.Close(), c.reading.Close()) }
func (c *memoryConn) LocalAddr() net.Addr                { return c.local }
func (c *memoryConn) RemoteAddr() net.Addr               { return c.remote }
func (c *memoryConn) SetReadDeadline(t time.Time) error  { return c.reading.SetReadDeadline(t) }
func (c *memoryConn) SetWriteDeadline(t time.Time) error { return c.writing.SetWriteDeadline(t) }

func (c *memoryConn) SetDeadline(t time.Time) error {
	return errors.Join(c.SetReadDeadline(t), c.SetWriteDeadline(t))
}
