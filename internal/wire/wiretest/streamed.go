package wiretest

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// object is decoded JSON. This file uses nothing of the codecs, so that a mock cannot share their mistakes.
type object = map[string]any

// Streamed writes a whole reply as the provider of the named API would stream it, with each text in one delta.
func Streamed(api string, reply []byte) []byte {
	return stream(api, reply, func(text string) []string { return []string{text} })
}

// StreamedByWord is Streamed with one delta for each word.
func StreamedByWord(api string, reply []byte) []byte {
	return stream(api, reply, func(text string) []string { return strings.SplitAfter(text, " ") })
}

func stream(api string, reply []byte, split func(string) []string) []byte {
	var whole object
	err := json.Unmarshal(reply, &whole)
	if err != nil {
		panic(fmt.Sprintf("the mock's reply is no JSON object: %s", reply))
	}
	s := &streamer{split: split}
	writers := map[string]func(object){
		"chat": s.chat, "responses": s.responses, "messages": s.messages, "gemini": s.gemini, "ollama": s.ollama,
	}
	writers[api](whole)
	return s.out
}

type streamer struct {
	split func(string) []string
	out   []byte
	count int
}

// deltas returns the pieces of a value that is a string, and none for any other.
func (s *streamer) deltas(value any) []string {
	if text, _ := value.(string); text != "" {
		return s.split(text)
	}
	return nil
}

func (s *streamer) data(event object) {
	s.out = fmt.Appendf(s.out, "data: %s\n\n", encode(event))
}

func (s *streamer) named(kind string, event object) {
	s.out = fmt.Appendf(s.out, "event: %s\n", kind)
	s.data(with(event, object{"type": kind}))
}

func (s *streamer) chat(reply object) {
	chunk := with(without(reply, "usage"), object{"object": "chat.completion.chunk"})
	for index, choice := range objects(reply["choices"]) {
		send := func(delta object) {
			s.data(with(chunk, object{"choices": []any{object{"index": index, "delta": delta, "finish_reason": nil}}}))
		}
		message := member(choice, "message")
		send(without(message, "content", "tool_calls", "annotations"))
		for _, text := range s.deltas(message["content"]) {
			send(object{"content": text})
		}
		if message["annotations"] != nil {
			send(object{"annotations": message["annotations"]})
		}
		for i, call := range objects(message["tool_calls"]) {
			function := member(call, "function")
			send(object{"tool_calls": []any{with(call, object{"index": i, "function": with(function, object{"arguments": ""})})}})
			for _, text := range s.deltas(function["arguments"]) {
				send(object{"tool_calls": []any{object{"index": i, "function": object{"arguments": text}}}})
			}
		}
		s.data(with(chunk, object{"choices": []any{with(without(choice, "message"), object{"index": index, "delta": object{}})}}))
	}
	if reply["usage"] != nil {
		s.data(with(chunk, object{"choices": []any{}, "usage": reply["usage"]}))
	}
	s.out = append(s.out, "data: [DONE]\n\n"...)
}

func (s *streamer) numbered(kind string, event object) {
	s.named("response."+kind, with(event, object{"sequence_number": s.count}))
	s.count++
}

func (s *streamer) responses(reply object) {
	s.numbered("created", object{"response": with(without(reply, "usage"), object{"status": "in_progress", "output": []any{}})})
	for index, item := range objects(reply["output"]) {
		s.outputItem(index, item)
	}
	end := "completed"
	if reply["status"] == "incomplete" {
		end = "incomplete"
	}
	s.numbered(end, object{"response": reply})
}

func (s *streamer) outputItem(index int, item object) {
	at := object{"output_index": index, "item_id": item["id"]}
	begin := func(empty object) {
		s.numbered("output_item.added", object{"output_index": index, "item": with(item, empty)})
	}
	switch item["type"] {
	case "message":
		begin(object{"content": []any{}, "status": "in_progress"})
		for i, part := range objects(item["content"]) {
			s.contentPart(with(at, object{"content_index": i}), part)
		}
	case "function_call":
		begin(object{"arguments": "", "status": "in_progress"})
		for _, text := range s.deltas(item["arguments"]) {
			s.numbered("function_call_arguments.delta", with(at, object{"delta": text}))
		}
		s.numbered("function_call_arguments.done", with(at, object{"name": item["name"], "arguments": item["arguments"]}))
	default:
		begin(nil)
	}
	s.numbered("output_item.done", object{"output_index": index, "item": item})
}

