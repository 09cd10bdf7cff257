package reports

import (
	"flag"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

// TestMain seeds the property tests. -rapid.seed overrides it.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

func matchGolden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got != strings.ReplaceAll(read(t, path), "\r\n", "\n") {
		t.Errorf("differs from %s (-update rewrites it):\n%s", path, got)
	}
}

func styled(style Style) func(io.Writer, Report) error {
	return func(w io.Writer, report Report) error { return WriteText(w, report, style) }
}

func TestTextOfOneRun(t *testing.T) {
	report := sample(t)
	report.Runs = report.Runs[:1]
	text := render(t, styled(Style{Width: 80}), report)
	matchGolden(t, "one-run.txt", text)
	coloured := render(t, styled(Style{Width: 80, Color: true}), report)
	if coloured == text || regexp.MustCompile("\x1b\\[[0-9;]+m").ReplaceAllString(coloured, "") != text {
		t.Errorf("colour must change nothing else:\n%s", coloured)
	}
}

func TestTextOfSeveralRuns(t *testing.T) {
	report := sample(t)
	again := report.Runs[0]
	again.Contract = "moneylanded"
	report.Runs = append(report.Runs, again)
	matchGolden(t, "several-runs.txt", render(t, styled(Style{}), report))
}

func TestNoVerdictIsOneSentence(t *testing.T) {
	run := sample(t).Runs[1]
	if got := render(t, styled(Style{}), Report{Runs: []Run{run}}); got != "ERROR  "+run.Error+"\n" {
		t.Errorf("got %q", got)
	}
}

func TestLessonShortensLongEvidence(t *testing.T) {
	trial := Trial{Exchanges: slices.Repeat([]Exchange{{Label: "attempt", Status: 302, ResponseHeaders: []Header{{"location", "/login"}}}}, 30)}
	var out strings.Builder
	if err := WriteLesson(&out, Check{Status: Fail, Lesson: &Lesson{Trials: slices.Repeat([]Trial{trial}, 5)}}, Style{}); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]int{"Location: /login": 30, "20 more requests": 3, "2 more trials": 1} {
		if got := strings.Count(out.String(), text); got != want {
			t.Errorf("%q appears %d times, want %d", text, got, want)
		}
	}
}

func TestDuration(t *testing.T) {
	for seconds, want := range map[float64]string{
		0: "0s", 0.0002: "<1ms", 0.0034: "3ms", 1.26: "1.3s", 70: "1m10s", 600: "10m", 36000: "10h", 166200: "46h10m",
	} {
		if got := duration(seconds); got != want {
			t.Errorf("%v: got %s, want %s", seconds, got, want)
		}
	}
}

func TestPrintable(t *testing.T) {
	for text, want := range map[string]string{
		`héllo 世界 "a\b" ::1`:   `héllo 世界 "a\b" ::1`,
		"a\r\n\x1b[2J\u009b":   `a\r\n\x1b[2J\u009b`,
		"\u202eabc\u2028\xff":  `\u202eabc\u2028\xff`,
		"  ::error::x":         `  \x3a:error::x`,
		"a ##vso[task.done] b": `a ##vso\x5btask.done] b`,
		"[[ATTACHMENT|/a]]":    `[[ATTACHMENT\x7c/a]]`,
	} {
		if got := Printable(text); got != want || Printable(got) != got {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

var outsideText = rapid.Map(rapid.SliceOf(rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{
	"\n", "\r", " ", "\x1b[31m", "\x00", "\xff", "\u202e", "\uffff", " ::error::", "##[error]", "]]>", "</failure>", "世界", "a long run of words ",
}))), func(parts []string) string { return strings.Join(parts, "") })

// reportHolding has that text wherever a receiver or a user could put it.
func reportHolding(text string) Report {
	headers := []Header{{text, text}, {"Location", text}}
	exchange := Exchange{
		Label: text, Method: text, URL: text, Failure: text, RequestHeaders: headers, ResponseHeaders: slices.Clone(headers),
		RequestBody: text, ResponseBody: text,
	}
	trial := Trial{Label: text, Resource: text, Exchanges: []Exchange{exchange}, Observed: &Observation{State: &text}, Expected: &Observation{State: &text}}
	lesson := &Lesson{Sends: text, Holds: text, Clause: text, Next: text, Advice: text, Rerun: text, Trials: []Trial{trial}}
	return Report{Runs: []Run{
		{Contract: "c", Target: text, Verdict: VerdictFail, Notes: []string{text}, Checks: []Check{
			{ID: "a.fail", Status: Fail, Detail: text, Lesson: lesson},
			{ID: "a.warn", Status: Warn, Detail: text, Lesson: lesson},
			{ID: "a.skip", Status: Skip, Detail: text, Unlock: text},
		}},
		{Verdict: VerdictError, Error: text},
	}}
}

func TestTextKeepsOutsideTextAsText(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		report := reportHolding(outsideText.Draw(rt, "text"))
		report.Runs = report.Runs[:rapid.IntRange(1, 2).Draw(rt, "runs")]
		width := rapid.IntRange(40, 120).Draw(rt, "width")
		for line := range strings.SplitSeq(render(t, styled(Style{Width: width}), report), "\n") {
			if !utf8.ValidString(line) || strings.ContainsFunc(line, func(r rune) bool { return !unicode.IsGraphic(r) }) ||
				strings.HasPrefix(strings.TrimSpace(line), "::error") || strings.Contains(line, "##[") {
				rt.Fatalf("unsafe line %q", line)
			}
			if columns(line) > width && !strings.HasPrefix(line, "  Rerun") {
				rt.Fatalf("wider than %d: %q", width, line)
			}
		}
	})
}
