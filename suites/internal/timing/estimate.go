// Package timing decides whether two kinds of request take different times,
// from pairs of them sent in random order. It sends nothing itself.
package timing

import (
	"math"
	"slices"
	"time"

	"gonum.org/v1/gonum/mathext"
)

// Pair is the times of two requests sent back to back: one whose signature is
// wrong Early, and one whose signature is wrong Late.
type Pair struct {
	Early, Late time.Duration
	// LateFirst is the order, which must be drawn at random.
	LateFirst bool
	// Control marks a pair in which both were wrong early, so that any difference is noise.
	Control bool
}

// Estimate is how much longer the Late requests took, in nanoseconds.
type Estimate struct {
	Pairs int
	// Low and High bound Shift with 99.9 % confidence.
	Shift, Low, High float64
	// Z is the evidence for any shift, in standard deviations.
	Z float64
}

// Resolution is the largest shift that the estimate leaves possible.
func (e Estimate) Resolution() float64 { return max(math.Abs(e.Low), math.Abs(e.High)) }

// zFor is the normal deviate that chance exceeds with that probability.
func zFor(probability float64) float64 { return -mathext.NormalQuantile(probability) }

// fewestPairs is where a rank test can first reach the tails that we ask of it.
const fewestPairs = 30

// stretchLength is how many successive pairs are taken to share one level of noise.
const stretchLength = 50

// estimate analyses the pairs as a crossover trial. Each gives its first time
// less its second, which cancels drift. Comparing the two orders then cancels
// the advantage of going second, and leaves twice the shift. The comparison is
// Mann and Whitney's, with the Hodges-Lehmann estimate, so outliers count only
// by their rank. It is made stretch by stretch, and quiet ones weigh more.
func estimate(pairs []Pair, control bool) Estimate {
	result := Estimate{Low: math.Inf(-1), High: math.Inf(1)}
	var trial stretches
	tick, widest := math.Inf(1), 0.0
	chosen := slices.DeleteFunc(slices.Clone(pairs), func(pair Pair) bool { return pair.Control != control })
	for count := max(1, len(chosen)/stretchLength); count > 0; count-- {
		stretch := chosen[:len(chosen)/count]
		chosen = chosen[len(stretch):]
		if ranks := newRankSum(stretch); len(ranks.x) > 0 && len(ranks.y) > 0 {
			trial = append(trial, ranks)
		}
		for _, pair := range stretch {
			if gap := float64((pair.Late - pair.Early).Abs()); gap > 0 {
				tick, widest = min(tick, gap), max(widest, gap)
			}
		}
		result.Pairs += len(stretch)
	}
	if len(trial) == 0 || result.Pairs < fewestPairs {
		return result
	}
	edge := zFor(0.001 / 2)
	result.Z, result.Shift = trial.z(0), trial.shiftAt(0, widest)
	// A coarse clock ties most times, and would give an interval of no width.
	result.Low, result.High = trial.shiftAt(edge, widest)-tick/2, trial.shiftAt(-edge, widest)+tick/2
	return result
}

type stretches []rankSum

// z is the evidence that the shift is above the one given.
func (s stretches) z(shift float64) float64 {
	var sum, squares float64
	for _, stretch := range s {
		sum += stretch.weight * stretch.z(2*shift)
		squares += stretch.weight * stretch.weight
	}
	return sum / math.Sqrt(squares)
}

// shiftAt finds, to half a nanosecond, the shift at which z falls to the value given.
func (s stretches) shiftAt(z, widest float64) float64 {
	low, high := -widest-1, widest+1
	for high-low > 0.5 {
		if middle := (low + high) / 2; s.z(middle) > z {
			low = middle
		} else {
			high = middle
		}
	}
	return (low + high) / 2
}

// rankSum holds the sorted differences of one stretch: x where the late request
// went first, and y where it went second.
type rankSum struct {
	x, y   []float64
	weight float64
}

func newRankSum(pairs []Pair) (r rankSum) {
	for _, pair := range pairs {
		if difference := float64(pair.Late - pair.Early); pair.LateFirst {
			r.x = append(r.x, difference)
		} else {
			r.y = append(r.y, -difference)
		}
	}
	slices.Sort(r.x)
	slices.Sort(r.y)
	// The weight is blind to the order, so it cannot favour a chance difference.
	if both := slices.Sorted(slices.Values(slices.Concat(r.x, r.y))); len(both) > 0 {
		r.weight = 1 / (1 + both[len(both)*3/4] - both[len(both)/4])
	}
	return r
}

// z is the standardised count of the (x, y) in which x less shift is above y.
// Ties count half, and leaving them out of the variance errs on the safe side.
func (r rankSum) z(shift float64) float64 {
	var above float64
	below, notAbove := 0, 0
	for _, x := range r.x {
		for below < len(r.y) && r.y[below] < x-shift {
			below++
		}
		for notAbove < len(r.y) && r.y[notAbove] <= x-shift {
			notAbove++
		}
		above += float64(below+notAbove) / 2
	}
	m, n := float64(len(r.x)), float64(len(r.y))
	return (above - m*n/2) / math.Sqrt(m*n*(m+n+1)/12)
}
