package contract

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/hookassay/hookassay/sim/yamlfile"
)

func load(t testing.TB, name string) *Contract {
	t.Helper()
	c, err := Load(name)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func data(t *testing.T, c *Contract, name string) gjson.Result {
	t.Helper()
	event, err := c.Event(name)
	if err != nil {
		t.Fatal(err)
	}
	return gjson.Parse(string(event.Data))
}

func eachContract(t *testing.T, test func(*testing.T, *Contract)) {
	for _, name := range Names() {
		t.Run(name, func(t *testing.T) { test(t, load(t, name)) })
	}
}

func TestNames(t *testing.T) {
	for _, name := range []string{"mobazha", "moderncollections", "molnpay", "moneylanded"} {
		if !slices.Contains(Names(), name) || load(t, name).Name != name {
			t.Errorf("%s is not built in under its own name", name)
		}
	}
}

func TestVectorsFollowFromTheSigningTemplates(t *testing.T) {
	eachContract(t, func(t *testing.T, c *Contract) {
		if len(c.Vectors) == 0 || c.Vectors[0].Secret != c.Signing.TestSecret {
			t.Fatal("the first vector must use the test secret")
		}
		for _, v := range c.Vectors {
			parts := strings.NewReplacer("{{timestamp}}", v.Timestamp, "{{delivery.id}}", v.DeliveryID, "{{body}}", v.Body)
			mac := hmac.New(sha256.New, []byte(v.Secret))
			mac.Write([]byte(parts.Replace(c.Signing.Signs)))
			item := strings.ReplaceAll(c.Signing.Item, "{{digest}}", hex.EncodeToString(mac.Sum(nil)))
			if got := strings.ReplaceAll(parts.Replace(c.Signing.Value), "{{signatures}}", item); got != v.Signature {
				t.Errorf("got %s, want %s", got, v.Signature)
			}
		}
	})
}

func TestTheControlIsPlainAndCanBeProbed(t *testing.T) {
	eachContract(t, func(t *testing.T, c *Contract) {
		control := data(t, c, c.DefaultEvent)
		if text := control.Raw + string(c.Body.Envelope); strings.ContainsFunc(text, func(r rune) bool { return r > '~' || strings.ContainsRune(`&<>\`, r) }) {
			t.Errorf("not plain ASCII: %s", text)
		}
		for _, paths := range [][]string{c.Probes.Text, c.Probes.OpenEnum} {
			if control.Get(strings.TrimPrefix(paths[0], "data.")).Type != gjson.String {
				t.Errorf("the default event has no text at %s", paths[0])
			}
		}
	})
}

// An unmarked value counts as assumed, but a built-in contract must say why.
func TestEveryValueIsMarked(t *testing.T) {
	eachContract(t, func(t *testing.T, c *Contract) {
		isMarked := func(path string) bool { _, marked := c.Provenance.exactly(path); return marked }
		for section, value := range yamlfile.Fields(reflect.ValueOf(c).Elem()) {
			if value.IsZero() || isMarked(section) || slices.Contains([]string{"format", "name", "title", "provenance"}, section) {
				continue
			}
			var parts []string
			switch {
			case section == "events":
				for _, event := range c.Events {
					parts = append(parts, "."+event.Type())
				}
			case value.Kind() == reflect.Struct:
				for key := range yamlfile.Fields(value) {
					parts = append(parts, "."+key)
				}
			default:
				parts = []string{""}
			}
			for _, part := range parts {
				if !isMarked(section + part) {
					t.Errorf("%s%s has no mark", section, part)
				}
			}
		}
	})
}

func TestClausesCoverWhatApplies(t *testing.T) {
	eachContract(t, func(t *testing.T, c *Contract) {
		absent := map[Topic]bool{
			Destination: c.URLRules == nil, Rotating: c.Signing.Rotation == nil, KeyIDs: c.Signing.KeyID == "",
			Freshness: c.Signing.Tolerance == nil, Replaying: c.Replay == nil, FanningOut: c.FanOut == nil,
		}
		for _, topic := range topics {
			clause := c.Clauses[Topic(topic)]
			if (clause == "") != absent[Topic(topic)] {
				t.Errorf("%s: clause %q, but absent is %v", topic, clause, absent[Topic(topic)])
			}
			if c.Mark("clauses."+topic) == Assumed && !strings.Contains(clause, "assumed") {
				t.Errorf("%s does not say that it is assumed", topic)
			}
		}
	})
}

func TestLaddersAndStatuses(t *testing.T) {
	for name, want := range map[string]struct {
		attempts, events int
		span             time.Duration
		notRetried       map[int]Outcome
		assumed          []int
	}{
		"molnpay":           {10, 6, 166950 * time.Second, map[int]Outcome{410: Disables}, []int{302, 400, 408, 429}},
		"mobazha":           {5, 24, 450 * time.Second, nil, nil},
		"moderncollections": {5, 7, 156 * time.Minute, map[int]Outcome{400: Permanent, 410: Permanent}, []int{302}},
		"moneylanded":       {6, 9, 756 * time.Second, nil, nil},
	} {
		c := load(t, name)
		if len(c.Retries.Waits)+1 != want.attempts || c.Retries.Span() != want.span || len(c.Events) != want.events {
			t.Errorf("%s: waits %v, %d events", name, c.Retries.Waits, len(c.Events))
		}
		if c.Outcome(200) != Succeeded || c.Outcome(299) != Succeeded || c.Outcome(0) != Retried || c.Outcome(2000) != Retried {
			t.Errorf("%s: only a 2xx succeeds", name)
		}
		for _, status := range []int{302, 400, 408, 410, 429, 500} {
			outcome := want.notRetried[status]
			fill(&outcome, Retried)
			if c.Outcome(status) != outcome || (c.OutcomeMark(status) == Assumed) != slices.Contains(want.assumed, status) {
				t.Errorf("%s: %d is %s (%s)", name, status, c.Outcome(status), c.OutcomeMark(status))
			}
		}
	}
}

func TestKeyOrder(t *testing.T) {
	const paid = "intent_id status list_paise page_url expires_at paid_paise discount_paise evidence rrn payer_vpa payer_name confirmed_at"
	const parties = "buyerName buyerID buyerAvatar vendorName vendorID vendorAvatar thumbnail title"
	for _, want := range [][3]string{
		{"moneylanded", "payment.confirmed", paid},
		{"moneylanded", "payment.confirmed/late", paid + " late"},
		{"moneylanded", "payment.stale", "intent_id credit candidates"},
		{"moderncollections", "placement.status_changed", "placement_id previous_status new_status recovered_amount fee_amount facts"},
		{"mobazha", "order.funded", "notificationID type tenantID buyerName buyerID buyerAvatar listingType orderID price slug thumbnail title"},
		{"mobazha", "order.shipped", "notificationID type orderID thumbnail vendorName vendorID vendorAvatar"},
		{"mobazha", "order.stale_warning", "notificationID type orderID state stuckFor " + parties},
		{"mobazha", "order.protection_reminder", "orderID type daysRemaining " + parties},
		{"mobazha", "dispute.closed", "notificationID type orderID thumbnail otherPartyID otherPartyName otherPartyAvatar buyer buyerRefunded"},
	} {
		var got []string
		for _, key := range data(t, load(t, want[0]), want[1]).Get("@keys").Array() {
			got = append(got, key.Str)
		}
		if strings.Join(got, " ") != want[2] {
			t.Errorf("%s: got %v", want[1], got)
		}
	}
}

func TestPlacementStatusesChain(t *testing.T) {
	c := load(t, "moderncollections")
	for i, name := range c.Lifecycle[1:] {
		if before, after := data(t, c, c.Lifecycle[i]), data(t, c, name); after.Get("previous_status").Str != before.Get("new_status").Str {
			t.Errorf("%s does not follow %s", name, c.Lifecycle[i])
		}
	}
}

func TestEvent(t *testing.T) {
	c := load(t, "moderncollections")
	if event, _ := c.Event("placement.status_changed"); event.Name != c.DefaultEvent {
		t.Errorf("a bare type gave %s", event.Name)
	}
	c.DefaultEvent = "webhook.test"
	if event, _ := c.Event("placement.status_changed"); event != c.Events[0] {
		t.Errorf("a bare type that is not the default's gave %s", event.Name)
	}
	_, err := c.Event("webhook.tset")
	wantError(t, err, `Modern Collections has no event "webhook.tset"; did you mean "webhook.test"?`)
}

func TestMark(t *testing.T) {
	c := load(t, "molnpay")
	for path, want := range map[string]Mark{
		"retries.waits": Documented, "retries.jitter": Assumed, "signing.tolerance.past": Documented,
		"events.invoice.paid": Assumed, "events.invoice.underpaid/second": Documented,
		"events.deposit.confirmed.data.amount": Assumed, "timeouts": Assumed, "": Assumed,
	} {
		if got := c.Mark(path); got != want {
			t.Errorf("%s is %s, want %s", path, got, want)
		}
	}
	if got := load(t, "mobazha").Mark("redirects.follow"); got != FromSource {
		t.Errorf("Mobazha's redirects are %s", got)
	}
}

func TestDedupeWindow(t *testing.T) {
	for name, want := range map[string]time.Duration{
		"moderncollections": 23*time.Hour + 55*time.Minute,
		"molnpay":           46*time.Hour + 22*time.Minute + 30*time.Second,
		"moneylanded":       (1 + 5 + 330 + 300 + 900) * time.Second,
		"mobazha":           (35 + 65 + 125 + 245) * time.Second,
	} {
		if got := load(t, name).DedupeWindow(); got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
	}
}

func TestPersonalFieldsCanBeFoundInALog(t *testing.T) {
	eachContract(t, func(t *testing.T, c *Contract) {
		for _, path := range c.Probes.Personal {
			if !slices.ContainsFunc(c.Events, func(e Event) bool {
				return len(data(t, c, e.Name).Get(strings.TrimPrefix(path, "data.")).Str) >= 12
			}) {
				t.Errorf("no event has a distinctive value at %s", path)
			}
		}
	})
}
