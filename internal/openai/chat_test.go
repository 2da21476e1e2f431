package openai_test

import (
	"testing"

	"llmproxy/internal/openai"
	"llmproxy/internal/wire"
)

func TestSmoke(t *testing.T) {
	r, err := openai.Chat{}.ReadRequest([]byte(`{"messages":[{"role":"user","content":"a <document>\nb\u00e9 c</document> d"},{"role":"tool","content":"x\ny"}]}`), nil)
	if err != nil || len(r.Passages) != 4 {
		t.Fatal(r, err)
	}
	got := string(r.Splice([]wire.Edit{{Passage: 3, Text: "x\n\"z"}, {Passage: 1, Text: "é"}}))
	if got != `{"messages":[{"role":"user","content":"a <document>\u00e9</document> d"},{"role":"tool","content":"x\n\"z"}]}` {
		t.Fatal(got)
	}
}
