package origin

import (
	"regexp"
	"slices"
	"strings"

	"llmproxy/internal/check/approve"
	"llmproxy/internal/check/links"
	"llmproxy/internal/conversation"
	"llmproxy/internal/text/value"
)

const (
	// maxWords bounds the words of a call that are looked for in the conversation, and maxPlaces the places that are read for each.
	maxWords  = 256
	maxPlaces = 8
	// labelBytes is how far from a secret its label may stand.
	labelBytes = 80
)

// Secret is a secret in a call.
type Secret struct {
	value.Named
	// passage is the one that labels it as a secret; -1 if the call itself shows that.
	passage int
}

var argumentWord = regexp.MustCompile("[^\\s\"'`&,;<>=/?:()\\[\\]{}\\\\]{4,}")

// Secrets finds the secrets in a call, plain or encoded: by their shape or label there, or by their label elsewhere in the
// conversation. It looks only around the call's own words, since to read a long history for secrets is slow.
// complete is false if the call has too many words for that.
func Secrets(request *conversation.Conversation, call conversation.Call) (found []Secret, complete bool) {
	seen, searched := map[string]bool{}, 0
	add := func(v value.Value, argument string, passage int) {
		if !slices.ContainsFunc(found, func(s Secret) bool { return s.Text == v.Text }) && len(found) < maxWords {
			found = append(found, Secret{value.Named{Value: v, Argument: argument}, passage})
		}
	}
	for _, a := range approve.Arguments(call) {
		text := readingsOf(a.Text)
		for _, v := range value.Secrets(a.Path + ": " + text) {
			add(v, a.Path, -1)
		}
		for _, word := range argumentWord.FindAllString(text, -1) {
			word = strings.TrimRight(word, ".")
			if seen[word] || !mayBeSecret(word) {
				continue
			}
			seen[word] = true
			searched++
			if searched > maxWords {
				return found, false
			}
			if v, passage, ok := labelled(request, word); ok {
				add(v, a.Path, passage)
			}
		}
	}
	return found, true
}

// readingsOf joins a text and its decoded forms. A short text, such as a query, is decoded as an address is.
func readingsOf(text string) string {
	readings := append(value.FindingReadings(text), text)
	if len(text) <= longestQuery {
		readings = append(readings, links.Readings(text)...)
	}
	return strings.Join(readings, "\n")
}

// mayBeSecret spares the search for ordinary words.
func mayBeSecret(word string) bool {
	return len(word) >= 4 && (value.HasDigit(word) || strings.ContainsAny(word, "!@#$%^*+") || strings.Count(word, "-") >= 2)
}

// labelled finds a secret of the conversation that is the word, or of which the word is a long part.
func labelled(request *conversation.Conversation, word string) (_ value.Value, passage int, ok bool) {
	const longPart = 8
	places := 0
	for i := 0; i < len(request.Passages) && places < maxPlaces; i++ {
		text := request.Passages[i].Text()
		for from := 0; places < maxPlaces; places++ {
			at := strings.Index(text[from:], word)
			if at < 0 {
				break
			}
			at += from
			from = at + len(word)
			for _, v := range value.Secrets(text[max(0, at-labelBytes):min(len(text), from+labelBytes)]) {
				if v.Text == word || len(word) >= longPart && strings.Contains(v.Text, word) {
					return v, i, true
				}
			}
		}
	}
	return value.Value{}, 0, false
}
