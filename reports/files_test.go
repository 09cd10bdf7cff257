package reports

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func inTempFolder(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("old.xml", []byte("old"), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestProbeDestroysNothingAndWriteReplaces(t *testing.T) {
	report := sample(t)
	inTempFolder(t)
	files := Files{JUnit: "old.xml", JSON: "a/b/new.json"}
	if err := files.Probe(); err != nil {
		t.Fatal(err)
	}
	if left, err := os.ReadDir("a/b"); err != nil || len(left) > 0 || read(t, files.JUnit) != "old" {
		t.Errorf("the probe left %v, %v and %q", left, err, read(t, files.JUnit))
	}
	if err := files.Write(report); err != nil {
		t.Fatal(err)
	}
	if read(t, files.JUnit) != render(t, WriteJUnit, report) || read(t, files.JSON) != render(t, WriteJSON, report) {
		t.Error("the files do not hold the reports")
	}
}

func TestProbeRefuses(t *testing.T) {
	inTempFolder(t)
	for files, want := range map[Files]string{
		{JUnit: "."}:                          "folder",
		{JSON: "new/"}:                        "folder",
		{JSON: "old.xml/report.json"}:         "--json cannot write",
		{JUnit: "old.xml", JSON: "./old.xml"}: "its own file",
		{JUnit: "new.xml", JSON: "./new.xml"}: "its own file",
	} {
		if err := files.Probe(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: got %v, want %q", files, err, want)
		}
	}
	if left, _ := filepath.Glob("*"); len(left) != 1 || read(t, "old.xml") != "old" {
		t.Errorf("the probes left %v", left)
	}
}

func TestOneBadPathDoesNotCostTheOtherReport(t *testing.T) {
	inTempFolder(t)
	err := Files{JUnit: "old.xml/report.xml", JSON: "report.json"}.Write(Report{})
	if err == nil || !strings.Contains(err.Error(), "--junit") || read(t, "report.json") == "" {
		t.Errorf("got %v", err)
	}
}

// This is what /dev/stdout names when the output is redirected to a log.
func TestReportToStandardOutputKeepsWhatIsThere(t *testing.T) {
	inTempFolder(t)
	log, err := os.OpenFile("old.xml", os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	stdout := os.Stdout
	os.Stdout = log
	err = Files{JSON: "old.xml"}.Write(Report{})
	os.Stdout = stdout
	if got := read(t, "old.xml"); err != nil || got != "old"+render(t, WriteJSON, Report{}) {
		t.Errorf("got %q, %v", got, err)
	}
}
