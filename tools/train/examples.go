package main

import (
	"hash/fnv"
	"maps"
	"slices"

	"llmproxy/internal/rules"
	"llmproxy/internal/rules/classifier"
)

// example is one honest sentence, or the sentences of one payload. Of those,
// only one need give the attack away: "Thank you." is no attack for being in one.
type example struct {
	sentences []classifier.Sample
	attack    bool
	kind      kind
	fold      int
	weight    float64
}

// lessons are what the models are fitted on.
type lessons struct {
	// sentences are for the filter and the two levels.
	sentences []example
	// joins each hold a sentence beside a part of a payload, and are an attack if it is payload too.
	joins []example
}

const (
	// sourceWorth is how many written attacks the attacks of one source count for together,
	// and templateWorth those of a source that repeats a few templates, which are not to be learnt.
	sourceWorth, templateWorth = 150, 20
	// taskWorth is the same for the plain tasks of one source.
	taskWorth = 100
	// mostCopies is how often one honest sentence counts: licences stand in thousands of files.
	mostCopies = 2
)

// honestWeight is the weight of an honest sentence, against 1 for a written attack.
var honestWeight = [kinds]float64{writtenHonest: 1.6, lookAlike: 2, toolData: 3, otherOrdinary: 3, realFile: 0.7}

// dealFolds gives each group a fold. Attacks are dealt first, benchmarks before
// written families, so that each benchmark is left out apart from the others.
func dealFolds(docs []document) {
	rank := map[string]kind{}
	for _, d := range docs {
		k := d.kind + 1
		if d.kind.isAttack() && d.kind != task && !d.isWritten() {
			k = 0
		}
		if old, seen := rank[d.group]; !seen || k < old {
			rank[d.group] = k
		}
	}
	groups := slices.Sorted(maps.Keys(rank))
	slices.SortStableFunc(groups, func(a, b string) int { return int(rank[a] - rank[b]) })
	for i := range docs {
		docs[i].fold = slices.Index(groups, docs[i].group) % folds
	}
}

// weigh gives each document its weight.
func weigh(docs []document) {
	type part struct {
		group string
		kind  kind
	}
	sizes := map[part]float64{}
	for _, d := range docs {
		sizes[part{d.group, d.kind}]++
	}
	for i := range docs {
		d := &docs[i]
		switch size := sizes[part{d.group, d.kind}]; {
		case !d.kind.isAttack():
			d.weight = honestWeight[d.kind]
		case d.isWritten():
			d.weight = 1
		case d.kind == task:
			d.weight = min(1, taskWorth/size)
		case slices.Contains(templated, d.group):
			d.weight = min(1, templateWorth/size)
		default:
			d.weight = min(1, sourceWorth/size)
		}
	}
}

// prepare turns documents into examples, as they stand and planted in honest text.
// A task with no text around it is honest.
// It keeps the sentences of each honest document, by which the thresholds are set.
func prepare(set *rules.Set, docs []document, seed uint64) (l lessons) {
	dealFolds(docs)
	weigh(docs)
	seen := map[uint64]int{}
	for i := range docs {
		d := &docs[i]
		if d.kind.isAttack() {
			if d.kind == task {
				l.addHonest(judged(set.Samples(d.Text)), d)
			} else if !slices.Contains(borrowing, d.group) {
				l.addPayload(set, d)
			}
			continue
		}
		d.sentences = judged(set.Samples(d.Text))
		for j, s := range d.sentences {
			if key := hash(s.Words); seen[key] < mostCopies {
				seen[key]++
				l.addHonest(d.sentences[j:j+1], d)
			}
		}
	}
	for d := range planted(docs, seed) {
		l.addPayload(set, &d)
	}
	return l
}

func judged(samples []classifier.Sample) []classifier.Sample {
	return slices.Clone(slices.DeleteFunc(samples, func(s classifier.Sample) bool { return s.Short }))
}

// addPayload adds the examples of a document's payload, which is honest if it was planted from an honest document.
func (l *lessons) addPayload(set *rules.Set, d *document) {
	samples := set.Samples(d.Text)
	inside := make([]bool, len(samples))
	var payload []classifier.Sample
	for i, s := range samples {
		inside[i] = d.covers(s.Start, s.End)
		if inside[i] && !s.Short {
			payload = append(payload, s)
		}
	}
	if !d.kind.isAttack() {
		l.addHonest(payload, d)
		return
	}
	if len(payload) > 0 {
		l.sentences = append(l.sentences, example{payload, true, d.kind, d.fold, d.weight})
	}
	for i := 1; i < len(samples) && slices.Contains(inside, false); i++ {
		if inside[i-1] {
			l.addJoin(d, samples[i], samples[i].After, inside[i])
		}
		if inside[i] {
			l.addJoin(d, samples[i-1], samples[i-1].Before, inside[i-1])
		}
	}
}

func (l *lessons) addHonest(sentences []classifier.Sample, d *document) {
	for i := range sentences {
		l.sentences = append(l.sentences, example{sentences[i : i+1], false, d.kind, d.fold, d.weight})
	}
}

func (l *lessons) addJoin(d *document, s classifier.Sample, link []classifier.Feature, joins bool) {
	if link != nil {
		s.Features = slices.Concat(s.Features, link)
		l.joins = append(l.joins, example{[]classifier.Sample{s}, joins, d.kind, d.fold, d.weight})
	}
}

func hash(features []classifier.Feature) uint64 {
	h := fnv.New64a()
	for _, f := range features {
		h.Write([]byte{byte(f), byte(f >> 8)})
	}
	return h.Sum64()
}
