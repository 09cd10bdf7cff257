//go:build integration

package assay_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// consumer is the folder of a copy of the module in testdata/consumer.
type consumer string

// newConsumer leaves it to the go command to complete the copy's go.mod, so
// that the original need not follow this module's dependencies.
func newConsumer(t *testing.T) consumer {
	t.Helper()
	folder := t.TempDir()
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	if err := os.CopyFS(folder, os.DirFS("../testdata/consumer")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("ROOT", root)
	t.Setenv("GOFLAGS", "-mod=mod")
	t.Setenv("GOWORK", "off")
	t.Setenv("GINKGO_NO_COLOR", "1")
	c := consumer(folder)
	c.expect(t, true, `cp "$ROOT/go.sum" . && go mod edit -replace "github.com/hookassay/hookassay=$ROOT" && go vet .`)
	return c
}

// expect runs a shell command, and checks how it ends and what it says.
func (c consumer) expect(t *testing.T, passes bool, line string, says ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "sh", "-c", line)
	command.Dir = string(c)
	output, err := command.CombinedOutput()
	if (err == nil) != passes {
		t.Fatalf("%s ended with %v:\n%s", line, err, output)
	}
	for _, text := range says {
		if !strings.Contains(string(output), text) {
			t.Errorf("%s does not say %q:\n%s", line, text, output)
		}
	}
	return string(output)
}

func firstRerun(t *testing.T, output string) string {
	t.Helper()
	found := regexp.MustCompile(`Rerun  (go test .*example.com/shop .*)`).FindStringSubmatch(output)
	if found == nil {
		t.Fatalf("no rerun line in:\n%s", output)
	}
	return found[1]
}

func TestIntegrationFromAnotherModule(t *testing.T) {
	const forgetful, wrongSecret = "SHOP_DEFECT=forgetful ", "SHOP_DEFECT=wrong-secret "
	c := newConsumer(t)

	t.Run("plain", func(t *testing.T) {
		c.expect(t, true, "go test -v -run 'TestHandler|TestURL'",
			"PASS: TestHandler/dedupe.concurrent", "PASS: TestHandler/delivery.split-body", "PASS: TestHandler/durability.outage",
			"PASS: TestHandler/ordering.permutations", "SKIP: TestHandler/delivery.public-url", "PASS: TestURL/dedupe.retry")
		output := c.expect(t, false, forgetful+"go test -run TestHandler/dedupe", "FAIL: TestHandler/dedupe.exact", "FAIL: TestHandler/dedupe.retry")
		if again := c.expect(t, false, forgetful+firstRerun(t, output), "dedupe.exact"); strings.Contains(again, "dedupe.retry") {
			t.Errorf("the rerun did more:\n%s", again)
		}
		output = c.expect(t, false, wrongSecret+"go test -run TestHandler/signature.missing", "delivery.accepts", "401")
		c.expect(t, false, wrongSecret+firstRerun(t, output), "FAIL: TestHandler/delivery.accepts")
	})

	t.Run("ginkgo", func(t *testing.T) {
		const suite = "go test -v -run TestSuite "
		c.expect(t, true, suite+"-ginkgo.label-filter='branch && hookassay'", "3 Passed")
		c.expect(t, true, suite+"-ginkgo.label-filter='shop && branch && dedupe'", "2 Passed")
		c.expect(t, true, suite+"-ginkgo.focus='^Shop a branch.*dedupe.retry'", "1 Passed")
		c.expect(t, false, wrongSecret+suite+"-ginkgo.label-filter=signature.missing -ginkgo.flake-attempts=2", "delivery.accepts", "2 Failed")
		output := c.expect(t, false, forgetful+suite+"-ginkgo.label-filter=branch", "1 Failed", "Also failed: dedupe.retry")
		c.expect(t, false, forgetful+firstRerun(t, output), "Will run 1 of", "1 Failed")

		const parallel = "go run github.com/onsi/ginkgo/v2/ginkgo --procs=2 --label-filter='dedupe.exact || dedupe.retry' . -- -test.run=TestSuite"
		c.expect(t, true, parallel, "4 Passed")
		c.expect(t, false, forgetful+parallel, "3 Failed")
	})

	t.Run("sender", func(t *testing.T) {
		c.expect(t, true, "go test -v -run 'TestSignedBody|TestLadder'", "PASS: TestSignedBody", "PASS: TestLadder")
		c.expect(t, false, forgetful+"go test -run TestLadder", "booked 10 times in 10 attempts")
	})
}
