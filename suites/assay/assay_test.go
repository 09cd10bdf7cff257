package assay_test

import (
	"io"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/hookassay/hookassay/reports"
	"github.com/hookassay/hookassay/suites"
	"github.com/hookassay/hookassay/suites/assay"
)

const receiverVariable = "ASSAY_TEST_RECEIVER"

// TestUser is a user's test, which TestEndings runs in a process of its own.
func TestUser(t *testing.T) {
	gullible := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); len(body) > 100<<10 {
			panic(http.ErrAbortHandler)
		}
	})
	o, chosen := map[string]suites.Options{
		"gullible": {Contract: "molnpay", Handler: gullible},
		"absent":   {Contract: "molnpay", Handler: http.NotFoundHandler()},
		"misnamed": {Contract: "nonesuch", Handler: gullible},
	}[os.Getenv(receiverVariable)]
	if !chosen {
		t.Skip("TestEndings runs this")
	}
	var ran []string
	for _, check := range assay.Test(t, o).Checks {
		if !check.Excluded && check.Status != reports.NotApplicable {
			ran = append(ran, check.ID)
		}
	}
	t.Log("ran", ran)
}

func TestEndings(t *testing.T) {
	for name, c := range map[string]struct {
		receiver, filter string
		passes           bool
		says             []string
	}{
		"pass":       {"gullible", "header-case", true, []string{"PASS: TestUser/delivery.header-case", "ran [delivery.accepts delivery.header-case]"}},
		"warn":       {"gullible", "large-body", true, []string{"PASS: TestUser/delivery.large-body", "Rerun"}},
		"skip":       {"gullible", "dedupe.exact", true, []string{"SKIP: TestUser/dedupe.exact", "--observe"}},
		"fail":       {"gullible", "signature.missing", false, []string{"FAIL: TestUser/signature.missing", `-run '^TestUser$/^signature\.missing$'`}},
		"control":    {"absent", "signature.missing", false, []string{"SKIP: TestUser/signature.missing", "delivery.accepts", "404"}},
		"no verdict": {"misnamed", "signature.missing", false, []string{"no verdict: ", "nonesuch"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			command := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=TestUser/"+c.filter)
			command.Env = append(command.Environ(), receiverVariable+"="+c.receiver)
			output, err := command.CombinedOutput()
			if (err == nil) != c.passes {
				t.Errorf("ended with %v:\n%s", err, output)
			}
			for _, text := range c.says {
				if !strings.Contains(string(output), text) {
					t.Errorf("does not say %q:\n%s", text, output)
				}
			}
		})
	}
}
