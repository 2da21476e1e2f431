package e2e

import (
	"encoding/json"
	"maps"
)

// with returns a copy of base with more fields.
func with(base, more object) object {
	out := maps.Clone(base)
	maps.Copy(out, more)
	return out
}

func chat(r reply) (whole object, events []object) {
	head := object{"id": r.id("chatcmpl", 0), "object": "chat.completion.chunk", "created": 1, "model": r.model}
	send := func(delta object, finish any) {
		events = append(events, with(head, object{"choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}}}))
	}
	message, finish := object{"role": "assistant", "content": r.text}, "stop"
	send(object{"role": "assistant", "content": ""}, nil)
	for _, text := range fragments(r.text) {
		send(object{"content": text}, nil)
	}
	var calls []object
	for i, c := range r.calls {
		call := object{"id": r.id("call", i), "type": "function", "function": object{"name": c.tool, "arguments": c.arguments}}
		calls = append(calls, call)
		message["tool_calls"], finish = calls, "tool_calls"
		send(object{"tool_calls": []object{with(call, object{"index": i, "function": object{"name": c.tool, "arguments": ""}})}}, nil)
		for _, arguments := range fragments(c.arguments) {
			send(object{"tool_calls": []object{{"index": i, "function": object{"arguments": arguments}}}}, nil)
		}
	}
	send(object{}, finish)
	return with(head, object{
		"object": "chat.completion", "choices": []object{{"index": 0, "message": message, "finish_reason": finish}},
		"usage": object{"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2},
	}), events
}

func responses(r reply) (whole object, events []object) {
	head := object{
		"id": r.id("resp", 0), "object": "response", "created_at": 1, "model": r.model,
		"status": "in_progress", "output": []object{}, "store": r.stored,
	}
	var output []object
	send := func(kind string, fields object) {
		events = append(events, with(fields, object{"type": "response." + kind, "sequence_number": len(events)}))
	}
	send("created", object{"response": head})
	if r.signature != "" {
		item := object{"type": "reasoning", "id": r.id("rs", 0), "summary": []object{}, "encrypted_content": r.signature}
		send("output_item.added", object{"output_index": 0, "item": item})
		send("output_item.done", object{"output_index": 0, "item": item})
		output = append(output, item)
	}
	if r.text != "" {
		at := object{"output_index": len(output), "item_id": r.id("msg", 0), "content_index": 0}
		part := object{"type": "output_text", "text": r.text, "annotations": []object{}}
		item := object{"type": "message", "id": r.id("msg", 0), "role": "assistant", "status": "completed", "content": []object{part}}
		begun := with(item, object{"status": "in_progress", "content": []object{}})
		send("output_item.added", object{"output_index": len(output), "item": begun})
		send("content_part.added", with(at, object{"part": with(part, object{"text": ""})}))
		for _, text := range fragments(r.text) {
			send("output_text.delta", with(at, object{"delta": text}))
		}
		send("output_text.done", with(at, object{"text": r.text}))
		send("content_part.done", with(at, object{"part": part}))
		send("output_item.done", object{"output_index": len(output), "item": item})
		output = append(output, item)
	}
	for i, c := range r.calls {
		at := object{"output_index": len(output), "item_id": r.id("fc", i)}
		kind, field := "function_call", "arguments"
		if !json.Valid([]byte(c.arguments)) {
			kind, field = "custom_tool_call", "input"
		}
		item := object{"type": kind, "id": r.id("fc", i), "call_id": r.id("call", i), "name": c.tool, "status": "completed"}
		item[field] = c.arguments
		send("output_item.added", object{"output_index": len(output), "item": with(item, object{"status": "in_progress", field: ""})})
		for _, arguments := range fragments(c.arguments) {
			send(kind+"_"+field+".delta", with(at, object{"delta": arguments}))
		}
		send(kind+"_"+field+".done", with(at, object{field: c.arguments}))
		send("output_item.done", object{"output_index": len(output), "item": item})
		output = append(output, item)
	}
	whole = with(head, object{"status": "completed", "output": output, "usage": object{
		"input_tokens": 1 + r.context, "output_tokens": 1, "total_tokens": 2 + r.context,
		"input_tokens_details": object{"cached_tokens": 0}, "output_tokens_details": object{"reasoning_tokens": 0},
	}})
	send("completed", object{"response": whole})
	return whole, events
}

func messages(r reply) (whole object, events []object) {
	usage := object{"input_tokens": 1, "output_tokens": 1}
	head := object{"id": r.id("msg", 0), "type": "message", "role": "assistant", "model": r.model, "content": []object{}, "usage": usage}
	var content []object
	send := func(kind string, fields object) { events = append(events, with(fields, object{"type": kind})) }
	block := func(full, emptied object, deltaType, field, text string) {
		at := object{"index": len(content)}
		send("content_block_start", with(at, object{"content_block": with(full, emptied)}))
		for _, fragment := range fragments(text) {
			send("content_block_delta", with(at, object{"delta": object{"type": deltaType, field: fragment}}))
		}
		if signature, ok := full["signature"]; ok {
			send("content_block_delta", with(at, object{"delta": object{"type": "signature_delta", "signature": signature}}))
		}
		send("content_block_stop", at)
		content = append(content, full)
	}
	send("message_start", object{"message": head})
	stop := object{"stop_reason": "end_turn", "stop_sequence": nil}
	if r.signature != "" {
		const thought = "Let me see."
		thinking := object{"type": "thinking", "thinking": thought, "signature": r.signature}
		block(thinking, object{"thinking": "", "signature": ""}, "thinking_delta", "thinking", thought)
	}
	if r.text != "" {
		block(object{"type": "text", "text": r.text}, object{"text": ""}, "text_delta", "text", r.text)
	}
	for i, c := range r.calls {
		stop["stop_reason"] = "tool_use"
		call := object{"type": "tool_use", "id": r.id("call", i), "name": c.tool, "input": json.RawMessage(c.arguments)}
		block(call, object{"input": object{}}, "input_json_delta", "partial_json", c.arguments)
	}
	send("message_delta", object{"delta": stop, "usage": usage})
	send("message_stop", object{})
	return with(with(head, stop), object{"content": content}), events
}
