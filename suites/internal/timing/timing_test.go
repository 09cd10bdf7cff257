package timing

import (
	"encoding/base64"
	"encoding/hex"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

// machine makes up times as a busy host gives them: heavy tails, a drifting
// floor, bursts, and a second request that is quicker than the first.
type machine struct {
	random *rand.Rand
	// leak and noise are in nanoseconds.
	leak, noise float64
	// tick is the clock's step.
	tick time.Duration
	// biased makes even the control pairs differ.
	biased bool
	// fades removes the leak after the first round.
	fades bool

	clock float64
	spent time.Duration
}

func (m *machine) round(length time.Duration) (pairs []Pair) {
	for range length / time.Millisecond {
		m.clock++
		pair := Pair{LateFirst: m.random.IntN(2) == 0, Control: m.random.IntN(10) == 0}
		floor, burst := 80_000+20_000*math.Sin(m.clock/700)+5*m.clock, 1+9*float64(int(m.clock/200)%5/4)
		draw := func(first bool, extra float64) time.Duration {
			if first {
				extra += 6000
			}
			cauchy := math.Abs(math.Tan(math.Pi * (m.random.Float64() - 0.5)))
			return time.Duration(floor + extra + burst*m.noise*min(cauchy, 1e5)).Truncate(m.tick)
		}
		leak := m.leak
		if pair.Control && !m.biased {
			leak = 0
		}
		pair.Early, pair.Late = draw(!pair.LateFirst, 0), draw(pair.LateFirst, leak)
		pairs = append(pairs, pair)
	}
	if m.spent += length; m.fades {
		m.leak = 0
	}
	return pairs
}

func seeded(m machine, seed int) *machine {
	m.random = rand.New(rand.NewPCG(uint64(seed), 1))
	return &m
}

func TestNoiseAloneIsNeverALeakAndSeldomTakesLonger(t *testing.T) {
	const runs, budget = 300, 2 * time.Second
	var passed, longer, covered int
	for seed := range runs {
		m := seeded(machine{noise: 1000}, seed)
		result := Measure(budget, m.round)
		if result.Finding == Leak {
			t.Errorf("seed %d: %+v", seed, result)
		}
		passed += count(result.Finding == NoLeak)
		longer += count(m.spent > budget)
		covered += count(result.Estimate.Low <= 0 && result.Estimate.High >= 0)
	}
	if passed < runs-2 || covered < runs-2 || longer > runs/20 {
		t.Errorf("of %d runs, %d passed, %d covered zero and %d went on longer", runs, passed, covered, longer)
	}
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func TestALeakIsFoundAndSizedInEitherDirection(t *testing.T) {
	for seed := range 40 {
		leak := float64(300 - 600*(seed%2))
		result := Measure(4*time.Second, seeded(machine{leak: leak, noise: 1000}, seed).round)
		if result.Finding != Leak || result.Estimate.Low > leak || result.Estimate.High < leak {
			t.Errorf("seed %d, leak %v: %+v", seed, leak, result)
		}
	}
}

func TestWhatCannotBeResolvedIsNoPass(t *testing.T) {
	for why, c := range map[string]struct {
		machine machine
		budget  time.Duration
	}{
		"1 µs is needed":     {machine{noise: 50_000}, 2 * time.Second},
		"resolution of 250.": {machine{noise: 1000, tick: 500 * time.Microsecond}, 2 * time.Second},
		"too few":            {machine{noise: 1}, 20 * time.Millisecond},
		"cannot be trusted":  {machine{noise: 100, leak: 900, biased: true}, 2 * time.Second},
		"did not confirm it": {machine{noise: 1000, leak: 3000, fades: true}, 2 * time.Second},
	} {
		if result := Measure(c.budget, seeded(c.machine, 1).round); result.Finding != Unclear || !strings.Contains(result.Why, why) {
			t.Errorf("got %+v, want unclear with %q", result, why)
		}
	}
}

func TestGuessesDifferInOneCharacterAndStillDecode(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		digest := rapid.SliceOfN(rapid.Byte(), 20, 64).Draw(t, "digest")
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		for encoded, decode := range map[string]func(string) ([]byte, error){
			hex.EncodeToString(digest):                hex.DecodeString,
			base64.StdEncoding.EncodeToString(digest): base64.StdEncoding.Strict().DecodeString,
		} {
			early, late := WrongEarly(encoded, random), WrongLate(encoded, random)
			if early[1:] != encoded[1:] || late[:len(late)-4] != encoded[:len(late)-4] {
				t.Fatalf("%s became %s and %s", encoded, early, late)
			}
			for _, guess := range []string{early, late} {
				if decoded, err := decode(guess); err != nil || string(decoded) == string(digest) {
					t.Fatalf("%s became %s: %v", encoded, guess, err)
				}
			}
		}
	})
}
