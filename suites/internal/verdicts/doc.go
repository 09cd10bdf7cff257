// Package verdicts holds only tests: whole runs against receivers whose faults
// are known. They stand apart because the test binary of package suites is the
// Ginkgo front that users run.
package verdicts
