package assay_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"testing"

	"github.com/hookassay/hookassay/suites"
	"github.com/hookassay/hookassay/suites/assay"
	"github.com/hookassay/hookassay/suites/observe"
)

// ledger is a careless receiver: it credits a deposit each time that it hears of it.
type ledger struct {
	mu      sync.Mutex
	credits map[string]int
}

func (l *ledger) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	var event struct{ Data struct{ ID string } }
	if json.NewDecoder(r.Body).Decode(&event) == nil {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.credits[event.Data.ID]++
	}
}

func (l *ledger) read(_ context.Context, deposit string) (observe.Reading, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return observe.Reading{Effects: l.credits[deposit]}, nil
}

// An example has no *testing.T, so this one is compiled and not run.
func ExampleTest() {
	_ = func(t *testing.T) { // func TestWebhooks(t *testing.T)
		app := &ledger{credits: map[string]int{}}
		assay.Test(t, suites.Options{Contract: "molnpay", Handler: app, Observer: observe.Func(app.read)})
	}
}

// Outside a test, suites.Run takes the same options.
func Example_withoutATest() {
	app := &ledger{credits: map[string]int{}}
	run := suites.Run(context.Background(), suites.Options{
		Contract: "molnpay", Handler: app, Observer: observe.Func(app.read), Only: []string{"dedupe.exact"},
	})
	for _, check := range run.Checks {
		if check.ID == "delivery.accepts" || check.ID == "dedupe.exact" {
			fmt.Println(check.ID, check.Status)
		}
	}
	// Output:
	// delivery.accepts pass
	// dedupe.exact fail
}
