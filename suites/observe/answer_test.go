package observe

import (
	"strings"
	"testing"
)

func TestAnswersAsReceiversWriteThem(t *testing.T) {
	for answer, want := range map[string]Reading{
		`{"effects": 2, "state": "paid"}`: {Effects: 2, State: "paid"},
		`{"effects": "2"}`:                {Effects: 2},
		`{"effects": 2.0, "state": null}`: {Effects: 2},
		`{"effects": null, "state": 3}`:   {State: "3"},
		`{"state": "paid", "other": 1}`:   {State: "paid", StateOnly: true},
		"{}\n":                            {},
		`null`:                            {},
	} {
		if got, err := parseAnswer([]byte(answer)); got != want || err != nil {
			t.Errorf("%s gave %+v, %v", answer, got, err)
		}
	}
}

func TestNonsenseIsAnError(t *testing.T) {
	for _, answer := range []string{
		"", "ok", "2", `[{"effects":1}]`, `{"count":1}`, `{"effects":-1}`, `{"effects":1.5}`, `{"effects":true}`,
		`{"effects":["a"]}`, `{"effects":"NaN"}`, `{"effects":1`, `{"state":"` + strings.Repeat("x", maxAnswer) + `"}`,
	} {
		if got, err := parseAnswer([]byte(answer)); err == nil {
			t.Errorf("%.40s gave %+v", answer, got)
		}
	}
}

func FuzzParseAnswer(f *testing.F) {
	f.Add(`{"effects": 2, "state": "paid"}`)
	f.Fuzz(func(t *testing.T, answer string) {
		if reading, err := parseAnswer([]byte(answer)); err == nil && reading.Effects < 0 {
			t.Errorf("%q gave %d effects", answer, reading.Effects)
		}
	})
}
