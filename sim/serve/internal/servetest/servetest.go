// Package servetest runs a provider and its receivers on loopback, for tests
// that call its API over real HTTP.
package servetest

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/serve"
)

// Rig is a server that lasts as long as its test. Its clock stands still, and
// it sends nothing until Advance is called: "0s" sends what is due.
type Rig struct {
	Server   *serve.Server
	Provider *sim.Provider
	URL      string

	t      testing.TB
	client *http.Client
}

// Start serves the named contract, or the options' Provider if they have one.
func Start(t testing.TB, contractName string, o serve.Options) *Rig {
	t.Helper()
	if o.Provider == nil {
		provider, err := sim.Load(contractName, sim.Options{})
		if err != nil {
			t.Fatal(err)
		}
		o.Provider = provider
	}
	server, err := serve.New(o)
	if err != nil {
		t.Fatal(err)
	}
	listening := httptest.NewServer(server)
	t.Cleanup(listening.Close)
	return &Rig{Server: server, Provider: o.Provider, URL: listening.URL, t: t, client: listening.Client()}
}

// Call makes a request with the server's own key.
func (r *Rig) Call(method, path, body string) (status int, answer gjson.Result) {
	r.t.Helper()
	return r.CallAs(r.Server.Key(), method, path, body)
}

// CallAs makes a request with a key, or with none if it is empty. It may be
// called from any goroutine: a call that gets no answer fails the test, and returns 0.
func (r *Rig) CallAs(key, method, path, body string) (status int, answer gjson.Result) {
	r.t.Helper()
	status, text, err := r.exchange(key, method, path, body)
	if err != nil {
		r.t.Errorf("%s %s: %v", method, path, err)
	}
	return status, gjson.ParseBytes(text)
}

func (r *Rig) exchange(key, method, path, body string) (status int, answer []byte, err error) {
	request, err := http.NewRequestWithContext(r.t.Context(), method, r.URL+path, strings.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	if key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	response, err := r.client.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	answer, err = io.ReadAll(response.Body)
	return response.StatusCode, answer, err
}

// Expect is Call for a request that must get this status, or the test ends.
func (r *Rig) Expect(status int, method, path, body string) gjson.Result {
	r.t.Helper()
	got, answer := r.Call(method, path, body)
	if got != status {
		r.t.Fatalf("%s %s %.200s: got %d, want %d: %s", method, path, body, got, status, answer.Raw)
	}
	return answer
}

// Advance moves the clock, and returns once each attempt on the way is made.
func (r *Rig) Advance(by string) {
	r.t.Helper()
	r.Expect(http.StatusOK, http.MethodPost, "/_sim/clock", fmt.Sprintf(`{"advance": %q}`, by))
}