func (s *streamer) contentPart(at, part object) {
	s.numbered("content_part.added", with(at, object{"part": with(part, object{"text": "", "annotations": []any{}})}))
	for _, text := range s.deltas(part["text"]) {
		s.numbered("output_text.delta", with(at, object{"delta": text}))
	}
	for i, annotation := range objects(part["annotations"]) {
		s.numbered("output_text.annotation.added", with(at, object{"annotation_index": i, "annotation": annotation}))
	}
	s.numbered("output_text.done", with(at, object{"text": part["text"]}))
	s.numbered("content_part.done", with(at, object{"part": part}))
}

// messages sends every field that the start of a message does not need in message_delta, at the end.
func (s *streamer) messages(reply object) {
	early := []string{"id", "type", "role", "model", "content", "usage"}
	end := without(reply, early...)
	start := without(reply, slices.Collect(maps.Keys(end))...)
	s.named("message_start", object{"message": with(start, object{"content": []any{}, "stop_reason": nil})})
	for index, block := range objects(reply["content"]) {
		s.block(index, block)
	}
	s.named("message_delta", object{"delta": end, "usage": with(object{"output_tokens": 0}, member(reply, "usage"))})
	s.named("message_stop", nil)
}

func (s *streamer) block(index int, block object) {
	begin := func(empty object) {
		s.named("content_block_start", object{"index": index, "content_block": with(block, empty)})
	}
	send := func(kind, key string, value any) {
		for _, text := range s.deltas(value) {
			s.named("content_block_delta", object{"index": index, "delta": object{"type": kind, key: text}})
		}
	}
	switch block["type"] {
	case "text":
		begin(object{"text": ""})
		send("text_delta", "text", block["text"])
	case "thinking":
		begin(object{"thinking": "", "signature": ""})
		send("thinking_delta", "thinking", block["thinking"])
		send("signature_delta", "signature", block["signature"])
	case "tool_use", "server_tool_use":
		begin(object{"input": object{}})
		send("input_json_delta", "partial_json", encode(block["input"]))
	default:
		begin(nil)
	}
	s.named("content_block_stop", object{"index": index})
}

func (s *streamer) gemini(reply object) {
	for _, candidate := range objects(reply["candidates"]) {
		holding := func(part object) object {
			return object{"content": with(member(candidate, "content"), object{"parts": []any{part}})}
		}
		send := func(part object) {
			s.data(with(without(reply, "usageMetadata"), object{"candidates": []any{holding(part)}}))
		}
		for _, part := range objects(member(candidate, "content")["parts"]) {
			if part["text"] == nil {
				send(part)
			}
			for _, text := range s.deltas(part["text"]) {
				send(with(part, object{"text": text}))
			}
		}
		s.data(with(reply, object{"candidates": []any{with(candidate, holding(object{"text": ""}))}}))
	}
}

func (s *streamer) ollama(reply object) {
	message, empty := member(reply, "message"), object{"role": "assistant", "content": ""}
	line := func(event object) { s.out = fmt.Appendf(s.out, "%s\n", encode(event)) }
	for _, text := range s.deltas(message["content"]) {
		line(object{"model": reply["model"], "done": false, "message": with(empty, object{"content": text})})
	}
	line(object{"model": reply["model"], "done": false, "message": with(message, empty)})
	line(with(reply, object{"message": empty}))
}

func encode(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It was decoded from JSON.
	return strings.TrimSpace(out.String())
}

func with(base, more object) object {
	both := object{}
	maps.Copy(both, base)
	maps.Copy(both, more)
	return both
}

func without(base object, keys ...string) object {
	rest := with(base, nil)
	for _, key := range keys {
		delete(rest, key)
	}
	return rest
}

func member(of object, key string) object {
	value, _ := of[key].(object)
	return value
}

func objects(list any) (all []object) {
	items, _ := list.([]any)
	for _, item := range items {
		value, _ := item.(object)
		all = append(all, value)
	}
	return all
}
