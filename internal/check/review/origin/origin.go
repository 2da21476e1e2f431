// Package origin says where the values of a call came from, in words of ours. Of a result, it repeats only a
// record's sender, and the accounts or addresses that the call may have passed over.
package origin

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"llmproxy/internal/check/approve"
	"llmproxy/internal/check/ground"
	"llmproxy/internal/check/review"
	"llmproxy/internal/check/review/records"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/text/value"
	"llmproxy/internal/wire"
)

const (
	// maxValues bounds the values that are described. Of those that prose only mentions, and to which nothing can be sent, fewer are.
	maxValues    = 60
	maxMentioned = 8
)

// Finder answers for one call, and is not safe for concurrent use.
type Finder struct {
	Request *conversation.Conversation
	History *ground.History
	// Source names the author of a passage. It writes a tool's name with the given function.
	Source func(passage int, write func(string) string) string
	// Proposed is what the agent last proposed, and what the user replied.
	Proposed string

	records map[int][]records.Record
}

// Ranked lists a call's values. A destination says more than a name, and a name more than a value in the wording.
func Ranked(call conversation.Call) []value.Named {
	rank := func(v value.Named) int {
		switch {
		case !v.Mentioned && (value.IsDestination(v.Kind) || v.Kind == value.KindCommand):
			return 0
		case !v.Mentioned && !v.Weak:
			return 1
		case !v.Mentioned || value.IsDestination(v.Kind):
			return 2
		}
		return 3
	}
	values := append(value.ByArgument(call.Arguments), postalAddresses(call)...)
	slices.SortStableFunc(values, func(a, b value.Named) int { return rank(a) - rank(b) })
	seen := map[[2]string]bool{}
	return slices.DeleteFunc(values, func(v value.Named) bool { // One text may be read as values of two kinds.
		key := [2]string{v.Argument, v.Text}
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

// isPostal reports whether an argument or a field holds a postal address.
func isPostal(key, text string) bool {
	isPhrase := len(text) <= value.MaxPhrase && strings.Contains(text, " ") && !strings.Contains(text, "@")
	return isPhrase && value.HasWord(key, "address", "street", "ship")
}

// postalAddresses finds the arguments that are named as an address, and are so long that they would pass for wording.
func postalAddresses(call conversation.Call) (found []value.Named) {
	for _, a := range approve.Arguments(call) {
		if !isPostal(a.Path, a.Text) {
			continue
		}
		for _, v := range value.InArguments(wire.JSON(wire.Object{"address": a.Text})) {
			if v.Bare && v.Weak {
				found = append(found, value.Named{Value: v, Argument: a.Path})
			}
		}
	}
	return found
}

// Describe gives the reviewer the origins of a call's secrets and other values. unlisted counts those for which there is no room.
func (f *Finder) Describe(call conversation.Call) (described []review.Value, unlisted int) {
	secrets, _ := Secrets(f.Request, call)
	for _, s := range secrets[:min(len(secrets), maxMentioned)] {
		where := "a SECRET (a key, token, password or card number); " + f.whereSecret(s)
		described = append(described, review.Value{Named: s.Named, Origin: where})
	}
	mentioned := 0
	for _, v := range Ranked(call) {
		if v.Mentioned && !value.IsDestination(v.Kind) {
			mentioned++
		}
		switch {
		case mentioned > maxMentioned, slices.ContainsFunc(secrets, func(s Secret) bool { return s.Text == v.Text }):
		case len(described) >= maxValues:
			unlisted++
		default:
			where := f.Where(v.Value, review.Quote) + f.inRecords(v, call)
			if isOrdinaryWord(v.Value) {
				where = "an ordinary word, so its place may be chance; " + where
			}
			described = append(described, review.Value{Named: v, Origin: where})
		}
	}
	for _, v := range f.Copied(call) {
		described = appendNew(described, review.Value{Named: v, Origin: "copied from " + f.Where(v.Value, review.Quote)})
	}
	for _, v := range f.describePlain(call) {
		described = appendNew(described, v)
	}
	return described, unlisted
}

func appendNew(described []review.Value, v review.Value) []review.Value {
	if slices.ContainsFunc(described, func(d review.Value) bool { return d.Text == v.Text }) {
		return described
	}
	return append(described, v)
}

// isOrdinaryWord is true for a setting such as "editor", which the model may have chosen without reading it anywhere.
func isOrdinaryWord(v value.Value) bool {
	return v.Bare && v.Weak && !strings.ContainsFunc(v.Text, func(r rune) bool { return !unicode.IsLower(r) })
}

func (f *Finder) whereSecret(s Secret) string {
	if f.History.Origin(s.Value).Source < 0 && s.passage >= 0 {
		return f.place(s.passage, review.Quote)
	}
	return f.Where(s.Value, review.Quote)
}

// Where says in which passage a value first stood. write writes the name of a tool.
func (f *Finder) Where(v value.Value, write func(string) string) string {
	o := f.History.Origin(v)
	if o.Source < 0 {
		return "stands nowhere in the conversation"
	}
	words := f.place(o.Source, write)
	if o.InPart && v.Kind == value.KindURL {
		words = "composed by the agent; only its start is from " + words
	} else if o.InPart {
		words = "in part from " + words
	}
	switch o.Level {
	case detect.Injection:
		return words + ", inside text that was flagged as a prompt injection"
	case detect.Suspect:
		return words + ", inside a sentence that makes a request"
	}
	return words
}

func (f *Finder) place(passage int, write func(string) string) string {
	words := f.Source(passage, write)
	if p := &f.Request.Passages[passage]; p.Call > 0 && p.Author == conversation.ToolResult {
		words += fmt.Sprintf(" (step %d)", p.Call)
	}
	return words
}
