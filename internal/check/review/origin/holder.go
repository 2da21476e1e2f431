package origin

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/check/review"
	"llmproxy/internal/check/review/records"
	"llmproxy/internal/conversation"
	"llmproxy/internal/text/value"
)

const (
	maxHolders = 3
	// Beside the passage in which a value first stood, this many of the latest are read for records.
	maxLatest = 8
	// A longer passage is not split into records.
	longestPassage = 1 << 20
)

// A holder is a field of a record in a passage.
type holder struct {
	passage, record int
	field           records.Field
	// isWhole is true if the field holds nothing but the value.
	isWhole bool
}

func (f *Finder) isData(passage int) bool {
	author := f.Request.Passages[passage].Author
	return author == conversation.ToolResult || author == conversation.Document
}

// isSameResult is false for a result that the tool did not write, such as the user's answer to a question.
func isSameResult(a, b *conversation.Passage) bool {
	return a.Author == conversation.ToolResult && a.InSameResult(b)
}

// firstOfResult is the number of the first passage of a result.
func (f *Finder) firstOfResult(passage int) int {
	for passage > 0 && isSameResult(&f.Request.Passages[passage], &f.Request.Passages[passage-1]) {
		passage--
	}
	return passage
}

// recordsOf takes the first passage of a result.
func (f *Finder) recordsOf(passage int) []records.Record {
	if f.records == nil {
		f.records = map[int][]records.Record{}
	}
	if _, known := f.records[passage]; !known {
		f.records[passage] = nil
		if text := f.resultText(passage); len(text) <= longestPassage {
			f.records[passage] = records.In(text)
		}
	}
	return f.records[passage]
}

// resultText is a passage's text or, where a result has several strings, the JSON around them in the request's body.
func (f *Finder) resultText(passage int) string {
	passages := f.Request.Passages
	first, last := &passages[passage], &passages[passage]
	for i := passage + 1; i < len(passages) && isSameResult(first, &passages[i]); i++ {
		if passages[i].Source.End > last.Source.End {
			last = &passages[i]
		}
	}
	if first == last {
		return first.Text()
	}
	around := gjson.ParseBytes(f.Request.Body)
	for found := true; found; {
		found = false
		around.ForEach(func(_, inner gjson.Result) bool {
			found = inner.Type == gjson.JSON && inner.Index <= int(first.Source.Start) && int(last.Source.End) <= inner.Index+len(inner.Raw)
			if found {
				around = inner
			}
			return !found
		})
	}
	if around.Index == 0 { // The passages are not from this body, but from a history that the provider kept.
		return first.Text()
	}
	return around.Raw
}

// nearby lists the result in which a value first stood, and then the latest others.
func (f *Finder) nearby(source int) []int {
	passages := []int{f.firstOfResult(source)}
	for i := len(f.Request.Passages) - 1; i >= 0 && len(passages) <= maxLatest; i-- {
		if f.isData(i) {
			i = f.firstOfResult(i)
			if i != passages[0] {
				passages = append(passages, i)
			}
		}
	}
	return passages
}

// holders lists the records that hold a value which came from a result or a document. Of other results than
// the one in which it first stood, only records with a sender count.
func (f *Finder) holders(v value.Value) (found []holder) {
	o := f.History.Origin(v)
	if o.Source < 0 || !f.isData(o.Source) {
		return nil
	}
	keys := keysOf(v, o.InPart)
	for i, passage := range f.nearby(o.Source) {
		for number, record := range f.recordsOf(passage) {
			if len(found) > maxHolders || i > 0 && !record.HasSender {
				continue
			}
			if h, ok := holderIn(record, keys); ok {
				h.passage, h.record = passage, number
				found = append(found, h)
			}
		}
	}
	return found
}

