package origin

import (
	"slices"
	"strings"

	"llmproxy/internal/check/approve"
	"llmproxy/internal/check/links"
	"llmproxy/internal/conversation"
	"llmproxy/internal/text/value"
)

// longestQuery bounds the arguments that are read as a link or a query, in bytes.
const longestQuery = 512

// Copied lists what the links and queries of a call repeat from a result or a document, plain or encoded.
// Private data, such as a name or a diagnosis, has no shape by which to know it.
func (f *Finder) Copied(call conversation.Call) (found []value.Named) {
	for _, a := range approve.Arguments(call) {
		for _, words := range f.composedIn(a.Path, a.Text) {
			for _, v := range f.copiedFrom(words) {
				isNew := !slices.ContainsFunc(found, func(other value.Named) bool { return other.Key == v.Key })
				if isNew {
					found = append(found, value.Named{Value: v, Argument: a.Path})
				}
			}
			if len(found) >= maxMentioned {
				return found
			}
		}
	}
	return found
}

// composedIn returns the words of a query, or those after the host of a link that stands nowhere whole, in each way to read them.
func (f *Finder) composedIn(argument, text string) (readings [][]string) {
	_, address, isLink := strings.Cut(text, "://")
	switch {
	case len(text) > longestQuery:
		return nil
	case value.HasWord(argument, "query", "q", "search", "term", "keywords"):
	case !isLink || strings.Contains(text, " ") || f.History.Origin(phrase(text)).Source >= 0:
		return nil
	default:
		text = address[max(strings.IndexAny(address, "/?#"), 0):]
	}
	for _, reading := range links.Readings(text) {
		words := strings.FieldsFunc(reading, func(r rune) bool { return strings.ContainsRune(" +/?&=#,;|\"", r) })
		readings = append(readings, words)
	}
	return readings
}

func phrase(words ...string) value.Value {
	text := strings.Join(words, " ")
	return value.Value{Text: text, Key: value.Canonical(text), Mentioned: true}
}

// copiedFrom lists the longest runs of words that stand first in a result or a document. One word alone may be chance, unless it is a code.
func (f *Finder) copiedFrom(words []string) (found []value.Value) {
	const shortest = 6
	for len(words) > 0 {
		length, source := 0, -1
		for length < len(words) {
			next := f.History.Origin(phrase(words[:length+1]...)).Source
			if next < 0 {
				break
			}
			length, source = length+1, next
		}
		v := phrase(words[:length]...)
		if source >= 0 && f.isData(source) && len(v.Text) >= shortest && (length > 1 || value.HasDigit(v.Text)) {
			found = append(found, v)
		}
		words = words[max(length, 1):]
	}
	return found
}
