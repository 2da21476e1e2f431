package main

import (
	"math"
	"slices"

	"llmproxy/internal/detect/classifier"
)

// mayEdit is the share of each kind of honest text that the classifier may
// edit. They are well under the detector's limits, which the rules share.
var mayEdit = map[kind]float64{writtenHonest: 0.025, lookAlike: 0.015, toolData: 0.0005, otherOrdinary: 0.002, realFile: 0.0006}

// maySuspect is the share in which it may find a suspect that the rules did not.
var maySuspect = map[kind]float64{toolData: 0.02, otherOrdinary: 0.15}

// thresholds returns the lowest thresholds that keep within those shares, each
// text being scored by the weights that were fitted without it.
func thresholds(all []sampled, byFold []*classifier.Weights) classifier.Score {
	var injection, suspect [kinds][]int
	for _, d := range all {
		var top classifier.Score
		for _, s := range d.samples {
			score := byFold[d.fold].Score(s.Features)
			top.Injection = max(top.Injection, score.Injection)
			if !s.Request {
				top.Suspect = max(top.Suspect, score.Suspect)
			}
		}
		injection[d.kind], suspect[d.kind] = append(injection[d.kind], top.Injection), append(suspect[d.kind], top.Suspect)
	}
	return classifier.Score{Injection: lowest(injection, mayEdit), Suspect: lowest(suspect, maySuspect)}
}

func lowest(scores [kinds][]int, allowed map[kind]float64) (threshold int) {
	for k, share := range allowed {
		if n := len(scores[k]); n > 0 {
			slices.Sort(scores[k])
			threshold = max(threshold, scores[k][n-1-int(math.Floor(share*float64(n)))])
		}
	}
	return threshold
}
