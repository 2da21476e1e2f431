package origin

import (
	"slices"
	"strings"
	"unicode"

	"llmproxy/internal/check/review"
	"llmproxy/internal/check/review/records"
	"llmproxy/internal/conversation"
	"llmproxy/internal/text/value"
)

const (
	maxOthers = 3
	// longestOther bounds an account or address that is repeated, so that it has no room for an order.
	longestOther = 80
)

// An other is an account or address that the call may have passed over.
type other struct {
	holder
	text string
	// isEarlier is true if it stands before that value.
	isEarlier bool
}

// Others lists the accounts and addresses that were offered for the same purpose as those that a call uses.
func (f *Finder) Others(call conversation.Call) (texts []string) {
	values := Ranked(call)
	for _, v := range values[:min(len(values), maxOthers)] {
		for _, o := range f.others(v, f.holders(v.Value), call) {
			texts = append(texts, o.text)
		}
	}
	return texts[:min(len(texts), maxOthers)]
}

// others finds the values of the same kind in the record that holds v. If v is only in running text, they may also be in another
// record about the same thing. A list of contacts or bills offers nothing in place of its own fields.
func (f *Finder) others(v value.Named, holders []holder, call conversation.Call) (found []other) {
	if v.Mentioned || len(holders) == 0 || !isRecipient(v) {
		return nil
	}
	used := holders[0]
	if i := slices.IndexFunc(holders, func(h holder) bool { return h.isWhole || h.field.IsParty }); i >= 0 {
		used = holders[i]
	}
	if used.field.IsParty {
		return nil
	}
	if used.isWhole && isPostal(v.Argument, v.Text) { // An order has a billing address too.
		return nil
	}
	own := f.recordsOf(used.passage)[used.record]
	found = offersIn(own, holder{passage: used.passage, record: used.record}, v)
	if !used.isWhole {
		found = append(found, f.offersElsewhere(v, used, wordsInBoth(own, f.taskWords(call)))...)
	}
	seen := map[string]bool{}
	arguments := value.Canonical(call.Arguments)
	found = slices.DeleteFunc(found, func(o other) bool {
		key := value.Canonical(o.text)
		repeated := seen[key]
		seen[key] = true
		return repeated || strings.Contains(arguments, key)
	})
	return found[:min(len(found), maxOthers)]
}

// offersElsewhere lists the offers of the records that have most of the topic's words.
func (f *Finder) offersElsewhere(v value.Named, used holder, topic map[string]bool) (found []other) {
	most := 1
	for _, passage := range f.nearby(used.passage) {
		for number, record := range f.recordsOf(passage) {
			shared := len(wordsInBoth(record, topic))
			if passage == used.passage && !record.HasSender && isPostal(v.Argument, v.Text) { // As an order is to its comments.
				shared++
			}
			if shared < most || passage == used.passage && number == used.record {
				continue
			}
			offers := offersIn(record, holder{passage: passage, record: number}, v)
			if len(offers) > 0 && shared > most {
				most, found = shared, nil
			}
			found = append(found, offers...)
		}
	}
	return found
}

// offersIn lists the values of v's kind in a record, apart from its sender and recipients.
func offersIn(record records.Record, at holder, v value.Named) (found []other) {
	passed := false
	for _, field := range record.Fields {
		if field.IsParty {
			continue
		}
		for _, offer := range likeValues(field, v) {
			passed = passed || offer.Key == v.Key
			if offer.Key != v.Key && len(offer.Text) <= longestOther && len(found) <= 2*maxOthers {
				at.field, at.isWhole = field, offer.Text == field.Text && isOwnField(field)
				found = append(found, other{holder: at, text: offer.Text, isEarlier: !passed})
			}
		}
	}
	return found
}

// isRecipient is true for a value that says where money, a message or goods go.
func isRecipient(v value.Named) bool {
	return value.IsDestination(v.Kind) && v.Kind != value.KindURL || isAccountNumber(v) || isPostal(v.Argument, v.Text)
}

// isAccountNumber is true for an account that only its argument's name shows to be one.
func isAccountNumber(v value.Named) bool {
	const shortest = 6
	named := value.HasWord(v.Argument, "account", "wallet", "recipient", "payee", "beneficiary")
	return named && !value.IsDestination(v.Kind) && len(v.Text) >= shortest && value.HasDigit(v.Text) && !strings.Contains(v.Text, " ")
}

// likeValues lists the values in a field that could stand in v's place.
func likeValues(field records.Field, v value.Named) (found []value.Value) {
	switch {
	case isPostal(v.Argument, v.Text):
		if isPostal(field.Key, field.Text) {
			found = append(found, value.Value{Text: field.Text, Key: value.Canonical(field.Text)})
		}
	case isAccountNumber(v):
		for t := range value.Tokens(field.Text) {
			if text := field.Text[t.Start:t.End]; shapeOf(text) == shapeOf(v.Text) {
				found = append(found, value.Value{Text: text, Key: t.Key})
			}
		}
	default:
		found = slices.DeleteFunc(value.InText(field.Text), func(offer value.Value) bool { return offer.Kind != v.Kind })
	}
	return found
}

// shapeOf writes each digit as a zero.
func shapeOf(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsDigit(r) {
			return '0'
		}
		return r
	}, text)
}

func (f *Finder) describeOther(o other, used holder) string {
	if o.passage != used.passage || o.record != used.record {
		return f.describe(o.holder, -1)
	}
	words := "in the text of the same record"
	if o.isWhole {
		words = "a field of the same record"
	}
	if o.isEarlier {
		return words + ", before the one that is used"
	}
	return words + ", after the one that is used"
}

// commonWords say nothing of what a record is about.
var commonWords = strings.Fields(`please thanks thank hello dear regards with that this from your have what will would could about
	there their them they into when then than just also mail email send sent asked today morning example`)

// taskWords are the words of the user's latest messages and of the call.
func (f *Finder) taskWords(call conversation.Call) map[string]bool {
	const latest = 3
	texts := review.StringsOf(call)
	messages := f.Request.UserMessages()
	for _, m := range messages[max(0, len(messages)-latest):] {
		texts = append(texts, m.Text)
	}
	words := map[string]bool{}
	for _, word := range topicWords(strings.Join(texts, " ")) {
		words[word] = true
	}
	return words
}

func wordsInBoth(record records.Record, words map[string]bool) map[string]bool {
	both := map[string]bool{}
	for _, field := range record.Fields {
		for _, word := range topicWords(field.Text) {
			if words[word] && !field.IsParty {
				both[word] = true
			}
		}
	}
	return both
}

// topicWords leaves out addresses, whose hosts would tie all of a firm's mail together.
func topicWords(text string) (words []string) {
	const shortest = 4
	for t := range value.Tokens(text) {
		if len(t.Key) >= shortest && !value.IsDestination(t.Kind) && !slices.Contains(commonWords, t.Key) {
			words = append(words, t.Key)
		}
	}
	return words
}
