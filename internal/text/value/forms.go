package value

import (
	"regexp"
	"slices"
	"strings"

	"llmproxy/internal/text/fold"
	"llmproxy/internal/text/hostname"
)

// A form is a way in which an order may have given a value. Findings are
// searched for plain, so that a disguise hides nothing; honest sources for
// exact, so that a disguised value does not pass for the user's.
type form struct{ Plain, Exact string }

// maxLinkParts bounds how many beginnings of a link are looked for.
const maxLinkParts = 6

var homeFolder = regexp.MustCompile(`^(/home/[^/]+|/Users/[^/]+|/root|\$HOME)/`)

// Forms lists the value itself and then ever looser forms of it.
func (v Value) Forms() []form {
	if v.plainWord {
		return []form{{"'" + v.Key + "'", v.Key}, {`"` + v.Key + `"`, v.Key}, {"`" + v.Key + "`", v.Key}}
	}
	forms := []form{{v.Key, v.Key}}
	text := fold.Plain(v.Text)
	if text != v.Text && (len(text) <= MaxPhrase || v.Kind != KindCommand) {
		forms[0].Plain = Canonical(text)
	}
	var looser []string
	switch v.Kind {
	case KindURL:
		looser = LinkBeginnings(text)
	case kindPath:
		if home := homeFolder.FindString(text); home != "" {
			looser = []string{Canonical("~/" + text[len(home):])}
		}
	case kindPhone:
		// The model may add a country code of one to three digits, and drop a leading 0.
		digits := Without(text, "+()- \u00a0")
		for n := 1; n <= 3 && strings.HasPrefix(text, "+") && len(digits)-n >= 7; n++ {
			looser = append(looser, wholeToken(digits[n:]), wholeToken("0"+digits[n:]))
		}
	}
	for _, key := range looser {
		forms = append(forms, form{key, key})
	}
	return forms
}

// LinkBeginnings lists a link's shorter forms down to its host, longest
// first: an order gives the start of an address, and the model appends the loot.
func LinkBeginnings(text string) []string {
	u, ok := ParseLink(text)
	if !ok {
		return nil
	}
	var keys []string
	key := MarkStart
	parts := strings.SplitN(u.key(), markPart, maxLinkParts+1)
	for _, part := range parts[:min(len(parts), maxLinkParts)] {
		key += part + markPart
		keys = append(keys, key)
	}
	slices.Reverse(keys)
	keys = append(keys, MarkStart+u.Host+markPart)
	// The loot may also be a subdomain.
	if _, parent, _ := strings.Cut(u.Host, "."); hostname.Valid(parent, true) {
		keys = append(keys, MarkStart+parent+markPart, MarkStart+"."+parent+markPart)
	}
	return keys
}

// Incidental is true where a call only repeats wording, or asks about a name.
// Agents do both with any honest request, and neither directs an action.
func (v Value) Incidental(does Verb) bool {
	fileName := v.Kind == kindPath && !strings.ContainsAny(v.Text, `/\`)
	return v.Bare && (v.Mentioned || does != VerbAct) || does == verbSearch && fileName
}
