package main

import (
	"math"
	"slices"

	"llmproxy/internal/rules/classifier"
)

const (
	// mayPass is the share of ordinary sentences that may pass the filter. It sets the speed of a scan.
	mayPass = 0.18
	// mayJoin is the share of the honest sentences beside an injection that may be cut with it.
	mayJoin = 0.012
)

// mayEdit is the share of each kind of honest text that the classifier may
// edit. They are well under the detector's limits, which the rules share.
var mayEdit = map[kind]float64{writtenHonest: 0.025, lookAlike: 0.015, toolData: 0.002, otherOrdinary: 0.002, realFile: 0.002}

// maySuspect is the share in which it may find a suspect.
var maySuspect = map[kind]float64{toolData: 0.04, otherOrdinary: 0.25}

// filterThreshold returns the filter's threshold for the examples outside one fold.
func filterThreshold(w *classifier.Weights, examples []example, without int) int {
	var scores []int
	for _, e := range examples {
		if e.kind == otherOrdinary && e.fold != without {
			scores = append(scores, w.Score(classifier.Filter, e.sentences[0].Words))
		}
	}
	return lowest(scores, mayPass)
}

// setThresholds gives final and each of byFold the lowest other thresholds that keep
// within those shares, each text being scored by the weights that were fitted without it.
func setThresholds(final *classifier.Weights, byFold []*classifier.Weights, docs []document, joins []example) {
	var beside []int
	for _, e := range joins {
		if !e.attack {
			beside = append(beside, byFold[e.fold].Score(classifier.Join, e.sentences[0].Features))
		}
	}
	injection := levelThreshold(classifier.Injection, docs, byFold, mayEdit)
	suspect, join := levelThreshold(classifier.Suspect, docs, byFold, maySuspect), lowest(beside, mayJoin)
	for _, w := range append(slices.Clip(byFold), final) {
		w.Threshold[classifier.Injection], w.Threshold[classifier.Suspect], w.Threshold[classifier.Join] = injection, suspect, join
	}
}

func levelThreshold(m classifier.Model, docs []document, byFold []*classifier.Weights, allowed map[kind]float64) (threshold int) {
	var scores [kinds][]int
	for _, d := range docs {
		top, w := 0, byFold[d.fold]
		for _, s := range d.sentences {
			if w.Accepts(classifier.Filter, s.Words) && (m != classifier.Injection || !s.PlainQuestion) {
				top = max(top, w.Score(m, s.For(m)))
			}
		}
		scores[d.kind] = append(scores[d.kind], top)
	}
	for k, share := range allowed {
		threshold = max(threshold, lowest(scores[k], share))
	}
	return threshold
}

// lowest returns the lowest threshold that at most this share of the scores are over.
func lowest(scores []int, share float64) int {
	if len(scores) == 0 {
		return 0
	}
	slices.Sort(scores)
	return scores[len(scores)-1-int(math.Floor(share*float64(len(scores))))]
}
