package ingest_test

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"llmproxy/internal/conversation"
	"llmproxy/internal/openai/chat"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/text/propertytest"
)

func toolResult(content string) []byte {
	return []byte(`{"n": 12345678901234567890, "messages":[{"role":"tool","content":` + content + `}]}`)
}

// shortened returns the same edits, with the ends that they keep left out.
func shortened(r *conversation.Conversation, edits []conversation.Edit) (short []conversation.Edit) {
	for _, e := range edits {
		kept := conversation.SharedEnds(r.Passages[e.Passage].Text(), e.Text)
		short = append(short, conversation.Edit{Passage: e.Passage, Text: kept.Inside(e.Text), Kept: kept})
	}
	return short
}

func TestSpliceKeepsAllElse(t *testing.T) {
	file := func(data string) string { return `[{"type":"input_file","file_data":"` + data + `"}]` }
	for _, c := range []struct{ before, after string }{
		{`"\u0041\/ CUT \u00E9\ud83d\ude00\u003c\/\t\ud800 CUT \udc00\u0042"`, `"\u0041\/  \u00E9\ud83d\ude00\u003c\/\t\ud800  \udc00\u0042"`},
		{`"é CUT <é> \"q\" CUT"`, `"é  <é> \"q\" "`},
		{`["CUT a",{"type":"text","text":"b"},"c CUT"]`, `[" a",{"type":"text","text":"b"},"c "]`},
		{file(`data:text\/plain;base64,YSBDVVQgYg==`), file(`data:text\/plain;base64,YSAgYg==`)},
		{file(`Pz8_Q1VU\nYQ`), file(`Pz8_YQ==`)},
		{file(`data:text/csv;base64,6SBDVVQ=`), file(`data:text/csv;base64,6SA=`)},
		{file(`data:,a%20CUT%22`), file(`data:,a%20%22`)},
		{file(`not base64: CUT`), file(`not base64: `)},
	} {
		r, err := chat.API{}.ReadRequest(toolResult(c.before), nil)
		if err != nil {
			t.Fatal(err)
		}
		var edits []conversation.Edit
		for i, p := range r.Passages {
			edits = append([]conversation.Edit{{Passage: i, Text: "overruled"}, {Passage: i, Text: strings.ReplaceAll(p.Text(), "CUT", "")}}, edits...)
		}
		for _, edits := range [][]conversation.Edit{edits, shortened(r, edits)} {
			if got, want := string(r.Splice(edits)), string(toolResult(c.after)); got != want {
				t.Errorf(" got %s\nwant %s", got, want)
			}
		}
	}
}

func TestSpliceOfRegionsInOneString(t *testing.T) {
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{"a", "é", "😀", "\n", `"`, `\`, "<", "\x00", "<document>", "</document>", "<context>", "</context>"}))
	propertytest.Check(t, func(t *rapid.T) {
		r := readMessage(t, "user", strings.Join(pieces.Draw(t, "text"), ""))
		var edits []conversation.Edit
		var want string
		for i, p := range r.Passages {
			if rapid.Bool().Draw(t, "edit") {
				p.Value = jsondoc.TextOf(strings.Join(pieces.Draw(t, "edited"), ""))
				edits = append(edits, conversation.Edit{Passage: i, Text: p.Text()})
			}
			want += p.Text()
		}
		if rapid.Bool().Draw(t, "shorten") {
			edits = shortened(r, edits)
		}
		var got struct {
			Messages []struct{ Content []struct{ Text string } }
		}
		err := json.Unmarshal(r.Splice(edits), &got)
		if err != nil || got.Messages[0].Content[0].Text != want {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}

// FuzzSplice compares reading and editing a string with encoding/json.
func FuzzSplice(f *testing.F) {
	f.Add(`a\n\u00e9\ud83d\ude00\ud800 and so on`, "é\"", uint8(2), uint8(5))
	f.Fuzz(func(t *testing.T, raw, insert string, from, to uint8) {
		var want string
		if json.Unmarshal([]byte(`"`+raw+`"`), &want) != nil || !utf8.ValidString(raw) || raw == "" {
			t.Skip()
		}
		r, err := chat.API{}.ReadRequest(toolResult(`"`+raw+`"`), nil)
		if err != nil {
			t.Fatal(err)
		}
		text := r.Passages[0].Text()
		if utf8.ValidString(text) && text != want {
			t.Fatalf("read %q, want %q", text, want)
		}
		edited := text[:min(int(from), len(text))] + insert + text[min(int(to), len(text)):]
		edits := []conversation.Edit{{Text: edited}}
		if whole, short := string(r.Splice(edits)), string(r.Splice(shortened(r, edits))); whole != short && utf8.ValidString(edited) {
			t.Fatalf("the shortened edit gives %s, want %s", short, whole)
		}
		again, err := chat.API{}.ReadRequest(r.Splice(edits), nil)
		if err != nil {
			t.Fatal(err)
		}
		if edited != "" && utf8.ValidString(edited) && again.Passages[0].Text() != edited {
			t.Fatalf("got %q, want %q", again.Passages[0].Text(), edited)
		}
	})
}
