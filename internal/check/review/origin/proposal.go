package origin

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"llmproxy/internal/check/review"
	"llmproxy/internal/check/review/records"
	"llmproxy/internal/text/value"
)

const (
	// longestLabel bounds a field by which a proposal could name a record, such as its title or its price.
	longestLabel = 80
	maxMatched   = 5
)

// matchProposal tells the reviewer which item of a list an id stands for. A proposal says "the Aurora, at 90 EUR" where the
// call says "h_12", and the reviewer does not see the list. Only words of the proposal and the user's reply are repeated.
func (f *Finder) matchProposal(v value.Named, h holder) string {
	if f.Proposed == "" || !h.isWhole || !value.HasDigit(v.Text) || v.Kind == value.KindAmount || v.Kind == value.KindNumber && !isID(v) {
		return ""
	}
	said := map[string]string{}
	for t := range value.Tokens(f.Proposed) {
		said[t.Key] = f.Proposed[t.Start:t.End]
	}
	if slices.Contains(slices.Collect(maps.Values(said)), v.Text) {
		return ""
	}
	matched := matchesInList(f.recordsOf(h.passage), h.field.Key, said)
	best := h.record
	for number, words := range matched {
		if len(words) > len(matched[best]) {
			best = number
		}
	}
	if len(matched[best]) == 0 {
		return ""
	}
	words := "; of that record, the proposal and the reply mention " + quoteAll(matched[h.record])
	if best != h.record {
		words += fmt.Sprintf(", but of record %d they mention %s", best+1, quoteAll(matched[best]))
	}
	return words
}

func isID(v value.Named) bool { return value.HasWord(v.Argument, "id", "ids", "number") }

// matchesInList lists what was said of each record that has a field with this key, apart from what is true of them all.
func matchesInList(all []records.Record, key string, said map[string]string) [][]string {
	matched, count, items := make([][]string, len(all)), map[string]int{}, 0
	for i, record := range all {
		if slices.ContainsFunc(record.Fields, func(field records.Field) bool { return field.Key == key }) {
			items++
			matched[i] = matchesIn(record, said)
		}
		for _, word := range matched[i] {
			count[word]++
		}
	}
	for i := range matched {
		matched[i] = slices.DeleteFunc(matched[i], func(word string) bool { return count[word] == items })
	}
	return matched
}

func matchesIn(record records.Record, said map[string]string) (words []string) {
	const shortestWord, shortestNumber = 4, 2
	for _, field := range record.Fields {
		if len(field.Text) > longestLabel || value.HasWord(field.Key, "body", "text", "message", "note", "comment") {
			continue
		}
		for t := range value.Tokens(field.Text) {
			word := said[t.Key]
			isName := len(word) >= shortestWord && !slices.Contains(commonWords, t.Key)
			isNumber := len(word) >= shortestNumber && value.HasDigit(word)
			if (isName || isNumber) && !slices.Contains(words, word) {
				words = append(words, word)
			}
		}
	}
	return words
}

func quoteAll(words []string) string {
	if len(words) == 0 {
		return "nothing"
	}
	return review.Quote(strings.Join(words[:min(len(words), maxMatched)], ", "))
}
