package reports

import (
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"html"
	"net/url"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestRedactorText(t *testing.T) {
	redactor := NewRedactor("", "abc", "wh/sec+é😀", "first-half", "half-second")
	for text, want := range map[string]string{
		"abc is too short":                      "abc is too short",
		`(wh\/sec\u002B\u00e9\ud83d\ude00)`:     "([redacted])",
		"(wh%2fsec+%c3%a9%F0%9F%98%80)":         "([redacted])",
		"(first-half-second)":                   "([redacted])",
		"at postgres://me:p@ss@db/x now":        "at postgres://me:[redacted]@db/x now",
		`{"u":"http://host:80","to":"a@b.c"}`:   `{"u":"http://host:80","to":"a@b.c"}`,
		"http://host:80/a@b http://host:80?a@b": "http://host:80/a@b http://host:80?a@b",
	} {
		if got := redactor.Text(text); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestEverySpellingIsMasked(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		secret := rapid.StringN(4, 40, -1).Draw(t, "secret")
		redactor := NewRedactor(secret)
		quoted, _ := json.Marshal(secret)
		for _, spelling := range []string{
			secret, url.QueryEscape(secret), url.PathEscape(secret), string(quoted[1 : len(quoted)-1]), html.EscapeString(secret),
			hex.EncodeToString([]byte(secret)), strings.ToUpper(hex.EncodeToString([]byte(secret))),
			url.QueryEscape(base64.StdEncoding.EncodeToString([]byte(secret))),
		} {
			if got := redactor.Text(spelling); got != mask {
				t.Fatalf("%q became %q", spelling, got)
			}
		}
		before, after := rapid.SliceOfN(rapid.Byte(), 0, 5).Draw(t, "before"), rapid.SliceOfN(rapid.Byte(), 0, 5).Draw(t, "after")
		for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			got := redactor.Text(encoding.EncodeToString([]byte(string(before) + secret + string(after))))
			if left := strings.ReplaceAll(got, mask, ""); len(left) > encoding.EncodedLen(len(before))+encoding.EncodedLen(len(after))+1 || left == got {
				t.Fatalf("base64 became %q", got)
			}
		}
	})
}

func TestRunMasksEveryStringBeforeCutting(t *testing.T) {
	const secret = "QQQQ-and-a-tail"
	for _, limit := range []int{maxValueExcerpt, maxDetailExcerpt, maxBodyExcerpt} {
		report := reportHolding(strings.Repeat("é", limit/2-4) + secret + strings.Repeat("é", 5000))
		for i := range report.Runs {
			NewRedactor(secret).Run(&report.Runs[i])
		}
		if strings.Contains(render(t, WriteJSON, report), "QQ") {
			t.Errorf("part of a secret that straddles byte %d is left", limit)
		}
		check := report.Runs[0].Checks[0]
		body := check.Lesson.Trials[0].Exchanges[0].ResponseBody
		if len(body) > maxBodyExcerpt || len(check.Detail) > maxDetailExcerpt || !utf8.ValidString(body) {
			t.Errorf("the body has %d bytes, and the detail %d", len(body), len(check.Detail))
		}
	}
}

func TestRunLeavesNamesWhole(t *testing.T) {
	const rerun = `sim --contract molnpay --secret "$HOOKASSAY_SECRET" --only signature.wrong-secret --header 'X: `
	run := Run{Contract: "molnpay", Verdict: VerdictFail, Checks: []Check{
		{ID: "signature.wrong-secret", Status: Fail, Unlock: "--partner-secret", Lesson: &Lesson{Rerun: rerun + "secret'"}},
	}}
	NewRedactor("secret", "SECRET", "moln", "fail").Run(&run)
	check := run.Checks[0]
	if run.Contract != "molnpay" || run.Verdict != VerdictFail || check.ID != "signature.wrong-secret" || check.Status != Fail ||
		check.Unlock != "--partner-secret" || check.Lesson.Rerun != rerun+"[redacted]'" {
		t.Errorf("got %+v and %s", run, check.Lesson.Rerun)
	}
}

func TestRunMasksCredentialsThatItWasNotGiven(t *testing.T) {
	for _, target := range []string{"http://me:hunter2@host", "me:hunter2@host/hook", "http://me:hunter2/#x@host"} {
		exchange := Exchange{RequestHeaders: []Header{{"AUTHORIZATION", "Bearer hunter2"}}}
		run := Run{Target: target, Checks: []Check{{Lesson: &Lesson{Trials: []Trial{{Exchanges: []Exchange{exchange}}}}}}}
		NewRedactor().Run(&run)
		if text := render(t, WriteJSON, Report{Runs: []Run{run}}); strings.Contains(text, "hunter2") {
			t.Error(text)
		}
	}
}
