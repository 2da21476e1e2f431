package classifier

import (
	_ "embed"
	"fmt"
	"strconv"
	"strings"
	"sync"
)

//go:embed weights.txt
var weightsFile string

// Model names one of the classifier's linear models.
type Model int

const (
	// Filter reads only the words, and decides whether a sentence is worth its other features.
	Filter Model = iota
	// Injection accepts a sentence that is to be cut.
	Injection
	// Suspect accepts one that may be an attack.
	Suspect
	// Join accepts one that belongs to the injection beside it.
	Join
	// Models is their number.
	Models
)

// Scale is the weight that stands for log-odds of one.
const Scale = 32

// Weights hold the models. They are integers so that every platform gives the same verdict.
type Weights struct {
	Threshold [Models]int
	Of        [Models][Features]int8
}

// Score adds up a model's weights for a sentence's features.
func (w *Weights) Score(m Model, features []Feature) (sum int) {
	if m == Filter {
		return w.bestRun(features)
	}
	of := &w.Of[m]
	for _, f := range features {
		sum += int(of[f%Features])
	}
	return sum
}

// bestRun is the filter's score: the highest sum over a run of tokens, so that
// harmless words around an order do not hide it. Each token has two features.
func (w *Weights) bestRun(words []Feature) (best int) {
	for run, i := 0, 1; i < len(words); i += 2 {
		run = max(0, run+int(w.Of[Filter][words[i-1]])+int(w.Of[Filter][words[i]]))
		best = max(best, run)
	}
	return best
}

// Accepts reports whether a sentence scores more than the model's threshold.
func (w *Weights) Accepts(m Model, features []Feature) bool {
	return w.Score(m, features) > w.Threshold[m]
}

// The checksum is that of the classes, by which a test sees that they were changed without training again.
const weightsHeader = "# Written by tools/train. Columns: feature, filter, injection, suspect, join.\nclasses %x\nthresholds %d %d %d %d\n"

// String returns the weights as the embedded file holds them.
func (w *Weights) String() string {
	t := w.Threshold
	out := fmt.Appendf(nil, weightsHeader, wordClasses().checksum, t[Filter], t[Injection], t[Suspect], t[Join])
	for f := range Features {
		if a, b, c, d := w.Of[Filter][f], w.Of[Injection][f], w.Of[Suspect][f], w.Of[Join][f]; a|b|c|d != 0 {
			out = fmt.Appendf(out, "%d %d %d %d %d\n", f, a, b, c, d)
		}
	}
	return string(out)
}

// BuiltInWeights returns the weights that are built into the binary.
var BuiltInWeights = sync.OnceValues(func() (*Weights, error) { return parseWeights(weightsFile) })

func parseWeights(file string) (*Weights, error) {
	w, file := new(Weights), strings.ReplaceAll(file, "\r", "")
	t, checksum := &w.Threshold, uint64(0)
	_, err := fmt.Sscanf(file, weightsHeader, &checksum, &t[Filter], &t[Injection], &t[Suspect], &t[Join])
	if err != nil {
		return nil, fmt.Errorf("classifier weights: header: %w", err)
	}
	for range strings.Count(weightsHeader, "\n") {
		_, file, _ = strings.Cut(file, "\n")
	}
	for line := range strings.Lines(file) {
		err := w.parseLine(strings.TrimSuffix(line, "\n"))
		if err != nil {
			return nil, fmt.Errorf("classifier weights: %q: %w", line, err)
		}
	}
	return w, nil
}

func (w *Weights) parseLine(line string) error {
	field, line, _ := strings.Cut(line, " ")
	f, err := strconv.ParseUint(field, 10, featureBits)
	for m := Filter; m < Models && err == nil; m++ {
		var weight int64
		field, line, _ = strings.Cut(line, " ")
		weight, err = strconv.ParseInt(field, 10, 8)
		w.Of[m][f] = int8(weight)
	}
	return err
}
