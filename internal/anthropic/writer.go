package anthropic

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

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

// add takes a delta. One of a kind that we do not know sets the block's fields, as compaction_delta does.
func (b *streamedBlock) add(delta gjson.Result) {
	fields, addsText := deltaFields[delta.Get("type").Str]
	switch citation := delta.Get("citation"); {
	case addsText:
		b.added[fields[1]] = append(b.added[fields[1]], delta.Get(fields[0]).Str...)
	case citation.IsObject():
		b.start = wire.Append(b.start, "citations", citation.Raw)
	default:
		b.start = wire.Merge([]gjson.Result{gjson.Parse(b.start), gjson.Parse(wire.Delete(delta.Raw, "type"))})
	}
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
	fields := []gjson.Result{gjson.Parse(`{"type":"message","role":"assistant","content":[]}`)}
	var usage, ends, stops []gjson.Result
	var blocks []*streamedBlock
	byIndex := map[int64]*streamedBlock{}
	for _, e := range events {
		event, _ := wire.ParseEvent(e)
		index := event.Get("index").Int()
		switch cmp.Or(event.Get("type").Str, e.Name) {
		case "message_start":
			fields = append(fields, event.Get("message"))
			usage = append(usage, event.Get("message.usage"))
		case "content_block_start":
			byIndex[index] = &streamedBlock{event.Get("content_block").Raw, map[string][]byte{}}
			blocks = append(blocks, byIndex[index])
		case "content_block_delta":
			if b := byIndex[index]; b != nil {
				b.add(event.Get("delta"))
			}
		case "content_block_stop":
			if event.Get("incomplete").Bool() {
				blocks = slices.DeleteFunc(blocks, func(b *streamedBlock) bool { return b == byIndex[index] })
			}
		case "message_delta":
			fields = append(fields, event.Get("delta"))
			usage = append(usage, event.Get("usage"))
			ends = append(ends, event)
		case "message_stop":
			stops = append(stops, event)
		}
	}
	message := wire.SetRaw(wire.Merge(fields), "usage", wire.Merge(usage))
	message = wire.KeepEventFields(message, "message_delta", ends, "type", "delta", "usage")
	message = wire.KeepEventFields(message, "message_stop", stops, "type")
	content := make([]string, len(blocks))
	for i, b := range blocks {
		content[i] = b.whole()
	}
	return []byte(wire.Append(message, "content", content...))
}

// WithResults implements wire.API. The thinking blocks stay, since all that comes before them is unchanged.
func (Messages) WithResults(request, reply []byte, result func(conversation.Call) string) []byte {
	var results []string
	turn := wire.CopyFields(`{"role":"assistant"}`, gjson.ParseBytes(reply), "content")
	turn = wire.EditList(turn, "content", func(block gjson.Result) string {
		switch kind := block.Get("type").Str; {
		case kind == "tool_use":
			text := result(callOf(block))
			answer := wire.Object{"type": "tool_result", "tool_use_id": block.Get("id").Str, "is_error": true, "content": text}
			results = append(results, wire.CopyFields(wire.JSON(answer), block, "toolset_name"))
		case kind == "text" && strings.TrimSpace(block.Get("text").Str) == "":
			return "" // The API sends such blocks, and refuses them when they come back.
		}
		return block.Raw
	})
	body := inContainer(string(wire.TrimMark(request)), gjson.GetBytes(reply, "container.id").Str)
	return []byte(wire.Append(body, "messages", turn, wire.Append(`{"role":"user"}`, "content", results...)))
}

// inContainer sends a request to the container whose code waits for its results, if there is one.
func inContainer(request, id string) string {
	switch {
	case id == "":
		return request
	case gjson.Get(request, "container").IsObject(): // It names skills too.
		return wire.Set(request, "container.id", id)
	}
	return wire.Set(request, "container", id)
}

// Continue implements wire.API.
func (Messages) Continue(sent []frame.Event, reply []byte) (out []byte) {
	whole, fields := wire.TakeEventFields(reply)
	write := func(kind string, event wire.Object) {
		event["type"] = kind
		out = append(out, frame.Write(kind, []byte(wire.JSON(wire.WithMembers(event, fields.Get(kind)))))...)
	}
	started, next, open := streamSoFar(sent)
	if !started {
		empty := wire.SetRaw(wire.SetRaw(whole, "content", "[]"), "stop_reason", "null")
		write("message_start", wire.Object{"message": json.RawMessage(empty)})
	}
	for _, index := range open {
		write("content_block_stop", wire.Object{"index": index})
	}
	message, hadBlocks := gjson.Parse(whole), next > 0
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
	reason := cmp.Or(message.Get("stop_reason").Str, "end_turn")
	end := wire.Object{"stop_reason": reason, "stop_sequence": message.Get("stop_sequence").Value()}
	write("message_delta", wire.Object{
		"delta": wire.WithMembers(end, gjson.Parse(wire.Delete(whole, "id", "type", "role", "model", "content", "usage"))),
		"usage": json.RawMessage(wire.Merge([]gjson.Result{gjson.Parse(`{"output_tokens":0}`), message.Get("usage")})),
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
			if event.Get("incomplete").Bool() { // The next block takes its place.
				next = index
			}
		}
	}
	return started, next, open
}

// splitBlock returns a block as it starts in a stream, and the deltas that complete it.
func splitBlock(block gjson.Result) (start string, deltas []wire.Object) {
	start = block.Raw
	for _, kind := range [...]string{"text_delta", "thinking_delta", "signature_delta", "input_json_delta"} {
		fields := deltaFields[kind]
		// The signature of another kind of block is no delta.
		if value := block.Get(fields[1]); value.Exists() && (kind != "signature_delta" || block.Get("thinking").Exists()) {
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
