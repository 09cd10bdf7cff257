package reports

import (
	"encoding/xml"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestJUnit(t *testing.T) {
	matchGolden(t, "junit.xml", render(t, WriteJUnit, sample(t)))
}

func TestJUnitOfNothingIsAnError(t *testing.T) {
	if text := render(t, WriteJUnit, Report{}); !strings.Contains(text, `errors="1"`) || !strings.Contains(text, "<error ") {
		t.Error(text)
	}
}

func TestJUnitKeepsOutsideTextAsText(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		report := reportHolding(outsideText.Draw(rt, "text"))
		var got junitReport
		if err := xml.Unmarshal([]byte(render(t, WriteJUnit, report)), &got); err != nil {
			rt.Fatal(err)
		}
		cases := got.Suites[0].Cases
		if len(got.Suites) != 2 || len(cases) != 3 || cases[0].Failure.Message != prose(report.Runs[0].Checks[0].Detail) {
			rt.Fatalf("got %+v", got)
		}
	})
}
