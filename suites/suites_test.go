package suites_test

import (
	"flag"
	"os"
	"testing"

	"github.com/onsi/ginkgo/v2"

	"github.com/hookassay/hookassay/suites/specs"
)

// TestReceiver judges the receiver at HOOKASSAY_TARGET, or else the reference
// receiver. See docs/ginkgo.md.
func TestReceiver(t *testing.T) {
	const description = "hookassay"
	stayOutOfTestCache(t)
	// Go starts a test in its package's folder, but the user's relative paths
	// count from the module's root.
	if _, err := os.Stat("../go.mod"); err == nil {
		t.Chdir("..")
	}
	specs.Register(description, os.Environ())
	ginkgo.RunSpecs(t, description)
}

// stayOutOfTestCache stops `go test` from replaying an old pass. Its cache
// sees neither the receiver nor os.Environ, and it keeps no result whose log
// of inputs is gone.
func stayOutOfTestCache(t *testing.T) {
	t.Helper()
	inputLog := flag.Lookup("test.testlogfile")
	if inputLog == nil || inputLog.Value.String() == "" {
		return
	}
	if err := os.Remove(inputLog.Value.String()); err != nil && os.Getenv("HOOKASSAY_TARGET") != "" {
		t.Fatalf("go test would cache this verdict, so run it with -count=1: %v", err)
	}
}
