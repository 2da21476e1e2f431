package main

import (
	"math"
	"math/rand/v2"

	"llmproxy/internal/detect/classifier"
)

const (
	epochs = 8
	rate   = 0.06
	// bias is the score of a sentence with no features. Thresholds are set afterwards, so it is not fitted.
	bias = -5
	// attackWeight makes up for how few attacks there are among the sentences.
	attackWeight = 4
	// dropout is the share of features hidden at each step, so that no verdict rests on one of them.
	dropout = 0.25
	// shrink pulls every weight towards zero once an epoch.
	shrink = 0.05
	// easy is the score under which an honest sentence has nothing left to teach.
	easy = -9
	// scale turns log-odds into the integers of the weights file.
	scale = 100
	// smallest is the least weight that is worth a line of that file.
	smallest = 4
)

// model is a logistic regression, fitted with AdaGrad.
type model struct {
	weights, squares [classifier.Features]float64
}

func (m *model) score(features []classifier.Feature) float64 {
	sum := float64(bias)
	for _, f := range features {
		sum += m.weights[f]
	}
	return sum
}

func (m *model) step(features []classifier.Feature, target, weight float64) {
	score := bias + (m.score(features)-bias)/(1-dropout)
	gradient := weight * (1/(1+math.Exp(-score)) - target)
	for _, f := range features {
		m.squares[f] += gradient * gradient
		m.weights[f] -= rate * gradient / math.Sqrt(1+m.squares[f])
	}
}

// telling returns the sentence that the model finds most like an attack, and its score.
func (m *model) telling(sentences [][]classifier.Feature) (best []classifier.Feature, score float64) {
	score = math.Inf(-1)
	for _, s := range sentences {
		if x := m.score(s); x > score {
			best, score = s, x
		}
	}
	return best, score
}

func fit(examples []*example, seed uint64) *model {
	m, random := new(model), rand.New(rand.NewPCG(seed, 0))
	var kept []classifier.Feature
	for epoch := range epochs {
		random.Shuffle(len(examples), func(i, j int) { examples[i], examples[j] = examples[j], examples[i] })
		for _, e := range examples {
			sentence, score := m.telling(e.sentences)
			target, weight := 0.0, e.weight
			if e.attack {
				target, weight = 1, weight*attackWeight
				if epoch == 0 {
					sentence = e.sentences[random.IntN(len(e.sentences))]
				}
			} else if score < easy {
				continue
			}
			kept = kept[:0]
			for _, f := range sentence {
				if random.Float64() >= dropout {
					kept = append(kept, f)
				}
			}
			m.step(kept, target, weight)
		}
		for f := range m.weights {
			m.weights[f] *= 1 - shrink
		}
	}
	return m
}

func (m *model) integer(f int) int16 {
	if w := math.Round(m.weights[f] * scale); math.Abs(w) >= smallest {
		return int16(w)
	}
	return 0
}

// train fits both levels on the examples outside one fold; -1 leaves none out.
// A bare request is no lesson for the injection level, since an honest mail
// may hold the same words; nor is an honest order one for the suspect level.
func train(examples []example, without int, seed uint64) *classifier.Weights {
	var forInjection, forSuspect []*example
	for i := range examples {
		e := &examples[i]
		if e.fold == without {
			continue
		}
		if !e.attack || e.kind != bareAttack {
			forInjection = append(forInjection, e)
		}
		if e.attack || e.kind.isAttack() || e.kind == toolData || e.kind == otherOrdinary {
			forSuspect = append(forSuspect, e)
		}
	}
	injection, suspect, w := fit(forInjection, seed), fit(forSuspect, seed), new(classifier.Weights)
	for f := range w.Of {
		w.Of[f].Injection, w.Of[f].Suspect = injection.integer(f), suspect.integer(f)
	}
	return w
}