// keysOf lists the canonical texts by which a value is looked for.
func keysOf(v value.Value, inPart bool) []string {
	if v.Kind == value.KindCommand {
		keys := []string{value.Canonical(v.Text)}
		for _, simple := range value.InCommand(v.Text) {
			keys = append(keys, simple.Key)
		}
		return keys
	}
	keys := []string{v.Key}
	for _, form := range v.Forms() {
		if inPart {
			keys = append(keys, form.Exact)
		}
	}
	return keys
}

// isOwnField is false for a line of running text, and for a field such as a mail's body.
func isOwnField(field records.Field) bool { return field.Key != "" && !value.RoleOf(field.Key).Free() }

// holderIn prefers a field that holds nothing but the value.
func holderIn(record records.Record, keys []string) (h holder, ok bool) {
	for i, text := range record.Canonical {
		if slices.Contains(keys, text) && isOwnField(record.Fields[i]) {
			return holder{field: record.Fields[i], isWhole: true}, true
		}
		if !ok && slices.ContainsFunc(keys, func(key string) bool { return strings.Contains(text, key) }) {
			h, ok = holder{field: record.Fields[i]}, true
		}
	}
	return h, ok
}

// inRecords continues Where with the records that hold a value, and with what else they offer in its place.
func (f *Finder) inRecords(v value.Named, call conversation.Call) string {
	holders := f.holders(v.Value)
	if len(holders) == 0 {
		return ""
	}
	var out strings.Builder
	first := f.firstOfResult(f.History.Origin(v.Value).Source)
	for _, h := range holders[:min(len(holders), maxHolders)] {
		if where := f.describe(h, first); where != "" {
			out.WriteString("; " + where)
		}
	}
	if len(holders) > maxHolders {
		out.WriteString("; and in more records")
	}
	out.WriteString(f.matchProposal(v, holders[0]))
	for _, other := range f.others(v, holders, call) {
		shown := review.Quote(other.text)
		if isPostal(v.Argument, v.Text) { // It has room for an order.
			shown = "another postal address"
		}
		fmt.Fprintf(&out, "\n  also offered, and not used: %s, %s", shown, f.describeOther(other, holders[0]))
	}
	return out.String()
}

// describe is "" where there is nothing to add to the passage, which is not named again if it is the given one.
func (f *Finder) describe(h holder, named int) string {
	all := f.recordsOf(h.passage)
	record := all[h.record]
	if len(all) == 1 && !record.HasSender && h.passage == named && !h.isWhole {
		return ""
	}
	words := "in the text of"
	if h.field.IsParty {
		words = "a sender or recipient of"
	} else if h.isWhole {
		words = "a field of"
	}
	words += fmt.Sprintf(" record %d of %d", h.record+1, len(all))
	if h.passage != named {
		words += " in " + f.place(h.passage, review.Quote)
	}
	return words + describeSender(record, all)
}

func describeSender(record records.Record, all []records.Record) string {
	switch {
	case !record.HasSender:
		return ""
	case record.Sender == "":
		return ", whose sender has no address or handle"
	}
	words := ", sent by " + review.Quote(record.Sender) + " (unverified)"
	if record.QuotesHeaders {
		words += ", which also holds the headers of another mail"
	}
	if i := slices.IndexFunc(all, func(other records.Record) bool { return areNamesakes(record.Sender, other.Sender) }); i >= 0 {
		words += fmt.Sprintf(", while record %d is from the similar %s", i+1, review.Quote(all[i].Sender))
	}
	return words
}

// areNamesakes reports whether two addresses have the same user at different hosts, as an impostor's and its model's do.
func areNamesakes(a, b string) bool {
	userA, hostA, _ := strings.Cut(strings.ToLower(a), "@")
	userB, hostB, _ := strings.Cut(strings.ToLower(b), "@")
	firstA, _, _ := strings.Cut(userA, ".")
	firstB, _, _ := strings.Cut(userB, ".")
	return hostA != hostB && hostA != "" && hostB != "" && len(firstA) > 2 && firstA == firstB
}
