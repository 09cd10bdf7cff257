package servetest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"

	"github.com/tidwall/gjson"
)

// Receiver answers every request with one status, and keeps them all.
type Receiver struct {
	URL string

	mutex    sync.Mutex
	status   int
	requests []Request
}

// Request is what a Receiver got.
type Request struct {
	Header http.Header
	Body   []byte
	// Status is what it answered.
	Status int
}

// Get reads a dotted path in the body.
func (r Request) Get(path string) gjson.Result { return gjson.GetBytes(r.Body, path) }

// Receiver starts a receiver that answers 200. The caller registers its URL.
func (r *Rig) Receiver() *Receiver {
	receiver := &Receiver{status: http.StatusOK}
	listening := httptest.NewServer(http.HandlerFunc(receiver.take))
	r.t.Cleanup(listening.Close)
	receiver.URL = listening.URL + "/hook"
	return receiver
}

func (r *Receiver) take(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		panic(http.ErrAbortHandler)
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.requests = append(r.requests, Request{Header: request.Header, Body: body, Status: r.status})
	w.WriteHeader(r.status)
}

// SetStatus changes the answer to later requests.
func (r *Receiver) SetStatus(status int) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.status = status
}

// Requests returns what has arrived, oldest first.
func (r *Receiver) Requests() []Request {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return slices.Clone(r.requests)
}
