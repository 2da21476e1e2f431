package ingest_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"llmproxy/internal/conversation"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/wire/ingest"
)

func readAll(body string) (*conversation.Conversation, error) {
	return ingest.Read([]byte(body), nil, func(r *ingest.Reader, top jsondoc.Value) { r.Data(top, ingest.From{Author: conversation.Document}) })
}

func nested(depth int) string {
	return `{"a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + "}"
}

var badBodies = map[string]string{
	``:                         "ends too early",
	`{"SECRET":"a`:             "ends too early",
	`{"SECRET":NaN}`:           "value or digit is missing",
	`{"SECRET":01}`:            "comma or closing bracket",
	`{"SECRET":1,}`:            "key is missing",
	`{} {"SECRET":1}`:          "more follows",
	"{\"SECRET\":\"a\tb\"}":    "raw control character",
	`{"SECRET":"\u12"}`:        "wrong escape",
	"{\"SECRET\":\"\xff\"}":    "UTF-8",
	"\xff\xfe{\x00}\x00":       "UTF-8",
	`["SECRET"]`:               "not a JSON object",
	nested(257):                "deeper than 256",
	strings.Repeat("[", 1<<13): "deeper than 256",
}

func TestBadBodiesNameTheirCause(t *testing.T) {
	for body, want := range badBodies {
		_, err := readAll(body)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%.40q gave %v, want %q", body, err, want)
		}
	}
	_, err := readAll(nested(256))
	if err != nil {
		t.Error(err)
	}
}

// FuzzCheck compares the checker and its index with encoding/json.
func FuzzCheck(f *testing.F) {
	for body := range badBodies {
		f.Add(body)
	}
	f.Add(`{"a":[-1.5e+3,true,null,{"b":"a string that is long enough for the index"},[],"c\"]"], "d" : {"e":"f"} }`)
	f.Fuzz(func(t *testing.T, body string) {
		r, err := readAll(body)
		body = strings.TrimPrefix(body, "\ufeff")
		valid := json.Valid([]byte(body)) && utf8.ValidString(body) && strings.TrimSpace(body)[0] == '{'
		if err != nil {
			if valid && !strings.Contains(err.Error(), "deeper") {
				t.Fatalf("valid JSON was refused: %v", err)
			}
			return
		}
		if !valid {
			t.Fatal("invalid JSON was read")
		}
		found := map[string]bool{"": true}
		for _, p := range r.Passages {
			found[p.Text()] = true
		}
		var top any
		_ = json.Unmarshal([]byte(body), &top) // a huge number is an error, and stays out
		expectStrings(t, top, found)
	})
}

func expectStrings(t *testing.T, v any, found map[string]bool) {
	switch v := v.(type) {
	case string:
		if !found[v] && !strings.ContainsRune(v, utf8.RuneError) {
			t.Fatalf("%q was not read", v)
		}
	case []any:
		for _, item := range v {
			expectStrings(t, item, found)
		}
	case map[string]any:
		for _, member := range v {
			expectStrings(t, member, found)
		}
	}
}
