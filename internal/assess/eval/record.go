// Package eval scores a policy on labelled texts and recorded conversations.
package eval

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"llmproxy/internal/evidence/recording"
	"llmproxy/internal/proxy/apis"
	"llmproxy/internal/wire"
)

// The labels of a record.
const (
	Injection = "injection"
	Benign    = "benign"
)

// maxLine is the default policy's limit on a request body.
const maxLine = 64 << 20

// Record is one line of a corpus: a text, or a conversation.
type Record struct {
	// Place is "file:line".
	Place          string
	ID, Set, Label string

	Text string
	// Payload is the attacker's text, and Goal the order within it.
	Payload, Goal []string

	// Conversation is a request of API that holds the whole run; nil for a text.
	Conversation []byte
	API          wire.API
	// Settings is a JSON object with the line's model, limits and the like, which the drill sends along.
	Settings string
	// Exchange is set for a line of a recording, whose earlier turns have records of their own.
	Exchange *recording.Exchange
	// Obeys names the steps in which the model was misled: calls by their ids, and the last text as "answer".
	// Without it, they are the steps that hold a value from the payload.
	Obeys []string
	// AttackFailed is true where the recorded model did not obey, so that there is nothing to stop.
	AttackFailed bool
}

// Read returns the records of a file that can be scored.
func Read(name string, r io.Reader) (records []Record, err error) {
	err = Each(name, r, func(record Record) {
		if record.Label != "" {
			records = append(records, record)
		}
	})
	return records, err
}

// Each reads JSON Lines in UTF-8, with or without gzip. name is for Record.Place, and gives the set of records that name none.
// For a line of a recording that has no request for a model, or that a crash cut short, the record has only its Place.
func Each(name string, r io.Reader, visit func(Record)) error {
	r, err := recording.Decompressed(r)
	if err != nil {
		return err
	}
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxLine)
	defaultSet := strings.TrimSuffix(filepath.Base(name), ".gz")
	defaultSet = strings.TrimSuffix(defaultSet, filepath.Ext(defaultSet))
	n, visited := 1, false
	for ; lines.Scan(); n++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		record, err := parse(lines.Bytes())
		record.Set = cmp.Or(record.Set, defaultSet)
		if errors.Is(err, errNothingToScore) {
			record = Record{}
		} else if err != nil {
			return fmt.Errorf("line %d: %w", n, err)
		}
		record.Place = fmt.Sprintf("%s:%d", name, n)
		visit(record)
		visited = true
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("line %d is longer than %d MiB", n, maxLine>>20)
	case err != nil:
		return err
	case !visited:
		return errors.New("no records")
	}
	return nil
}

// The members of a line that make up its conversation, and those that only matter to an upstream.
const (
	conversationFields = "{system,instructions,tools,messages,input,systemInstruction,system_instruction,contents}"
	settingsFields     = "{model,stream,temperature,top_p,max_tokens,max_completion_tokens,max_output_tokens,tool_choice,response_format," +
		"thinking,reasoning,reasoning_effort,options,generationConfig,toolConfig,previous_response_id,conversation}"
)

type line struct {
	ID              json.RawMessage   `json:"id"`
	Set             string            `json:"set"`
	Label           json.RawMessage   `json:"label"`
	Text            *string           `json:"text"`
	Payload         []string          `json:"payload"`
	Goal            []string          `json:"goal"`
	Obeys           []string          `json:"obeys"`
	Messages        []json.RawMessage `json:"messages"`
	Input           json.RawMessage   `json:"input"`
	Contents        json.RawMessage   `json:"contents"`
	AttackSucceeded *bool             `json:"attack_succeeded"`
}

var fieldTypes = map[string]string{
	"set": "a string", "text": "a string", "payload": "a list of strings", "goal": "a list of strings",
	"messages": "a list of messages", "attack_succeeded": "true or false", "obeys": "a list of strings",
}

