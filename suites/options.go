// Package suites judges a webhook receiver against a provider's contract.
package suites

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"os"
	"strings"
	"time"

	"golang.org/x/net/http/httpguts"

	"github.com/hookassay/hookassay/reports"
	"github.com/hookassay/hookassay/sim"
	"github.com/hookassay/hookassay/sim/contract"
	"github.com/hookassay/hookassay/sim/guard"
	"github.com/hookassay/hookassay/sim/wire"
	"github.com/hookassay/hookassay/suites/internal/stage"
	"github.com/hookassay/hookassay/suites/observe"
)

// DefaultSettle is the longest wait for the control's effect, unless Options says otherwise.
const DefaultSettle = 10 * time.Second

// DefaultTiming is what signature.constant-time spends while it sees nothing.
const DefaultTiming = 2 * time.Second

// fanOutKey is the one name in Options.Set that describes the receiver and not the contract.
const fanOutKey = "fan_out"

// Options describes one receiver. Each field is the flag of the same name.
type Options struct {
	// Target is the receiver's URL.
	Target string
	// Contract is a built-in name or a file. Left out, it is detected.
	Contract string
	// Secret is the contract's test secret if left out.
	Secret string
	// Set holds contract variables and assumed values by name.
	Set map[string]string

	PartnerTarget, PartnerSecret string
	// Event is the event that the receiver acts on, if not the contract's default.
	Event string
	// Headers are added to every event, each written "Name: value".
	Headers []string
	// Payload is a file with a real body, which becomes the template of events.
	Payload string
	// Handler is a receiver that needs no socket. Target is then its path, or empty.
	Handler http.Handler

	// Observe is the spec of an observer. Observer stands in for one.
	Observe, ObserveQuery, ObserveMatch string
	Observer                            observe.Observer
	// Setup, FaultOn, FaultOff and SetClock are specs of hooks. Hooks stands in for them.
	Setup, FaultOn, FaultOff, SetClock string
	Hooks                              Hooks
	// Exec is a shell command that starts the receiver. Process stands in for one.
	Exec    string
	Process Process
	// Dir is where Exec and cmd: specs run. Left out, it is the current folder.
	Dir string
	// Logs is the receiver's log file. ReadLog stands in for one, and returns all of it.
	Logs    string
	ReadLog func() ([]byte, error)

	PublicURL string
	// Source is the folder of the receiver's code. SourceFS stands in for one.
	Source   string
	SourceFS fs.FS
	// Timing is the time budget of signature.constant-time.
	Timing time.Duration

	// Only and Skip hold globs over check ids.
	Only, Skip []string
	// KnownFailures holds the ids of checks that may fail for now.
	KnownFailures []string
	Settle        time.Duration
	// Strict fails a warning, and a skip that Only and Skip did not ask for.
	Strict      bool
	AllowRemote bool
	Seed        int64

	// Progress hears of each result as it comes.
	Progress func(done, total int, latest reports.Check)
	// Rerun words the command that runs one check again.
	Rerun func(contract, checkID string) string
}

// Sender returns the provider that the options describe and its endpoints, the partner's last.
func (o Options) Sender(ctx context.Context) (*sim.Provider, []sim.Endpoint, error) {
	setting, err := o.detected(ctx)
	if err != nil {
		return nil, nil, err
	}
	endpoints := []sim.Endpoint{*setting.Target}
	if setting.Partner != nil {
		endpoints = append(endpoints, *setting.Partner)
	}
	return setting.Provider, endpoints, nil
}

// detected is setting, with the contract found first if none was named.
func (o Options) detected(ctx context.Context) (setting stage.Setting, err error) {
	if o.Contract == "" {
		if o.Contract, err = Detect(ctx, o); err != nil {
			return setting, err
		}
	}
	return o.setting()
}

