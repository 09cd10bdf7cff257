package scan

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// example is a small tree from testdata. "=== VERDICT: name" starts one, and "--- path" another of its files.
// The verdict is unsafe, safe or unknown, and each line that must be found holds the word UNSAFE.
type example struct {
	name, verdict string
	files         fstest.MapFS
}

func examples(t testing.TB) []example {
	t.Helper()
	lists, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(lists) == 0 {
		t.Fatalf("no examples: %v", err)
	}
	var all []example
	for _, list := range lists {
		content, err := os.ReadFile(list)
		if err != nil {
			t.Fatal(err)
		}
		extension := strings.TrimSuffix(filepath.Base(list), ".txt")
		for _, section := range strings.Split("\n"+string(content), "\n=== ")[1:] {
			title, body, _ := strings.Cut(section, "\n")
			verdict, name, _ := strings.Cut(title, ": ")
			e := example{extension + "/" + name, verdict, fstest.MapFS{}}
			for file := range strings.SplitSeq("hook."+extension+"\n"+body, "\n--- ") {
				path, text, _ := strings.Cut(file, "\n")
				e.files[path] = &fstest.MapFile{Data: []byte(text + "\n")}
			}
			all = append(all, e)
		}
	}
	return all
}

func (e example) check(t interface{ Errorf(string, ...any) }, report Report) {
	var want, got []Finding
	for path, file := range e.files {
		for i, line := range strings.Split(string(file.Data), "\n") {
			if strings.Contains(line, "UNSAFE") {
				want = append(want, Finding{File: path, Line: i + 1})
			}
		}
	}
	for _, finding := range report.Findings {
		place := Finding{File: finding.File, Line: finding.Line}
		if got = append(got, place); !slices.Contains(want, place) {
			t.Errorf("%s: false alarm at %s", e.name, finding)
		}
	}
	for _, place := range want {
		if !slices.Contains(got, place) {
			t.Errorf("%s: missed %s:%d", e.name, place.File, place.Line)
		}
	}
	if report.Conclusive() != (e.verdict != "unknown") || (len(want) > 0) != (e.verdict == "unsafe") || len(report.PassedOver) > 0 {
		t.Errorf("%s: want %s, got %s", e.name, e.verdict, report.Summary())
	}
}

func scanned(t testing.TB, files fstest.MapFS) Report {
	t.Helper()
	report, err := FS(t.Context(), files, Options{})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestConstructs(t *testing.T) {
	for _, e := range examples(t) {
		t.Run(e.name, func(t *testing.T) { e.check(t, scanned(t, e.files)) })
	}
}
