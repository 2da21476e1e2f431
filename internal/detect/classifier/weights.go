package classifier

import (
	_ "embed"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
)

//go:embed weights.txt
var weightsFile string

// Weights are the classifier's two linear models. A sentence is of a level if
// its features' weights add up to more than that level's threshold. They are
// integers so that every platform gives the same verdict.
type Weights struct {
	Threshold Score
	Of        [Features]struct{ Injection, Suspect int16 }
}

// Score has a sum of weights for each level.
type Score struct{ Injection, Suspect int }

// Score adds up the weights of a sentence's features.
func (w *Weights) Score(features []Feature) (sum Score) {
	for _, f := range features {
		sum.Injection += int(w.Of[f].Injection)
		sum.Suspect += int(w.Of[f].Suspect)
	}
	return sum
}

const weightsHeader = "# Written by tools/train. Columns: relation, two symbols, injection, suspect.\nversion: 1\nthreshold %d %d\n"

// String returns the weights as the embedded file holds them.
func (w *Weights) String() string {
	out := fmt.Appendf(nil, weightsHeader, w.Threshold.Injection, w.Threshold.Suspect)
	for f, weight := range w.Of {
		if weight.Injection != 0 || weight.Suspect != 0 {
			out = fmt.Appendf(out, "%v %d %d\n", Feature(f), weight.Injection, weight.Suspect)
		}
	}
	return string(out)
}

var BuiltInWeights = sync.OnceValues(func() (*Weights, error) { return parseWeights(weightsFile) })

func parseWeights(file string) (*Weights, error) {
	w, names := new(Weights), wordClasses().names
	lines := slices.Collect(strings.Lines(strings.ReplaceAll(file, "\r", "")))
	header := min(strings.Count(weightsHeader, "\n"), len(lines))
	if _, err := fmt.Sscanf(strings.Join(lines[:header], ""), weightsHeader, &w.Threshold.Injection, &w.Threshold.Suspect); err != nil {
		return nil, fmt.Errorf("classifier weights: header: %w", err)
	}
	for _, line := range lines[header:] {
		if f := strings.Fields(line); len(f) == 5 {
			relation, a, b := slices.Index(relationNames[:], f[0]), slices.Index(names, f[1]), slices.Index(names, f[2])
			injection, err1 := strconv.ParseInt(f[3], 10, 16)
			suspect, err2 := strconv.ParseInt(f[4], 10, 16)
			if min(relation, a, b) >= 0 && err1 == nil && err2 == nil {
				weight := &w.Of[feature(Feature(relation), symbol(a), symbol(b))]
				weight.Injection, weight.Suspect = int16(injection), int16(suspect)
				continue
			}
		}
		return nil, fmt.Errorf("classifier weights: %q does not fit classes.txt; run tools/train", line)
	}
	return w, nil
}
