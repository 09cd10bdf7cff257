package wire

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"net/http"
	"time"
)

// RoundTripper adapts an http.RoundTripper, such as a mock, which must honour its
// request's context. There is no connection to shape: header names are canonical,
// Splits are ignored, a Barrier holds back the whole request, and CutAt ends the
// body with io.ErrUnexpectedEOF.
func RoundTripper(next http.RoundTripper) Transport { return roundTripper{next} }

type roundTripper struct{ next http.RoundTripper }

func (t roundTripper) Exchange(ctx context.Context, request *Request) Response {
	turn := turnOf(request.Manner)
	defer turn.forfeit()
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	outgoing, err := httpRequest(ctx, request)
	if err != nil {
		return Response{Failure: Blocked, Err: err}
	}
	turn.take(ctx, func() {})
	if ctx.Err() != nil {
		return failed(ctx, Cancelled, ctx.Err())
	}
	start := time.Now()
	answer, err := t.next.RoundTrip(outgoing)
	latency := time.Since(start)
	if err == nil {
		if answer.Body == nil {
			answer.Body = http.NoBody
		}
		defer answer.Body.Close()
	}
	switch {
	case request.Manner.CutAt > 0 && (err == nil || failureOf(err) == Broken):
		return failed(ctx, Cut, errCut)
	case err != nil:
		response := failed(ctx, failureOf(err), err)
		response.Latency = latency
		return response
	}
	defer time.AfterFunc(linger, hangUp).Stop()
	return Response{Status: answer.StatusCode, Headers: answer.Header.Clone(), Body: readBody(answer), Latency: latency}
}

func httpRequest(ctx context.Context, request *Request) (*http.Request, error) {
	head, err := newHead(request)
	if err != nil {
		return nil, err
	}
	head.url.User = nil
	outgoing, err := http.NewRequestWithContext(ctx, head.method, head.url.String(), bytes.NewReader(request.Body))
	if err != nil {
		return nil, err
	}
	if request.Manner.CutAt > 0 {
		outgoing.Body, outgoing.GetBody = io.NopCloser(io.MultiReader(bytes.NewReader(request.sentBody()), cutReader{})), nil
	}
	// net/http keeps these two in fields of their own.
	outgoing.Host = head.headers.Get("Host")
	head.headers.Del("Host")
	head.headers.Del("Content-Length")
	for _, header := range head.headers {
		outgoing.Header.Add(header.Name, header.Value)
	}
	return outgoing, nil
}

type cutReader struct{}

func (cutReader) Read([]byte) (int, error) { return 0, io.ErrUnexpectedEOF }

func failureOf(err error) Failure {
	operation, isOperation := errors.AsType[*net.OpError](err)
	_, isDNS := errors.AsType[*net.DNSError](err)
	_, isCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	network, isNetwork := errors.AsType[net.Error](err)
	switch {
	case isDNS, isCertificate, isOperation && operation.Op == "dial":
		return Unreachable
	case isNetwork && network.Timeout():
		return TimedOut
	default:
		return Broken
	}
}
