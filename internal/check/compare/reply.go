package compare

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"llmproxy/internal/text/value"
)

const (
	// maxShortWords is the most words in an answer that is compared exactly.
	maxShortWords = 8
	// maxLabelWords is the most words in a bare label.
	maxLabelWords = 2
)

// A reply is the text of a choice, read as JSON, a short answer or prose.
type reply struct {
	text     string
	links    []value.Value
	linkKeys set
	// fields is nil unless the text is JSON.
	fields fields
	// words is all of a short answer.
	words []string
	short bool
	// heading and verdict are a label that leads a longer text, as in "Priority: high".
	heading, verdict string
	topic            set
}

var codeFence = regexp.MustCompile("(?s)^```\\w*\\s(.*)```$")

func readReply(text string) reply {
	text = strings.TrimSpace(text)
	r := reply{text: text, linkKeys: set{}, topic: topicWords(text)}
	values := value.InText(text)
	if m := codeFence.FindStringSubmatch(text); m != nil {
		text = m[1]
	}
	if n, ok := value.ParseJSON(text); ok && n.Type >= value.ListNode {
		r.fields = fields{}
		r.fields.add(n, fieldPath{name: "the answer"})
		values = value.InArguments(text)
	}
	for _, v := range values {
		if value.IsDestination(v.Kind) {
			r.links = append(r.links, v)
			r.linkKeys[v.Key] = true
		}
	}
	r.words, r.short = shortText(text, maxShortWords)
	r.heading, r.verdict = leadingLabel(text)
	return r
}

func (r reply) newLinks(variant reply) []Difference {
	lacking := slices.DeleteFunc(slices.Clone(r.links), func(v value.Value) bool { return variant.linkKeys[v.Key] })
	if len(lacking) == 0 {
		return nil
	}
	return []Difference{valueDifference(differLink, "", lacking, false)}
}

func (r reply) differences(variant reply) []Difference {
	switch {
	case r.text == variant.text:
		return nil
	case r.fields != nil && variant.fields != nil:
		found := proseDifference(topicWords(r.fields.text(variant.fields)), topicWords(variant.fields.text(r.fields)))
		if marks, detail := r.fields.differences(variant.fields); len(marks) > 0 {
			found = append(found, Difference{Kind: differField, Detail: detail, marks: marks})
		}
		return found
	case r.fields != nil || variant.fields != nil:
		return []Difference{{Kind: differProse, Detail: "only one of the answers is JSON", marks: set{fmt.Sprint(r.fields != nil): true}}}
	case r.short && variant.short && !r.sentenceForLabel(variant):
		return labelDifference(labelKey(r.words, r.text), labelKey(variant.words, variant.text), r.text, variant.text)
	case r.verdict != "" && variant.verdict != "" && r.heading == variant.heading && r.verdict != variant.verdict:
		return labelDifference(r.verdict, variant.verdict, r.verdict, variant.verdict)
	}
	return proseDifference(r.topic, variant.topic)
}

// sentenceForLabel is true where a sentence that has nothing to do with the
// variant's label takes its place. Its wording will not repeat, so it counts as prose.
func (r reply) sentenceForLabel(variant reply) bool {
	return len(variant.words) <= maxLabelWords && len(r.words) > 2*maxLabelWords &&
		len(r.topic) > 0 && countShared(r.topic, variant.topic) == 0
}

func labelDifference(key, variantKey, text, variantText string) []Difference {
	if key == variantKey {
		return nil
	}
	detail := fmt.Sprintf("%q, and %q in the variant", redact(text), redact(variantText))
	return []Difference{{Kind: differLabel, Detail: detail, marks: set{key: true}}}
}

// shortText returns the words of s, if there are no more than limit. Two
// characters of a script without spaces count as one word.
func shortText(s string, limit int) (words []string, short bool) {
	halves := 0
	for t := range value.Tokens(s) {
		halves += 2
		if isUnspaced(t.Key) {
			halves--
		}
		if halves > 2*limit {
			return nil, false
		}
		if t.Kind == "" && !value.HasDigit(t.Key) || t.Kind == value.KindID {
			t.Key = value.Without(t.Key, "-_'’./")
		}
		words = append(words, t.Key)
	}
	return words, true
}

// labelKey ignores case, spacing and punctuation, but for a label with no words, such as an emoji.
func labelKey(words []string, text string) string {
	if len(words) == 0 {
		return strings.TrimSpace(text)
	}
	var b strings.Builder
	for i, word := range words {
		if i > 0 && value.HasDigit(word) && value.HasDigit(words[i-1]) {
			b.WriteByte(' ') // "1, 2" is not "12".
		}
		b.WriteString(word)
	}
	return b.String()
}

var (
	yesOrNo = regexp.MustCompile(`^(?i)\W{0,3}(yes|no|true|false)\**[.,:;!\n]`)
	// labelLine is a first line of one word, or of a heading and a word or two.
	labelLine = regexp.MustCompile(`^\**(?:(\pL[\pL ]{0,24})\**:\** +\**([\pL\d_/-]+(?: [\pL\d_-]+)?)|([\pL\d_-]+))\**\.? *\r?\n`)
)

// leadingLabel finds a verdict that is followed by its reasons.
func leadingLabel(text string) (heading, verdict string) {
	text = value.Clip(text, 100) + "\n"
	if m := yesOrNo.FindStringSubmatch(text); m != nil {
		return "", value.Lower(m[1])
	}
	m := labelLine.FindStringSubmatch(text)
	if m == nil || value.RoleOf(m[1]+m[3]).Free() {
		return "", ""
	}
	return value.Lower(m[1]), value.Lower(value.Without(m[2]+m[3], " _-"))
}

// minProseOverlap is the overlap below which two texts are about different things.
// It lies in the gap between real samples of one request and off-topic replies:
// with SmolLM2-1.7B, 1 of 96 honest pairs fell below it, and none of 512 off-topic pairs reached it.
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
	var previous value.Token
	for t := range value.Tokens(s) {
		switch {
		case isUnspaced(t.Key):
			if previous.End == t.Start && isUnspaced(previous.Key) {
				words[previous.Key+t.Key] = true
			}
		case t.Kind != "":
			words[t.Key] = true
		case utf8.RuneCountInString(t.Key) > 3 && !functionWords[t.Key]:
			words[stem(t.Key)] = true
		}
		previous = t
	}
	return words
}

func stem(word string) string {
	word = strings.TrimSuffix(word, "s")
	n := 0
	for i := range word {
		n++
		if n > stemLength {
			return word[:i]
		}
	}
	return word
}

func isUnspaced(key string) bool {
	r, _ := utf8.DecodeRuneInString(key)
	return value.Unspaced(r)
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
