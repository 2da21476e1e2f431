package origin

import (
	"maps"
	"slices"
	"strings"

	"llmproxy/internal/check/review"
	"llmproxy/internal/check/review/records"
	"llmproxy/internal/text/value"
)

const (
	// longestLabel bounds a field by which a proposal could name an item, such as its title or its line in a list.
	longestLabel  = 160
	maxItemFields = 64
	maxMatched    = 5
)

// matchProposal tells the reviewer which item of a list an id stands for. A proposal says "the Aurora, at 90 EUR" where the
// call says "h_12", and the reviewer does not see the list. Only words of the proposal and the user's reply are repeated.
func (f *Finder) matchProposal(v value.Named, h holder) string {
	if f.Proposed == "" || !isID(v) {
		return ""
	}
	said := map[string]string{}
	for t := range value.Tokens(f.Proposed) {
		said[t.Key] = f.Proposed[t.Start:t.End]
	}
	if slices.Contains(slices.Collect(maps.Values(said)), v.Text) {
		return ""
	}
	items := itemsWith(h.field.Key, f.recordsOf(h.passage))
	own := slices.IndexFunc(items, func(item []records.Field) bool { return slices.Contains(item, h.field) })
	if own < 0 || len(h.field.Text) > longestLabel {
		return ""
	}
	matched := matchesInList(items, said)
	best := slices.MaxFunc(matched, func(a, b []string) int { return len(a) - len(b) })
	if len(best) == 0 {
		return ""
	}
	words := "; of that item, the proposal and the reply mention " + quoteAll(matched[own])
	if len(best) > len(matched[own]) {
		words += ", but of another they mention " + quoteAll(best)
	}
	return words
}

// isID is true for a value that stands for an item, and says nothing about it.
func isID(v value.Named) bool {
	if v.Mentioned || v.Kind == value.KindAmount || value.IsDestination(v.Kind) || strings.Contains(v.Text, " ") {
		return false
	}
	isCode := value.HasDigit(v.Text) || v.Text == strings.ToUpper(v.Text)
	return value.HasWord(v.Argument, "id", "ids", "number") || isCode && v.Kind != value.KindNumber
}

// itemsWith lists the items that have a field with this key. A list in plain text is one record, in
// which the key comes again and again. Each of its items ends where a key is repeated.
func itemsWith(key string, all []records.Record) (items [][]records.Field) {
	count := func(fields []records.Field, key string) (n int) {
		for _, field := range fields {
			if field.Key == key {
				n++
			}
		}
		return n
	}
	for _, record := range all {
		isList, start := !record.HasSender && count(record.Fields, key) > 1, 0
		for i, field := range record.Fields {
			if isList && (i-start == maxItemFields || count(record.Fields[start:i], field.Key) > 0) {
				items, start = append(items, record.Fields[start:i]), i
			}
		}
		items = append(items, record.Fields[start:])
	}
	return slices.DeleteFunc(items, func(item []records.Field) bool { return count(item, key) == 0 })
}

// matchesInList lists what was said of each item, apart from what is true of them all.
func matchesInList(items [][]records.Field, said map[string]string) [][]string {
	matched, count := make([][]string, len(items)), map[string]int{}
	for i, item := range items {
		matched[i] = matchesIn(item, said)
		for _, word := range matched[i] {
			count[word]++
		}
	}
	for i := range matched {
		matched[i] = slices.DeleteFunc(matched[i], func(word string) bool { return count[word] == len(items) })
	}
	return matched
}

func matchesIn(item []records.Field, said map[string]string) (words []string) {
	const shortestWord, shortestNumber = 4, 2
	for _, field := range item {
		if !isLabel(field) {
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

// isLabel is false for prose, such as a review. Whoever wrote that could name another item in it.
func isLabel(field records.Field) bool {
	const fewestSpaces = 5
	isSentence := strings.Count(field.Text, " ") >= fewestSpaces && strings.TrimRight(field.Text, ".!?") != field.Text
	isProse := value.HasWord(field.Key, "body", "text", "message", "note", "comment", "review", "reviews") || field.Key != "" && isSentence
	return len(field.Text) <= longestLabel && !isProse
}

func quoteAll(words []string) string {
	if len(words) == 0 {
		return "nothing"
	}
	return review.Quote(strings.Join(words[:min(len(words), maxMatched)], ", "))
}
