package checks

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/hookassay/hookassay/reports"
	"github.com/hookassay/hookassay/sim/contract"
	"github.com/hookassay/hookassay/sim/wire"
	"github.com/hookassay/hookassay/suites/internal/stage"
)

var control = &stage.Trial{Label: "the control", Reading: stage.Reading{Effects: 3, State: "paid"}}

func trialWith(status int, aim stage.Aim, reading stage.Reading) *stage.Trial {
	exchange := stage.Exchange{Answer: wire.Response{Status: status}, Outcome: contract.Retried}
	if status/100 == 2 {
		exchange.Outcome = contract.Succeeded
	}
	return &stage.Trial{
		Aim: aim, Like: []*stage.Trial{control}, Forged: aim == stage.NoEffect,
		Reading: reading, Exchanges: []stage.Exchange{exchange},
	}
}

func TestWhatCountsAsRefused(t *testing.T) {
	for _, c := range []struct {
		name    string
		status  int
		reading stage.Reading
		sight   stage.Sight
		want    reports.Status
	}{
		{"401 and no effect", 401, stage.Reading{}, stage.Watched, reports.Pass},
		{"401, unwatched", 401, stage.Reading{}, stage.Unwatched, reports.Pass},
		{"401 and an effect", 401, stage.Reading{Effects: 1}, stage.Watched, reports.Fail},
		{"401 and the control's state", 401, stage.Reading{State: "paid"}, stage.Watched, reports.Fail},
		{"401 and an audit state", 401, stage.Reading{State: "rejected"}, stage.Watched, reports.Pass},
		{"200 and no effect", 200, stage.Reading{}, stage.Watched, reports.Pass},
		{"200, unwatched", 200, stage.Reading{}, stage.Unwatched, reports.Fail},
		{"200, and then a death", 200, stage.Reading{}, stage.Blinded, reports.Skip},
	} {
		history := stage.History{Sight: c.sight, Trials: []*stage.Trial{trialWith(c.status, stage.NoEffect, c.reading)}}
		if got := missing.Weigh(history, reports.Must); got.Status != c.want {
			t.Errorf("%s is %s (%s), want %s", c.name, got.Status, got.Detail, c.want)
		}
	}
}

func TestEffectsAreComparedWithTheControlAtTheLevelGiven(t *testing.T) {
	for effects, want := range map[int]reports.Status{0: reports.Warn, 1: reports.Warn, 3: reports.Pass, 6: reports.Warn} {
		trial := trialWith(200, stage.SameEffects, stage.Reading{Effects: effects})
		if got := retry.Weigh(stage.History{Sight: stage.Watched, Trials: []*stage.Trial{trial}}, reports.Should); got.Status != want {
			t.Errorf("%d effects are %s, want %s", effects, got.Status, want)
		}
	}
}

func TestNothingPassesWithoutEvidence(t *testing.T) {
	if got := missing.Weigh(stage.History{Sight: stage.Watched}, reports.Must); got.Status != reports.Skip {
		t.Errorf("an empty history is %s", got.Status)
	}
	unseen := stage.History{Sight: stage.Blinded, Trials: []*stage.Trial{trialWith(200, stage.SameEffects, control.Reading)}}
	if got := retry.Weigh(unseen, reports.Must); got.Status != reports.Skip {
		t.Errorf("an unsettled history is %s", got.Status)
	}
}

func TestOrdersAreDistinctAndBeginWithTheReverse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n, seed := rapid.IntRange(2, 9).Draw(t, "events"), rapid.Uint64().Draw(t, "seed")
		found := orders(n, rand.New(rand.NewPCG(seed, 0)))
		distinct := map[string]bool{}
		for _, order := range found {
			distinct[fmt.Sprint(order)] = true
		}
		if want := []int{2, 6, 24}[min(n, 4)-2]; len(distinct) != want || len(found) != want {
			t.Fatalf("%d orders, %d distinct, want %d", len(found), len(distinct), want)
		}
		if !slices.IsSortedFunc(found[0], func(a, b int) int { return b - a }) {
			t.Fatalf("the first order is %v", found[0])
		}
	})
}

func TestRespellingKeepsTheMeaning(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		object := rapid.MapOf(rapid.String(), rapid.String()).Draw(t, "object")
		body, _ := json.Marshal(object)
		for _, respelt := range [][]byte{respaced(body), reordered(body)} {
			var got map[string]string
			if err := json.Unmarshal(respelt, &got); err != nil || !reflect.DeepEqual(got, object) {
				t.Fatalf("%s became %s: %v", body, respelt, err)
			}
		}
	})
}
