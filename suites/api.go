package suites

import (
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/guard"
	"github.com/hookassay/hookassay/sim/serve"
)

// openAPI listens before the receiver starts, which may be before its contract is known.
func (w *world) openAPI(o Options) error {
	switch {
	case o.APIListen == "" && o.APIKey == "":
		return nil
	case o.APIListen == "" || o.APIKey == "":
		return errors.New("--api-listen and --api-key go together: choose any key, and have the receiver send it as a Bearer token")
	}
	listener, err := guard.Listen(o.APIListen)
	if err != nil {
		return fmt.Errorf("--api-listen: %w", err)
	}
	var routes atomic.Pointer[http.Handler]
	routes.Store(new(http.NotFoundHandler()))
	server := &http.Server{
		Handler:           http.HandlerFunc(func(to http.ResponseWriter, r *http.Request) { (*routes.Load()).ServeHTTP(to, r) }),
		ReadHeaderTimeout: time.Minute,
	}
	go func() { _ = server.Serve(listener) }() // It ends only with Close.
	w.closers = append(w.closers, listener.Close, server.Close)

	w.Ledger = sim.NewLedger()
	w.ServeAPI = func(provider *sim.Provider) error {
		handler, err := serve.Resources(provider, w.Ledger, o.APIKey)
		if err != nil {
			return fmt.Errorf("--api-listen: %w", err)
		}
		routes.Store(&handler)
		return nil
	}
	if o.OnAPI != nil {
		o.OnAPI("http://" + listener.Addr().String())
	}
	return nil
}