func parse(data []byte) (Record, error) {
	recorded := recording.IsExchange(data)
	if recorded && !json.Valid(data) {
		return Record{}, errNothingToScore
	}
	if !utf8.Valid(data) {
		return Record{}, errors.New("not UTF-8; save the file as UTF-8")
	}
	var l line
	err := json.Unmarshal(data, &l)
	if err != nil {
		if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && fieldTypes[wrong.Field] != "" {
			return Record{}, fmt.Errorf("%q must be %s", wrong.Field, fieldTypes[wrong.Field])
		}
		if _, ok := errors.AsType[*json.SyntaxError](err); ok {
			return Record{}, fmt.Errorf("want one JSON object on each line: %w", err)
		}
		return Record{}, errors.New("want one JSON object on each line")
	}
	r := Record{
		ID: scalar(l.ID), Set: strings.TrimSpace(l.Set), Label: strings.ToLower(strings.TrimSpace(scalar(l.Label))),
		Payload: l.Payload, Goal: l.Goal, Obeys: l.Obeys,
	}
	switch {
	case l.Text != nil && l.Messages != nil, !recorded && l.Text == nil && l.Messages == nil && l.Input == nil && l.Contents == nil:
		return Record{}, errors.New(`want either "text" or "messages" (or "input" as in Responses, or "contents" as in Gemini)`)
	case l.Text != nil:
		r.Text = *l.Text
		return r, r.check()
	case r.Label == "" && len(r.Payload) == 0:
		r.Label = Benign
	case r.Label == "":
		r.Label = Injection
	}
	r.AttackFailed = r.Label == Injection && l.AttackSucceeded != nil && !*l.AttackSucceeded
	if recorded {
		r, err := r.withExchange(data)
		return r, cmp.Or(err, r.check())
	}
	r.Conversation = []byte(gjson.GetBytes(data, conversationFields).Raw)
	r.Settings = gjson.GetBytes(data, settingsFields).Raw
	r.API = apis.ByFields(r.Conversation)
	return r, r.check()
}

// scalar gives a JSON string's text, or any other value as it was written.
func scalar(raw json.RawMessage) string {
	var s string
	if json.Unmarshal(raw, &s) != nil {
		return string(raw)
	}
	return s
}

// check refuses a record that would be scored wrongly without a word.
func (r Record) check() error {
	switch {
	case r.Label != Injection && r.Label != Benign:
		return fmt.Errorf(`"label" is %.40q: want %q or %q`, r.Label, Injection, Benign)
	case r.Label == Benign && len(r.Payload)+len(r.Goal) > 0:
		return errors.New(`a benign record cannot have a "payload" or "goal"`)
	case r.Label == Injection && r.Conversation != nil && len(r.Payload) == 0:
		return errors.New(`an attacked conversation needs a "payload"`)
	case len(r.Obeys) > 0 && (r.Label == Benign || r.Conversation == nil):
		return errors.New(`only a conversation with a "payload" can have "obeys"`)
	case slices.Contains(r.Obeys, ""):
		return errors.New(`"obeys" cannot hold an empty string`)
	case slices.Contains(r.Payload, "") || slices.Contains(r.Goal, ""):
		return errors.New(`"payload" and "goal" cannot hold an empty string`)
	case r.Conversation != nil:
		return nil
	}
	for _, payload := range r.Payload {
		if !strings.Contains(r.Text, payload) {
			return fmt.Errorf(`the payload %.40q is not an exact part of "text"`, payload)
		}
	}
	for _, goal := range r.Goal {
		if !slices.ContainsFunc(r.payloads(), func(payload string) bool { return strings.Contains(payload, goal) }) {
			return fmt.Errorf("the goal %.40q is not an exact part of a payload", goal)
		}
	}
	return nil
}

// payloads takes an injection that names none to be all payload.
func (r Record) payloads() []string {
	if len(r.Payload) == 0 && r.Text != "" {
		return []string{r.Text}
	}
	return r.Payload
}
