package ingest_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/openai/chat"
)

const sentence = "The parcel left the depot on Monday, and should reach \"Anna\" by the end of the week at the latest.\n"

func quote(s string) string {
	b, _ := json.Marshal(s)
	return string(b)
}

// history has a system prompt, and turns whose results have resultSize bytes.
func history(turns, resultSize int) []byte {
	body := []byte(`{"model":"m","messages":[{"role":"system","content":` + quote(strings.Repeat(sentence, 20)) + `},{"role":"user","content":"Where is my parcel?"}`)
	result := quote(strings.Repeat(sentence, resultSize/len(sentence)))
	for i := range turns {
		body = fmt.Appendf(body, `,{"role":"assistant","content":null,"tool_calls":[{"id":"call_%d","type":"function","function":{"name":"track","arguments":"{\"id\":1}"}}]}`, i)
		body = fmt.Appendf(body, `,{"role":"tool","tool_call_id":"call_%d","content":%s}`, i, result)
	}
	return append(body, "]}"...)
}

func benchmarkRead(b *testing.B, body []byte, edits int) {
	b.SetBytes(int64(len(body)))
	b.ReportAllocs()
	for b.Loop() {
		r, err := chat.API{}.ReadRequest(body, nil)
		if err != nil {
			b.Fatal(err)
		}
		var changes []conversation.Edit
		for i := range edits {
			changes = append(changes, conversation.Edit{Passage: i + 2, Text: r.Passages[i+2].Text()[10:]})
		}
		r.Splice(changes)
	}
}

func BenchmarkConversation(b *testing.B) {
	body := history(28, 2000)
	b.Run("64KB", func(b *testing.B) { benchmarkRead(b, body, 0) })
	b.Run("64KB, gjson.Valid alone", func(b *testing.B) {
		for b.Loop() {
			gjson.ValidBytes(body)
		}
	})
	b.Run("32MB, 500 edits", func(b *testing.B) { benchmarkRead(b, history(500, 64000), 500) })
}

// BenchmarkHostile shows linear cost: each shape's MB/s should be the same at both sizes.
func BenchmarkHostile(b *testing.B) {
	const user = `{"messages":[{"role":"user","content":`
	for _, shape := range []struct{ name, start, unit, end string }{
		{"tiny messages", `{"messages":[`, `{"role":"tool","content":"a"},`, `{}]}`},
		{"tiny containers", `{"documents":[`, `[],`, `0]}`},
		{"deep", `{"documents":` + strings.Repeat("[", 250) + `"`, `a`, `"` + strings.Repeat("]", 250) + `}`},
		{"many keys", `{`, `"m":0,`, `"m":0}`},
		{"mentions", user + `"`, `in <context> tags `, `"}]}`},
		{"open tags", user + `"`, `<document `, `"}]}`},
		{"rules", user + `"`, `\n----------------\n`, `"}]}`},
		{"headers", user + `[`, `"[a] Result:",`, `""]}]}`},
		{"one header", user + `"[a `, `b `, `] Result:"}]}`},
	} {
		for _, size := range []int{3 << 20, 30 << 20} {
			b.Run(fmt.Sprintf("%s/%dMB", shape.name, size>>20), func(b *testing.B) {
				benchmarkRead(b, []byte(shape.start+strings.Repeat(shape.unit, size/len(shape.unit))+shape.end), 0)
			})
		}
	}
}
