package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hookassay/hookassay/reports"
	"github.com/hookassay/hookassay/sim/contract"
)

// explanation words a contract, and marks whatever its provider does not document.
type explanation struct {
	table
	c *contract.Contract
}

func explainContract(w io.Writer, c *contract.Contract) error {
	e := explanation{newTable(w), c}
	e.row(c.Title + " (--contract " + c.Name + ")")
	for _, section := range []func(){e.signing, e.answers, e.ladder, e.endpoints, e.events, e.provenance} {
		section()
	}
	return e.Flush()
}

func (e explanation) heading(title string) {
	e.row()
	e.row(title)
}

// mark gives the weakest standing among the values at these paths.
func (e explanation) mark(paths ...string) string {
	mark := ""
	for _, path := range paths {
		if e.c.Mark(path) == contract.Assumed {
			return " [assumed]"
		}
		if e.c.Mark(path) == contract.FromSource && mark == "" {
			mark = " [from source]"
		}
		for assumed := range e.c.Provenance.Assumed {
			if strings.HasPrefix(assumed, path+".") {
				mark = " [partly assumed]"
			}
		}
	}
	return mark
}

func (e explanation) fact(label, text string, paths ...string) {
	if text != "" {
		e.row("  "+label, text+e.mark(paths...))
	}
}

func (e explanation) signing() {
	s := e.c.Signing
	e.heading("Signing")
	e.fact("Header", s.Header+": "+s.Value, "signing.header", "signing.value")
	e.fact("Each signature", s.Item, "signing.item")
	e.fact("Digest", fmt.Sprintf("%s of %s", s.Algorithm, s.Signs), "signing.algorithm", "signing.signs")
	e.fact("Encoding", s.Encoding, "signing.encoding")
	if s.Tolerance != nil {
		e.fact("Oldest timestamp", span(s.Tolerance.Past)+" ago", "signing.tolerance.past")
		e.fact("Newest timestamp", span(s.Tolerance.Future)+" ahead", "signing.tolerance.future")
	}
	if s.Rotation != nil {
		e.fact("Rotation", "the old secret signs beside the new one for "+span(s.Rotation.Overlap), "signing.rotation")
	}
	// These are public, and the receiver must know them if --secret is left out.
	e.fact("Test secret", s.TestSecret)
	if e.c.FanOut != nil {
		e.fact("Partner's test secret", e.c.FanOut.TestSecret)
	}
}

func (e explanation) answers() {
	s := e.c.Statuses
	e.heading("Answers")
	e.fact("Timeout", span(e.c.Timeout), "timeout")
	e.fact("Delivered", strings.Join(s.Success, ", "), "statuses.success")
	e.fact("Never retried", strings.Join(s.Permanent, ", "), "statuses.permanent")
	e.fact("Disables the endpoint", strings.Join(s.Disable, ", "), "statuses.disable")
	e.fact("Retried", strings.Join(s.Retry, ", "), "statuses.retry")
	e.fact("Any other, or none", "retried")
	redirects := "not followed"
	if follow := e.c.Redirects.Follow; len(follow) > 0 {
		redirects = "follows " + numbers(follow) + "; only 307 and 308 keep the body"
	}
	e.fact("Redirects", redirects, "redirects")
}

func (e explanation) ladder() {
	r := e.c.Retries
	e.heading(fmt.Sprintf("Ladder: %s over %s", reports.Counted(len(r.Waits)+1, "attempt"), span(r.Span())))
	e.row("  Attempt", "Wait", "Since the first")
	e.row("  1", "-", "0s")
	var elapsed time.Duration
	for i, wait := range r.Waits {
		elapsed += wait
		e.row("  "+strconv.Itoa(i+2), span(wait)+e.mark("retries.waits."+strconv.Itoa(i)), span(elapsed))
	}
	if r.Jitter > 0 {
		e.row(fmt.Sprintf("  Each wait varies by up to %.4g%%, either way.%s", 100*r.Jitter, e.mark("retries.jitter")))
	}
	if r.Grid != nil {
		e.row(fmt.Sprintf("  From attempt %d, each also waits for a job that runs every %s.%s",
			max(r.Grid.FromAttempt, 1), span(r.Grid.Every), e.mark("retries.grid")))
	}
}

func (e explanation) endpoints() {
	c := e.c
	if c.Disabling.ExhaustedInARow == 0 && c.Replay == nil && c.FanOut == nil && c.URLRules == nil {
		return
	}
	e.heading("Endpoints")
	if n := c.Disabling.ExhaustedInARow; n > 0 {
		e.fact("Disabled", "after "+reports.Counted(n, "exhausted ladder")+" in a row", "disabling.exhausted_in_a_row")
	}
	if c.Replay != nil {
		as := "one more attempt"
		if c.Replay.NewDelivery {
			as = "a new delivery"
		}
		e.fact("Manual replay", "as "+as+", from: "+strings.Join(c.Replay.From, ", "), "replay")
	}
	if c.FanOut != nil {
		e.fact("Fan-out", "a partner gets a copy of each event, unless its URL is the same", "fan_out")
	}
	if c.URLRules != nil {
		e.fact("URL rules", urlRules(c.URLRules), "url_rules")
	}
}

func urlRules(r *contract.URLRules) string {
	var rules []string
	if r.HTTPSOnly {
		rules = append(rules, "https only")
	}
	if len(r.Ports) > 0 {
		rules = append(rules, "ports "+numbers(r.Ports))
	}
	if r.NoUserinfo {
		rules = append(rules, "no user or password")
	}
	if len(r.Refuse) > 0 {
		rules = append(rules, "refuses addresses that are "+strings.Join(r.Refuse, ", "))
	}
	return strings.Join(rules, "; ")
}

func (e explanation) events() {
	c := e.c
	e.heading("Events (--event)")
	for _, event := range c.Events {
		role := ""
		switch event.Name {
		case c.DefaultEvent:
			role = " (the default)"
		case c.TestEvent:
			role = " (the test event)"
		}
		e.row("  " + event.Name + role + e.mark("events."+event.Name))
	}
	e.heading("Identity and order")
	e.fact("Dedupe on", c.Fields.EventID, "fields.event_id")
	e.fact("Order by", c.Fields.Order, "fields.order")
	e.fact("Lifecycle", strings.Join(c.Lifecycle, ", "), "lifecycle")
	if len(c.Variables) > 0 {
		e.heading("Variables (--set), with their defaults")
		for _, name := range slices.Sorted(maps.Keys(c.Variables)) {
			e.fact(name, string(c.Variables[name]))
		}
	}
}

func (e explanation) provenance() {
	p := e.c.Provenance
	if len(p.Assumed) > 0 {
		e.heading("Assumed: our readings, which the provider does not document")
		for _, path := range slices.Sorted(maps.Keys(p.Assumed)) {
			e.row("  " + path + ": " + p.Assumed[path])
		}
	}
	if len(p.Sources) > 0 {
		e.heading(strings.TrimSuffix("Sources, read on "+p.Checked, ", read on "))
		for _, source := range p.Sources {
			e.row("  " + source)
		}
	}
}

func numbers(list []int) string {
	texts := make([]string, len(list))
	for i, n := range list {
		texts[i] = strconv.Itoa(n)
	}
	return strings.Join(texts, ", ")
}
