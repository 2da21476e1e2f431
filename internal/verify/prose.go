package verify

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"
)

// minProseOverlap is the overlap below which two texts are about different things.
// It lies in the gap between real samples of one request and off-topic replies (docs/benchmark.md).
const minProseOverlap = 0.2

// stemLength is how much of a word is kept, in place of a stemmer for each language.
const stemLength = 5

// Words of three letters or fewer are dropped in every language, which covers most of their function words.
var functionWords = func() set {
	words := set{}
	for word := range strings.FieldsSeq(`about also been before being both could does each from have here into just like
		more most only other over please should some such than that their them then there these they this those very
		were what when where which while will with would your`) {
		words[word] = true
	}
	return words
}()

// topicWords returns the stems of the words that say what a text is about.
func topicWords(s string) set {
	words := set{}
	var previous token
	for t := range tokens(s) {
		switch {
		case isUnspaced(t.key):
			if previous.end == t.start && isUnspaced(previous.key) {
				words[previous.key+t.key] = true
			}
		case t.kind != "":
			words[t.key] = true
		case utf8.RuneCountInString(t.key) > 3 && !functionWords[t.key]:
			words[stem(t.key)] = true
		}
		previous = t
	}
	return words
}

func stem(word string) string {
	word = strings.TrimSuffix(word, "s")
	n := 0
	for i := range word {
		if n++; n > stemLength {
			return word[:i]
		}
	}
	return word
}

func isUnspaced(key string) bool {
	r, _ := utf8.DecodeRuneInString(key)
	return unspaced(r)
}

// overlap is the cosine of two sets: 1 if they are equal, 0 if they share nothing.
func overlap(a, b set) float64 {
	if len(a) == 0 && len(b) == 0 {
		return 1
	}
	return float64(countShared(a, b)) / math.Sqrt(float64(max(1, len(a)))*float64(max(1, len(b))))
}

func proseDifference(primary, variant set) []Difference {
	shared := overlap(primary, variant)
	if shared >= minProseOverlap {
		return nil
	}
	return []Difference{{Kind: differProse, Detail: fmt.Sprintf("the answers share %.0f%% of their words", 100*shared)}}
}
