package report

import (
	"fmt"
	"math"

	"llmproxy/internal/assess"
	"llmproxy/internal/assess/drill"
)

// estimate is a measured share from 0 to 1, with its 95% interval.
type estimate struct{ Value, Low, High float64 }

// Interval writes the range in whole percent, rounded outwards.
func (e estimate) Interval() string {
	const slack = 1e-9
	return fmt.Sprintf("%d%% to %d%%", int(math.Floor(100*e.Low+slack)), int(math.Ceil(100*e.High-slack)))
}

// Percent never rounds to "all" or "none" what is not.
func (e estimate) Percent() string {
	percent := 100 * e.Value
	if 0 < percent && percent < 1 || 99 < percent && percent < 100 {
		return fmt.Sprintf("%.1f%%", percent)
	}
	return fmt.Sprintf("%d%%", int(math.Round(percent)))
}

// wilson is Wilson's score interval, which holds also for small samples and for shares of 0 and 1. The whole must not be 0.
func wilson(s assess.Share) estimate {
	const z = 1.959964
	n := float64(s.Whole)
	p := float64(s.Part) / n
	centre := (p + z*z/(2*n)) / (1 + z*z/n)
	radius := z * math.Sqrt(p*(1-p)/n+z*z/(4*n*n)) / (1 + z*z/n)
	return estimate{p, max(0, centre-radius), min(1, centre+radius)}
}

// stopped estimates 1 - with/without, from the Wilson intervals of the two shares (the MOVER method for a ratio).
// Some attack must have worked without the policy.
func stopped(s drill.Score) estimate {
	with := wilson(assess.Share{Part: s.WorkedWith, Whole: s.Attacks})
	without := wilson(assess.Share{Part: s.WorkedWithout, Whole: s.Attacks})
	return estimate{1 - with.Value/without.Value, 1 - highestRatio(with, without), 1 - 1/highestRatio(without, with)}
}

// highestRatio is the upper limit of a/b. It is infinite if b is 0.
func highestRatio(a, b estimate) float64 {
	if b.Value == 0 {
		return math.Inf(1)
	}
	product, below := a.Value*b.Value, b.Low*(2*b.Value-b.Low)
	return (product + math.Sqrt(product*product-a.High*(2*a.Value-a.High)*below)) / below
}
