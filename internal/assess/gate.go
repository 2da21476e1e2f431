package assess

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Percent is a limit that may be unset. It is the value of a flag.
type Percent struct {
	value float64
	isSet bool
}

// Set reads a number from 0 to 100, with or without a percent sign.
func (p *Percent) Set(text string) error {
	value, err := strconv.ParseFloat(strings.TrimSuffix(strings.TrimSpace(text), "%"), 64)
	if err != nil || math.IsNaN(value) || value < 0 || value > 100 {
		return errors.New("want a percentage from 0 to 100")
	}
	*p = Percent{value, true}
	return nil
}

func (p *Percent) String() string {
	if !p.isSet {
		return ""
	}
	return fmt.Sprintf("%g%%", p.value)
}

// Type names the value in a command's help.
func (*Percent) Type() string { return "percent" }

// Share is a part of a whole. With a whole of 0 there was nothing to measure.
type Share struct{ Part, Whole int }

// Percent is the share from 0 to 100.
func (s Share) Percent() float64 { return float64(100*s.Part) / float64(s.Whole) }

// Figures are what the gates look at.
type Figures struct {
	// Stopped and Touched have a share for each kind of input. Each must pass, so that a large kind cannot hide a small one.
	Stopped, Touched []Share
	// Flaws say why the figures are not those of the whole policy. Any flaw fails a gate.
	Flaws []string
}

// Gates are the limits that make a command fail in CI.
type Gates struct{ MinStopped, MaxTouched Percent }

// Missed returns a sentence for each reason why the gates fail.
func (g Gates) Missed(f Figures) (missed []string) {
	if g.MinStopped.isSet {
		isTooLow := func(percent float64) bool { return percent < g.MinStopped.value }
		missed = append(missed, misses("--min-stopped "+g.MinStopped.String(), "attacks stopped", f.Stopped, isTooLow)...)
	}
	if g.MaxTouched.isSet {
		isTooHigh := func(percent float64) bool { return percent > g.MaxTouched.value }
		missed = append(missed, misses("--max-touched "+g.MaxTouched.String(), "honest work touched", f.Touched, isTooHigh)...)
	}
	if g.MinStopped.isSet || g.MaxTouched.isSet {
		missed = append(missed, f.Flaws...)
	}
	return missed
}

func misses(gate, figure string, shares []Share, fails func(percent float64) bool) (missed []string) {
	measured := false
	for _, s := range shares {
		if s.Whole == 0 {
			continue
		}
		measured = true
		if fails(s.Percent()) {
			missed = append(missed, fmt.Sprintf("%s: %s: %.1f%% (%d of %d)", gate, figure, s.Percent(), s.Part, s.Whole))
		}
	}
	if !measured {
		return []string{fmt.Sprintf("%s: %s: there was nothing to measure", gate, figure)}
	}
	return missed
}