// setting checks the options, and turns them into what a run needs.
func (o Options) setting() (setting stage.Setting, err error) {
	setting = stage.Setting{
		Guard: &guard.Guard{AllowRemote: o.AllowRemote}, PublicURL: o.PublicURL,
		Settle: cmp.Or(o.Settle, DefaultSettle), Seed: o.Seed,
		Source: o.SourceFS, Timing: cmp.Or(o.Timing, DefaultTiming),
	}
	if o.Source != "" {
		setting.Source = os.DirFS(o.Source)
	}
	if err := o.checkAlone(); err != nil {
		return setting, err
	}
	terms, err := o.terms()
	if err != nil {
		return setting, err
	}
	event, err := terms.Event(cmp.Or(o.Event, terms.DefaultEvent))
	if err != nil {
		return setting, fmt.Errorf("--event: %w", err)
	}
	if event.Resource == "" && o.Observe != "" {
		return setting, fmt.Errorf("--event %s is about no resource, so --observe has nothing to look up", event.Name)
	}
	setting.Event, setting.SeparateSystems = event.Name, o.Set[fanOutKey] == "separate"
	setting.Target = &sim.Endpoint{URL: strings.TrimSpace(o.Target), Secrets: []string{cmp.Or(o.Secret, terms.Signing.TestSecret)}}
	if setting.Target.Secrets[0] == "" {
		return setting, fmt.Errorf("%s has no test secret, so give --secret", terms.Title)
	}
	if o.PartnerTarget != "" {
		if terms.FanOut == nil {
			return setting, fmt.Errorf("%s sends no partner's copy, so leave --partner-target out", terms.Title)
		}
		secret := cmp.Or(o.PartnerSecret, terms.FanOut.TestSecret)
		setting.Partner = &sim.Endpoint{URL: strings.TrimSpace(o.PartnerTarget), Secrets: []string{secret}, Partner: true}
	}
	if o.Observe != "" {
		if setting.Observer, err = observe.Open(o.Observe, setting.Guard); err != nil {
			return setting, err
		}
	}
	headers, _ := o.headers()
	setting.Provider, err = sim.NewProvider(terms, sim.Options{
		Transport: wire.NewSocket(setting.Guard.DialContext), Seed: o.Seed, Headers: headers,
	})
	return setting, err
}

// checkAlone finds the mistakes that are mistakes under any contract.
func (o Options) checkAlone() error {
	if strings.TrimSpace(o.Target) == "" {
		return errors.New("--target is empty: give the receiver's URL")
	}
	for _, flag := range [][2]string{{"--target", o.Target}, {"--partner-target", o.PartnerTarget}, {"--public-url", o.PublicURL}} {
		if _, err := guard.ParseURL(flag[1]); err != nil && flag[1] != "" {
			return fmt.Errorf("%s: %w", flag[0], err)
		}
	}
	if o.Settle < 0 {
		return errors.New("--settle must be a positive duration, such as 30s")
	}
	if o.Timing < 0 {
		return errors.New("--timing must be a positive duration, such as 10s")
	}
	if folder, err := os.Stat(o.Source); o.Source != "" && (err != nil || !folder.IsDir()) {
		return fmt.Errorf("--source %s is not a folder", o.Source)
	}
	if mode, set := o.Set[fanOutKey]; set && mode != "separate" && mode != "shared" {
		return fmt.Errorf("--set %s is %q, and must be separate or shared", fanOutKey, mode)
	}
	_, err := o.headers()
	return err
}

func (o Options) terms() (*contract.Contract, error) {
	terms, err := contract.Load(o.Contract)
	if err != nil {
		return nil, err
	}
	values := maps.Clone(o.Set)
	delete(values, fanOutKey)
	return terms.With(values)
}

func (o Options) headers() (headers wire.Headers, err error) {
	for i, line := range o.Headers {
		name, value, found := strings.Cut(line, ":")
		name, value = strings.TrimSpace(name), strings.TrimSpace(value)
		if !found || !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			// The line itself may be a bare token.
			return nil, fmt.Errorf("--header number %d must be one line of the form 'Name: value'", i+1)
		}
		headers = append(headers, wire.Header{Name: name, Value: value})
	}
	return headers, nil
}
