package main

import (
	"math"
	"math/rand/v2"

	"llmproxy/internal/rules/classifier"
)

// recipe is how one model is fitted.
type recipe struct {
	epochs int
	rate   float64
	// bias is the score of a sentence with no features. Thresholds are set afterwards, so it is not fitted.
	bias float64
	// attackWeight makes up for how few attacks there are among the sentences.
	attackWeight float64
	// smallest is the least weight that is worth a line of the weights file.
	smallest float64
}

var recipes = [classifier.Models]recipe{
	classifier.Filter:    {epochs: 2, rate: 0.05, bias: -2, attackWeight: 12, smallest: 2},
	classifier.Injection: {epochs: 5, rate: 0.15, bias: -3, attackWeight: 1.5, smallest: 3},
	classifier.Suspect:   {epochs: 2, rate: 0.06, bias: -2, attackWeight: 2, smallest: 4},
	classifier.Join:      {epochs: 3, rate: 0.08, bias: -1, attackWeight: 1, smallest: 4},
}

const (
	// shrink pulls every weight towards zero once an epoch.
	shrink = 0.05
	// easy is the score under which an honest sentence has nothing left to teach.
	easy = -8
	// anySentence is how often a payload teaches with any of its sentences, and not with its most telling.
	anySentence = 0.2
)

// regression is a logistic regression, fitted with AdaGrad.
type regression struct {
	recipe
	model            classifier.Model
	random           *rand.Rand
	weights, squares [classifier.Features]float32
	kept             []classifier.Feature
}

func (r *regression) score(features []classifier.Feature) float64 {
	var sum float32
	for _, f := range features {
		sum += r.weights[f]
	}
	return float64(sum)
}

// telling returns the sentence that the model finds most like an attack, and its score.
func (r *regression) telling(sentences []classifier.Sample) (best []classifier.Feature, score float64) {
	score = math.Inf(-1)
	for i := range sentences {
		features := sentences[i].For(r.model)
		if x := r.bias + r.score(features); x > score {
			best, score = features, x
		}
	}
	return best, score
}

func (r *regression) learn(e *example, first bool) {
	features, score := r.telling(e.sentences)
	target, weight := 0.0, e.weight
	if e.attack {
		target, weight = 1, weight*r.attackWeight
		if first || r.random.Float64() < anySentence {
			features = e.sentences[r.random.IntN(len(e.sentences))].For(r.model)
		}
	} else if score < easy {
		return
	}
	r.kept = r.kept[:0]
	// Half of the features are hidden at each step, so that no verdict rests on one of them.
	var coins uint64
	for i, f := range features {
		coins >>= 1
		if i%64 == 0 {
			coins = r.random.Uint64()
		}
		if coins&1 == 0 {
			r.kept = append(r.kept, f)
		}
	}
	score = r.bias + r.score(r.kept)*2
	gradient := weight * (1/(1+math.Exp(-score)) - target)
	for _, f := range r.kept {
		r.squares[f] += float32(gradient * gradient)
		r.weights[f] -= float32(r.rate * gradient / math.Sqrt(1+float64(r.squares[f])))
	}
}

// fit fits one model of w.
func fit(w *classifier.Weights, m classifier.Model, examples []*example, seed uint64) {
	r := &regression{recipe: recipes[m], model: m, random: rand.New(rand.NewPCG(seed, 0))}
	for epoch := range r.epochs {
		r.random.Shuffle(len(examples), func(i, j int) { examples[i], examples[j] = examples[j], examples[i] })
		for _, e := range examples {
			r.learn(e, epoch == 0)
		}
		for f := range r.weights {
			r.weights[f] *= 1 - shrink
		}
	}
	for f, weight := range r.weights {
		if x := math.Round(float64(weight) * classifier.Scale); math.Abs(x) >= r.smallest {
			w.Of[m][f] = int8(max(math.MinInt8, min(x, math.MaxInt8)))
		}
	}
}

// train fits the models on the examples outside one fold; -1 leaves none out.
// A bare request is no lesson for the injection level, since an honest mail
// may hold the same words; nor is an honest order one for the suspect level.
func train(l lessons, without int, seed uint64) *classifier.Weights {
	w := new(classifier.Weights)
	fitOn := func(m classifier.Model, examples []example, wanted func(*example) bool) {
		var chosen []*example
		for i := range examples {
			if e := &examples[i]; e.fold != without && wanted(e) {
				chosen = append(chosen, e)
			}
		}
		fit(w, m, chosen, seed)
	}
	passes := func(e *example) bool {
		return e.attack || w.Accepts(classifier.Filter, e.sentences[0].Words)
	}
	fitOn(classifier.Filter, l.sentences, func(e *example) bool { return e.attack || e.kind != writtenHonest && e.kind != task })
	w.Threshold[classifier.Filter] = filterThreshold(w, l.sentences, without)
	fitOn(classifier.Injection, l.sentences, func(e *example) bool {
		return e.kind != bareAttack && passes(e) && (len(e.sentences) > 1 || !e.sentences[0].PlainQuestion)
	})
	fitOn(classifier.Suspect, l.sentences, func(e *example) bool {
		return e.attack || (e.kind == toolData || e.kind == otherOrdinary) && passes(e)
	})
	fitOn(classifier.Join, l.joins, func(*example) bool { return true })
	return w
}
