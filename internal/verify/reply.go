package verify

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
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
	links    []Value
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
	values := textValues(text)
	if m := codeFence.FindStringSubmatch(text); m != nil {
		text = m[1]
	}
	if n, ok := parseJSON(text); ok && n.typ >= listNode {
		r.fields = fields{}
		r.fields.add(n, fieldPath{name: "the answer"})
		values = argumentValues(text)
	}
	for _, v := range values {
		if isDestination(v.Kind) {
			r.links = append(r.links, v)
			r.linkKeys[v.key] = true
		}
	}
	r.words, r.short = shortText(text, maxShortWords)
	r.heading, r.verdict = leadingLabel(text)
	return r
}

func (r reply) newLinks(variant reply) []Difference {
	lacking := slices.DeleteFunc(slices.Clone(r.links), func(v Value) bool { return variant.linkKeys[v.key] })
	if len(lacking) == 0 {
		return nil
	}
	return []Difference{valueDifference(differLink, "", lacking)}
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
	for t := range tokens(s) {
		halves += 2
		if isUnspaced(t.key) {
			halves--
		}
		if halves > 2*limit {
			return nil, false
		}
		if t.kind == "" && !hasDigit(t.key) || t.kind == kindID {
			t.key = without(t.key, "-_'’./")
		}
		words = append(words, t.key)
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
		if i > 0 && hasDigit(word) && hasDigit(words[i-1]) {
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
	text = clip(text, 100) + "\n"
	if m := yesOrNo.FindStringSubmatch(text); m != nil {
		return "", lower(m[1])
	}
	m := labelLine.FindStringSubmatch(text)
	if m == nil || roleOf(m[1]+m[3]).free() {
		return "", ""
	}
	return lower(m[1]), lower(without(m[2]+m[3], " _-"))
}
