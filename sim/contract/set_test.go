package contract

import (
	"reflect"
	"slices"
	"testing"
	"time"
)

func with(t *testing.T, c *Contract, set map[string]string) *Contract {
	t.Helper()
	changed, err := c.With(set)
	if err != nil {
		t.Fatal(err)
	}
	return changed
}

func TestWithParsesVariablesByTheirDefaults(t *testing.T) {
	c, err := Parse("c.yaml", []byte(minimal+"variables: {text: a, flag: true, count: 1, list: [], open: null, word: null}"))
	if err != nil {
		t.Fatal(err)
	}
	got := with(t, c, map[string]string{"text": "12", "flag": "false", "variables.count": "2.50", "list": "[1, 2]", "open": "3", "word": `a"b`})
	want := map[string]JSON{"text": `"12"`, "flag": "false", "count": "2.50", "list": "[1,2]", "open": "3", "word": `"a\"b"`}
	if !reflect.DeepEqual(got.Variables, want) {
		t.Errorf("got %v", got.Variables)
	}
}

func TestWithChangesAssumedValuesInACopy(t *testing.T) {
	c := load(t, "molnpay")
	got := with(t, c, map[string]string{
		"retries.jitter": "0", "retries.grid.every": "5s", "statuses.4xx": "permanent",
		"resources.deposit.new_id": "{{uuid}}", "livemode": "false",
	})
	if got.Retries.Jitter != 0 || *got.Retries.Grid != (Grid{Every: 5 * time.Second, FromAttempt: 1}) || got.Resources["deposit"].NewID != "{{uuid}}" {
		t.Errorf("got %+v and %+v", got.Retries, got.Resources)
	}
	if got.Outcome(404) != Permanent || got.OutcomeMark(404) != Assumed || got.Outcome(410) != Disables {
		t.Errorf("got %+v, with 404 %s", got.Statuses, got.OutcomeMark(404))
	}
	if !reflect.DeepEqual(c, load(t, "molnpay")) {
		t.Error("the original changed")
	}
	redirects := with(t, load(t, "moderncollections"), map[string]string{"redirects.follow": "307,308"}).Redirects
	if !slices.Equal(redirects.Follow, []int{307, 308}) || redirects.MaxRequests != 10 {
		t.Errorf("got %+v", redirects)
	}
}

func TestWithRefuses(t *testing.T) {
	for _, c := range [][4]string{
		{"molnpay", "timeout", "1s", "--set timeout: this value is documented by MolnPay"},
		{"molnpay", "retries", "{jitter: 0}", "retries.waits is documented by MolnPay"},
		{"molnpay", "statuses.410", "retry", "the outcome of 410 is documented"},
		{"mobazha", "retries.waits", "1s", "taken from Mobazha's source code"},
		{"molnpay", "statuses.404", "Permanent", `did you mean "permanent"?`},
		{"molnpay", "livemode", "yes", "--set livemode: the value must be true or false"},
		{"molnpay", "livemod", "true", `did you mean "livemode"?`},
		{"molnpay", "retrys.jitter", "0", `did you mean "retries.jitter"?`},
		{"moneylanded", "retries.jiter", "0", `did you mean "jitter"?`},
		{"moneylanded", "tenant", "x", "MoneyLanded has no such variable"},
		{"molnpay", "api_version", "1\r\nX: y", "one line"},
		{"molnpay", "retries.jitter", "much", "--set retries.jitter: expected a number"},
		{"molnpay", "retries.jitter", "", "the value is empty"},
		{"molnpay", "retries.jitter", "2", "retries.jitter must be a fraction"},
		{"molnpay", "provenance.documented", "", "only be changed in a contract file"},
		{"molnpay", "events.invoice.paid.data", "{}", "only be changed in a contract file"},
		{"molnpay", "headers.Content-Type", "x", "use --header"},
	} {
		_, err := load(t, c[0]).With(map[string]string{c[1]: c[2]})
		wantError(t, err, c[3])
	}
}

func FuzzWith(f *testing.F) {
	for _, seed := range [][2]string{{"livemode", "false"}, {"retries.grid.every", "1s"}, {"statuses.404", "disable"}, {"probes.plain", "{a: 1}"}} {
		f.Add(seed[0], seed[1])
	}
	c := load(f, "molnpay")
	f.Fuzz(func(t *testing.T, name, value string) {
		got, err := c.With(map[string]string{name: value})
		if err != nil {
			return
		}
		if got.Timeout != c.Timeout || got.Retries.Span() != c.Retries.Span() || got.Outcome(410) != Disables || got.Signing.Signs != c.Signing.Signs {
			t.Fatalf("--set %s=%s changed a documented value", name, value)
		}
	})
}
