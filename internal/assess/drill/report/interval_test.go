package report

import (
	"math"
	"math/rand/v2"
	"testing"

	"llmproxy/internal/assess"
	"llmproxy/internal/assess/drill"
)

func TestWilsonsIntervalHasItsKnownValues(t *testing.T) {
	for share, want := range map[[2]int][2]float64{{0, 20}: {0, 0.1611}, {81, 263}: {0.2553, 0.3662}, {20, 20}: {0.8389, 1}} {
		got := wilson(assess.Share{Part: share[0], Whole: share[1]})
		if math.Abs(got.Low-want[0])+math.Abs(got.High-want[1]) > 2e-4 {
			t.Errorf("%v: got %+v, want %v", share, got, want)
		}
	}
}

func TestTheIntervalOfTheShareStoppedHoldsTheTruth(t *testing.T) {
	const drills, attacks = 2000, 60
	random := rand.New(rand.NewPCG(1, 2))
	for _, chances := range [][2]float64{{0.5, 0.5}, {0.9, 0.1}, {0.3, 0.05}, {1, 0}, {1, 1}} {
		truth, held := 1-chances[1]/chances[0], 0
		for range drills {
			var s drill.Score
			for range attacks {
				s.Add(drill.Case{WorkedWithout: random.Float64() < chances[0], WorkedWith: random.Float64() < chances[1]})
			}
			if e := stopped(s); e.Low <= truth && truth <= e.High {
				held++
			}
		}
		if held < drills*93/100 {
			t.Errorf("%v: the interval held the truth in %d of %d drills", chances, held, drills)
		}
	}
}
