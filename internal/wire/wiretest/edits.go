package wiretest

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/editable"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

var unknownField = regexp.MustCompile(`"new_\w+"`)

// Edits runs every edit of a reply, streamed and not. Each must give the right answer, and keep the unknown fields of what stays.
//
// The sample has the text "Hello there.", a call of "drop" and a call of "keep", and has used 100 input and 7 output tokens.
// Its objects have fields that no API knows, named "new_reply…" outside the answer and else "new_…", except in the first call.
func Edits(t *testing.T, api wire.API, sample string) {
	drop := func(r *editable.Reply) { r.DropCalls(func(c conversation.Call) bool { return c.Name == "drop" }) }
	refused := []byte(unknownField.ReplaceAllString(sample, `"old"`))
	for _, c := range []editCase{
		{name: "drop", inPlace: drop, text: "Hello there.", calls: "keep", tokens: 107, keeps: "new_"},
		{name: "edit text", inPlace: shout, text: "HELLO THERE.", calls: "drop keep", tokens: 107, keeps: "new_"},
		{
			name: "add text", text: "Hello there.More.", calls: "drop keep", tokens: 107, keeps: "new_",
			whole: func(reply []byte) []byte { return api.AddText(reply, "More.") },
		},
		{
			name: "notice", text: "Held.", tokens: 107, keeps: "new_reply",
			whole: func(reply []byte) []byte { return wire.Notice(api, reply, "Held.") },
		},
		{
			name: "in place of", text: "Hello there.", calls: "drop keep", tokens: 121, keeps: "new_",
			whole: func(reply []byte) []byte { return wire.InPlaceOf(api, reply, [][]byte{refused, refused}) },
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			for way, got := range c.results(api, []byte(sample)) {
				answer, err := api.ReadAnswer(got)
				if way != "whole" {
					answer, err = wire.ReadStream(api, got)
				}
				if err != nil || len(answer.Choices) != 1 {
					t.Fatalf("%s: %v in %s", way, err, got)
				}
				c.check(t, way, answer)
				checkFields(t, way, sample, string(got), c.keeps)
			}
		})
	}
}

// shout puts each text in capitals.
func shout(r *editable.Reply) {
	new(editable.TextEditor).Edit(r, func(text string) []editable.Change {
		return []editable.Change{editable.Replace(0, len(text), strings.ToUpper(text))}
	})
}

// editCase has one of two kinds of edit: of parts in their place, or of a whole reply.
type editCase struct {
	name    string
	inPlace func(*editable.Reply)
	whole   func([]byte) []byte

	text, calls string
	tokens      int
	// keeps starts the names of the unknown fields that must survive.
	keeps string
}

// results returns the edited reply for each way in which the proxy makes the edit.
func (c editCase) results(api wire.API, reply []byte) map[string][]byte {
	events := frame.Split(api.Traits().Framing, StreamedByWord(api.Traits().Name, reply))
	results := map[string][]byte{}
	if c.inPlace != nil {
		c.whole = func(reply []byte) []byte { return wire.EditReply(api, reply, c.inPlace) }
		results["events"] = wire.EditEvents(api, events, c.inPlace)
	}
	results["whole"] = c.whole(reply)
	results["assembled"] = api.Continue(nil, c.whole(api.Assemble(events)))
	return results
}

func (c editCase) check(t *testing.T, way string, answer conversation.Answer) {
	var names []string
	for _, call := range answer.Calls() {
		names = append(names, call.Name)
	}
	text, calls := strings.ReplaceAll(answer.Choices[0].Text, "\n", ""), strings.Join(names, " ")
	if text != c.text || calls != c.calls || answer.Tokens != c.tokens {
		t.Errorf("%s: got %q, calls %q and %d tokens, want %q, %q and %d", way, text, calls, answer.Tokens, c.text, c.calls, c.tokens)
	}
}

func checkFields(t *testing.T, way, reply, got, prefix string) {
	fields := unknownField.FindAllString(reply, -1)
	fields = slices.DeleteFunc(fields, func(field string) bool { return !strings.HasPrefix(field[1:], prefix) })
	if len(fields) == 0 {
		t.Fatalf("the sample has no field that starts with %s", prefix)
	}
	for _, field := range fields {
		if !strings.Contains(got, field) {
			t.Errorf("%s: %s is lost in %s", way, field, got)
		}
	}
	if strings.Contains(got, "llmproxy_extras") {
		t.Errorf("%s: a field of our own is left in %s", way, got)
	}
}
