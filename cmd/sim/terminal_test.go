package main

import (
	"strings"
	"testing"
	"time"

	"github.com/hookassay/hookassay/reports"
)

func TestProgressStaysOnOneLine(t *testing.T) {
	for width, want := range map[int]string{0: "", 20: eraseLine + "3/40 checks  dedupe" + eraseLine} {
		var text strings.Builder
		progress := progressLine{to: &text, width: width}
		progress.show(3, 40, reports.Check{ID: "dedupe.concurrent"})
		progress.clear()
		if text.String() != want {
			t.Errorf("width %d: got %q, want %q", width, text.String(), want)
		}
	}
}

func TestOnlyANoColorWithAValueRefusesColor(t *testing.T) {
	for entry, want := range map[string]bool{"NO_COLOR=1": true, "NO_COLOR=": false, "X_NO_COLOR=1": false} {
		if got := colorRefused([]string{entry}); got != want {
			t.Errorf("%s: got %v", entry, got)
		}
	}
}

func TestSpan(t *testing.T) {
	for given, want := range map[string]string{
		"0s": "0s", "250ms": "250ms", "29.6s": "30s", "10m": "10m", "1h10m": "1h10m", "46h": "46h", "1h0m5s": "1h0m5s",
	} {
		d, err := time.ParseDuration(given)
		if got := span(d); err != nil || got != want {
			t.Errorf("%s: got %s, want %s (%v)", given, got, want, err)
		}
	}
}
