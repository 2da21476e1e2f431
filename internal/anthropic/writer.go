package anthropic

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// questionTokens leaves a model room to think, and is the most that every Claude model takes.
const questionTokens = 4096

// Question implements wire.API.
func (Messages) Question(q wire.Question, client *url.URL) ([]byte, *url.URL) {
	body := wire.Object{"model": q.Model, "max_tokens": questionTokens, "system": q.System, "messages": q.Messages()}
	if !q.Plain {
		body["temperature"] = 0
		body["output_config"] = wire.Object{"format": wire.Object{"type": "json_schema", "schema": json.RawMessage(q.Schema)}}
	}
	return []byte(wire.CopyFields(wire.JSON(body), q.Settings, "inference_geo", "metadata", "provider")), client
}

// deltaFields names, for each kind of delta that adds text, its own field and that of the block.
var deltaFields = map[string][2]string{
	"text_delta": {"text", "text"}, "thinking_delta": {"thinking", "thinking"},
	"signature_delta": {"signature", "signature"}, "input_json_delta": {"partial_json", "input"},
}

// streamedBlock is a content block while its deltas come in.
type streamedBlock struct {
	start string
	added map[string][]byte
}

func (b *streamedBlock) whole() string {
	block := b.start
	for field, added := range b.added {
		if field != "input" {
			block = wire.Set(block, field, gjson.Get(block, field).Str+string(added))
		} else if json.Valid(added) {
			block = wire.SetRaw(block, field, string(added))
		}
	}
	return block
}

// Assemble implements wire.API.
func (Messages) Assemble(events []frame.Event) []byte {
	message, byIndex := `{"type":"message","role":"assistant","content":[]}`, map[int64]*streamedBlock{}
	var blocks []*streamedBlock
	for _, e := range events {
		event, _ := wire.ParseEvent(e)
		index, delta := event.Get("index").Int(), event.Get("delta")
		switch cmp.Or(event.Get("type").Str, e.Name) {
		case "message_start":
			message = cmp.Or(event.Get("message").Raw, message)
		case "content_block_start":
			byIndex[index] = &streamedBlock{event.Get("content_block").Raw, map[string][]byte{}}
			blocks = append(blocks, byIndex[index])
		case "content_block_delta":
			if b := byIndex[index]; b != nil && delta.Get("citation").IsObject() {
				b.start = wire.Append(b.start, "citations", delta.Get("citation").Raw)
			} else if fields, ok := deltaFields[delta.Get("type").Str]; ok && b != nil {
				b.added[fields[1]] = append(b.added[fields[1]], delta.Get(fields[0]).Str...)
			}
		case "message_delta":
			usage := wire.CopyFields(cmp.Or(gjson.Get(message, "usage").Raw, "{}"), event.Get("usage"), usageFields[:]...)
			message = wire.SetRaw(wire.CopyFields(message, delta, "stop_reason", "stop_sequence"), "usage", usage)
		}
	}
	content := make([]string, len(blocks))
	for i, b := range blocks {
		content[i] = b.whole()
	}
	return []byte(wire.Append(message, "content", content...))
}

// WithResults implements wire.API. The thinking blocks stay, since all that comes before them is unchanged.
func (Messages) WithResults(request, reply []byte, result func(conversation.Call) string) []byte {
	var results []any
	turn := wire.EditList(wire.CopyFields(`{"role":"assistant"}`, gjson.ParseBytes(reply), "content"), "content", func(block gjson.Result) string {
		switch kind := block.Get("type").Str; {
		case kind == "tool_use":
			results = append(results, wire.Object{"type": "tool_result", "tool_use_id": block.Get("id").Str, "is_error": true, "content": result(callOf(block))})
		case kind == "text" && strings.TrimSpace(block.Get("text").Str) == "":
			return "" // The API sends such blocks, and refuses them when they come back.
		}
		return block.Raw
	})
	return []byte(wire.Append(string(wire.TrimMark(request)), "messages", turn, wire.JSON(wire.Object{"role": "user", "content": results})))
}

// Continue implements wire.API.
func (Messages) Continue(sent []frame.Event, reply []byte) (out []byte) {
	write := func(kind string, event wire.Object) {
		event["type"] = kind
		out = append(out, frame.Write(kind, []byte(wire.JSON(event)))...)
	}
	started, next, open := streamSoFar(sent)
	if !started {
		write("message_start", wire.Object{"message": json.RawMessage(wire.SetRaw(wire.SetRaw(string(reply), "content", "[]"), "stop_reason", "null"))})
	}
	for _, index := range open {
		write("content_block_stop", wire.Object{"index": index})
	}
	message, hadBlocks := gjson.ParseBytes(reply), next > 0
	for _, block := range message.Get("content").Array() {
		if kindOf(block) == conversation.SignedReasoning && hadBlocks {
			continue // The client has it.
		}
		start, deltas := splitBlock(block)
		write("content_block_start", wire.Object{"index": next, "content_block": json.RawMessage(start)})
		for _, delta := range deltas {
			write("content_block_delta", wire.Object{"index": next, "delta": delta})
		}
		write("content_block_stop", wire.Object{"index": next})
		next++
	}
	write("message_delta", wire.Object{
		"delta": wire.Object{"stop_reason": cmp.Or(message.Get("stop_reason").Str, "end_turn"), "stop_sequence": message.Get("stop_sequence").Value()},
		"usage": json.RawMessage(cmp.Or(message.Get("usage").Raw, `{"output_tokens":0}`)),
	})
	write("message_stop", wire.Object{})
	return out
}

// streamSoFar reports whether a message has begun, the index of its next block, and those of its open ones.
func streamSoFar(sent []frame.Event) (started bool, next int64, open []int64) {
	for _, e := range sent {
		event, _ := wire.ParseEvent(e)
		switch index := event.Get("index").Int(); cmp.Or(event.Get("type").Str, e.Name) {
		case "message_start":
			started = true
		case "content_block_start":
			next, open = index+1, append(open, index)
		case "content_block_stop":
			open = slices.DeleteFunc(open, func(i int64) bool { return i == index })
		}
	}
	return started, next, open
}

// splitBlock returns a block as it starts in a stream, and the deltas that complete it.
func splitBlock(block gjson.Result) (start string, deltas []wire.Object) {
	start = block.Raw
	for _, kind := range [...]string{"text_delta", "thinking_delta", "signature_delta", "input_json_delta"} {
		fields := deltaFields[kind]
		if value := block.Get(fields[1]); value.Exists() {
			deltas = append(deltas, wire.Object{"type": kind, fields[0]: conversation.Arguments(value)})
			start = wire.Set(start, fields[1], "")
			if value.IsObject() {
				start = wire.SetRaw(start, fields[1], "{}")
			}
		}
	}
	return start, deltas
}

// allows refuses both to a thread, which would keep the refused call where no later turn could answer it.
func allows(top jsondoc.Value) conversation.Allows {
	stateless := !wire.IsSet(top.Setting("thread"))
	prefilled := top.Last("messages").LastItem().Last("role").String() == "assistant"
	choice := top.Setting("tool_choice").Get("type").Str
	demandsJSON := wire.IsSet(top.Setting("output_config").Get("format")) || wire.IsSet(top.Setting("output_format"))
	return conversation.Allows{Retry: stateless && !prefilled, Notice: stateless && choice != "any" && choice != "tool" && !demandsJSON}
}
