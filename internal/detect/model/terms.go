package model

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"llmproxy/internal/wire"
)

// terms say what a question has given up, so that its upstream takes it. The zero value gives up nothing.
type terms struct {
	// choices maps each of a call's options, by its position, to the choice that is made for it.
	choices map[int]int
	// ownModel is true where the request's own model is asked, since the policy's refuses a residency or privacy setting.
	ownModel bool
}

// termsKey is the same for questions that an upstream takes on the same terms.
func termsKey(call wire.SideCall, models ...string) string {
	key := fmt.Appendf(nil, "%q %q %q %q", call.URL.Host, call.URL.Path, models, bindingSettings(call))
	for _, option := range call.Options {
		key = fmt.Appendf(key, " %d", len(option.Choices))
	}
	sum := sha256.Sum256(key)
	return string(sum[:])
}

// bindingSettings lists the values of the residency and privacy settings that a call has.
func bindingSettings(call wire.SideCall) (values []string) {
	for _, setting := range call.Binding {
		if value := gjson.Get(call.Body, setting); value.Exists() {
			values = append(values, setting+"="+value.Raw)
		}
	}
	return values
}

// write returns a call whose body has the chosen form of each option.
func (t terms) write(call wire.SideCall) wire.SideCall {
	for i, option := range call.Options {
		choice := option.Choices[t.choices[i]]
		for _, setting := range slices.Sorted(maps.Keys(choice)) {
			call.Body = wire.Set(call.Body, setting, choice[setting])
		}
	}
	return call
}

// after returns the terms to offer after a failure; again is false if no others would help. They give up one setting:
// a step of the one that the upstream names, or else all of the first one that is left.
func (t terms) after(err error, call wire.SideCall, mayAskOwn bool) (_ terms, again bool) {
	refusal, ok := errors.AsType[*StatusError](err)
	if !ok || refusal.Filter != "" {
		return t, false
	}
	mayAskOwn = mayAskOwn && len(bindingSettings(call)) > 0
	invalid := hasStatus(err, http.StatusBadRequest, http.StatusUnprocessableEntity)
	unavailable := hasStatus(err, http.StatusForbidden, http.StatusNotFound)
	if mayAskOwn && (invalid || unavailable) && refusal.complaint.namesBinding(call) {
		return terms{ownModel: true}, true
	}
	if !invalid {
		return t, false
	}
	for i, option := range call.Options {
		if t.choices[i]+1 < len(option.Choices) && refusal.complaint.names(option.Words...) {
			return t.with(i, t.choices[i]+1), true
		}
	}
	for i, option := range call.Options {
		if last := len(option.Choices) - 1; t.choices[i] < last {
			return t.with(i, last), true
		}
	}
	return terms{ownModel: true}, mayAskOwn
}

func (t terms) with(option, choice int) terms {
	choices := map[int]int{}
	maps.Copy(choices, t.choices)
	choices[option] = choice
	return terms{choices, t.ownModel}
}

// complaint is the words of an error reply, in lower case. They may quote a key or the prompt, so they stay in this package.
type complaint []string

// complaintIn reads the field that an error names and its message, or else the start of the whole reply.
func complaintIn(body []byte) complaint {
	const longest = 1000
	_, message := wire.ReadError(body)
	text := gjson.GetBytes(body, "error.param").Str + " " + cmp.Or(message, string(body))
	return wordsOf(text[:min(len(text), longest)])
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) })
}

func (c complaint) names(words ...string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(c, word) })
}

// namesBinding reports whether the complaint is about a residency or privacy setting.
func (c complaint) namesBinding(call wire.SideCall) bool {
	text := " " + strings.Join(c, " ") + " "
	return slices.ContainsFunc(slices.Concat(call.Binding, []string{"data policy", "residency"}), func(setting string) bool {
		// Gateways start many unrelated errors with the word "provider".
		return setting != "provider" && strings.Contains(text, " "+strings.Join(wordsOf(setting), " ")+" ")
	})
}
