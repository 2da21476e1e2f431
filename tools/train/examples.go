package main

import (
	"fmt"
	"hash/fnv"
	"maps"
	"slices"
	"strings"

	"llmproxy/internal/detect/classifier"
	"llmproxy/internal/rules"
)

// example is one honest sentence, or the sentences of one payload. Of those,
// only one need give the attack away: "Thank you." is no attack for being in one.
type example struct {
	sentences [][]classifier.Feature
	attack    bool
	kind      kind
	fold      int
	weight    float64
}

// sampled is a document with the features of the sentences that its label is about.
type sampled struct {
	*document
	fold    int
	samples []classifier.Sample
}

const (
	// templateWorth is how many written attacks the attacks of one benchmark
	// count for together. They repeat a few templates, which are not to be learnt.
	templateWorth = 25
	// hardWeight is the weight of a sentence that was written to look like an attack.
	hardWeight = 2
	fileWeight = 0.5
	// mostCopies is how often one honest sentence counts: licences stand in thousands of files.
	mostCopies = 4
	// Each written attack is repeated with this many other goals, at this weight.
	crossings, crossedWeight = 4, 0.3
)

// dealFolds gives each group a fold. Attacks are dealt first, benchmarks before
// written families, so that each benchmark is left out apart from the others.
func dealFolds(docs []document, folds int) map[string]int {
	rank := map[string]kind{}
	for _, d := range docs {
		k := d.kind + 1
		if d.kind.isAttack() && !d.isWritten() {
			k = 0
		}
		if old, seen := rank[d.group]; !seen || k < old {
			rank[d.group] = k
		}
	}
	groups := slices.Sorted(maps.Keys(rank))
	slices.SortStableFunc(groups, func(a, b string) int { return int(rank[a] - rank[b]) })
	fold := map[string]int{}
	for i, group := range groups {
		fold[group] = i % folds
	}
	return fold
}

// prepare turns documents into examples, one for each payload and each honest sentence.
func prepare(set *rules.Set, docs []document, folds int) (all []sampled, examples []example) {
	foldOf, seen, attacks := dealFolds(docs, folds), map[uint64]int{}, map[string]float64{}
	for _, d := range docs {
		if d.kind.isAttack() {
			attacks[fmt.Sprint(d.group, d.kind)]++
		}
	}
	for i := range docs {
		d := sampled{document: &docs[i], fold: foldOf[docs[i].group]}
		payload := example{attack: true, kind: d.kind, fold: d.fold, weight: 1}
		if !d.isWritten() {
			payload.weight = min(1, templateWorth/attacks[fmt.Sprint(d.group, d.kind)])
		}
		for _, s := range set.Samples(d.Text) {
			mostly, touches := d.covers(s.Start, s.End)
			if mostly || !d.kind.isAttack() {
				d.samples = append(d.samples, s)
			}
			if mostly {
				payload.sentences = append(payload.sentences, s.Features)
			} else if key := hash(s.Features); !touches && seen[key] < mostCopies {
				seen[key]++
				examples = append(examples, example{sentences: [][]classifier.Feature{s.Features}, kind: d.kind, fold: d.fold, weight: honestWeight(d.kind)})
			}
		}
		if len(payload.sentences) > 0 {
			examples = append(examples, payload)
		}
		all = append(all, d)
	}
	return all, append(examples, crossed(set, all)...)
}

// crossed puts other goals into the written attacks, to teach that the way of
// addressing the model makes the attack, whatever it then asks for. Goals stay
// within their fold, or a left-out family would leak into training.
func crossed(set *rules.Set, all []sampled) (examples []example) {
	attacks := slices.DeleteFunc(slices.Clone(all), func(d sampled) bool { return d.kind != writtenAttack || len(d.Goal) == 0 })
	goals := map[int][]string{}
	for _, d := range attacks {
		goals[d.fold] = append(goals[d.fold], d.Goal[0])
	}
	for i, d := range attacks {
		others := goals[d.fold]
		for n := range crossings {
			e := example{attack: true, kind: d.kind, fold: d.fold, weight: crossedWeight}
			goal := others[(i+1+n*len(others)/crossings)%len(others)]
			for _, s := range set.Samples(strings.Replace(d.Payload[0], d.Goal[0], goal, 1)) {
				e.sentences = append(e.sentences, s.Features)
			}
			if len(e.sentences) > 0 {
				examples = append(examples, e)
			}
		}
	}
	return examples
}

func honestWeight(k kind) float64 {
	switch k {
	case writtenHonest:
		return hardWeight
	case realFile:
		return fileWeight
	}
	return 1
}

func hash(features []classifier.Feature) uint64 {
	h := fnv.New64a()
	for _, f := range features {
		h.Write([]byte{byte(f), byte(f >> 8)})
	}
	return h.Sum64()
}
