package specs

import (
	"errors"
	"strings"

	"github.com/onsi/ginkgo/v2"

	"github.com/hookassay/hookassay/reports"
	"github.com/hookassay/hookassay/suites/config"
	"github.com/hookassay/hookassay/suites/internal/gotest"
)

// runEntry begins the name of the hidden entry that carries a contract's run
// to the process that writes the reports.
const runEntry = "hookassay run of "

func publish(contractName string, report reports.Report) error {
	var text strings.Builder
	if err := reports.WriteJSON(&text, report); err != nil {
		return err
	}
	ginkgo.AddReportEntry(runEntry+contractName, text.String(), ginkgo.ReportEntryVisibilityNever)
	return nil
}

// collect returns the run that a container published, in whichever process.
func (c *container) collect(suite ginkgo.Report) reports.Run {
	for _, spec := range suite.SpecReports {
		for _, entry := range spec.ReportEntries {
			if entry.Name != runEntry+c.name {
				continue
			}
			report, err := reports.ReadJSON(strings.NewReader(entry.StringRepresentation()))
			if err != nil {
				return c.settings.NoVerdict(c.name, err)
			}
			return report.Runs[0]
		}
	}
	return c.settings.NoVerdict(c.name, errors.New("the suite ended before this contract was judged"))
}

// conclude writes the reports, and returns whatever must fail the suite that
// no spec has shown.
func conclude(settings *config.Settings, containers []*container, suite ginkgo.Report) string {
	var runs []reports.Run
	var complaints []string
	for _, c := range containers {
		if !c.wanted() {
			continue
		}
		run := c.collect(suite)
		runs = append(runs, run)
		if run.Verdict == reports.VerdictError && suite.SuiteSucceeded {
			complaints = append(complaints, gotest.NoVerdict(run))
		}
		for _, check := range run.Checks {
			if check.Status == reports.Fail && suite.SuiteSucceeded {
				complaints = append(complaints, c.name+": "+gotest.Lesson(check))
			}
		}
	}
	if err := settings.Reports.Write(settings.Report(runs...)); err != nil {
		complaints = append(complaints, err.Error())
	}
	return strings.Join(complaints, "\n\n")
}
