package responses

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/openai"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// noticeID starts the id of a message of ours, which the upstream does not know.
const noticeID = "msg_llmproxy_"

// Question implements wire.API. It sets no token limit, since reasoning models need room to think.
func (API) Question(q wire.Question, client *url.URL) ([]byte, *url.URL) {
	body := wire.Object{"instructions": q.System, "input": q.Messages(), "store": false}
	if !q.Plain {
		body["temperature"] = 0
		body["text"] = wire.Object{"format": wire.Object{"type": "json_schema", "name": q.SchemaName, "strict": true, "schema": json.RawMessage(q.Schema)}}
	}
	return openai.QuestionBody(body, q), client
}

// Assemble implements wire.API. Some servers leave the output out of their last event.
func (API) Assemble(events []frame.Event) []byte {
	response, done := `{"object":"response"}`, []gjson.Result(nil)
	for _, e := range events {
		event, _ := wire.ParseEvent(e)
		if event.Get("response").IsObject() {
			response = event.Get("response").Raw
		} else if cmp.Or(event.Get("type").Str, e.Name) == "response.output_item.done" {
			done = append(done, event.Get("item"))
		}
	}
	if !wire.IsSet(gjson.Get(response, "output")) {
		response = wire.SetRaw(response, "output", wire.List(done))
	}
	return []byte(response)
}

// WithResults implements wire.API.
func (API) WithResults(request, reply []byte, result func(conversation.Call) string) []byte {
	stored := gjson.GetBytes(request, "store").Raw != "false"
	var items, results []string
	for _, item := range gjson.GetBytes(reply, "output").Array() {
		switch {
		case stored:
			items = append(items, item.Raw)
		// Without a store, an id leads nowhere, and reasoning counts only in its encrypted form.
		case item.Get("type").Str != "reasoning" && item.Get("type").Str != "mcp_approval_request":
			items = append(items, wire.Delete(item.Raw, "id"))
		case item.Get("type").Str != "reasoning" || wire.IsSet(item.Get("encrypted_content")):
			items = append(items, item.Raw)
		}
		if call, ok := itemCall(item); ok {
			results = append(results, resultItem(item, result(call)))
		}
	}
	return []byte(wire.Append(withInputList(request), "input", append(items, results...)...))
}

// withInputList writes an input that is one string as a list.
func withInputList(request []byte) string {
	body := string(wire.TrimMark(request))
	if input := gjson.Get(body, "input"); input.Type == gjson.String {
		return wire.Set(body, "input", []any{wire.Object{"role": "user", "content": input.Str}})
	}
	return body
}

// resultItem answers a call of any kind with text that says why it was not run.
func resultItem(call gjson.Result, text string) string {
	kind := call.Get("type").Str
	result := wire.Object{"type": kind + "_output", "call_id": call.Get("call_id").Str, "output": text}
	switch kind {
	case "mcp_approval_request":
		result = wire.Object{"type": "mcp_approval_response", "approval_request_id": call.Get("id").Str, "approve": false, "reason": text}
	case "shell_call":
		result["output"] = []any{wire.Object{"stdout": "", "stderr": text, "outcome": wire.Object{"type": "exit", "exit_code": 1}}}
	case "apply_patch_call":
		result["status"] = "failed"
	}
	return wire.JSON(result)
}

// Continue implements wire.API. A stream keeps the id that it began with, or OpenAI's Python SDK throws.
func (API) Continue(sent []frame.Event, reply []byte) []byte {
	w, started, id := eventWriter{}, false, ""
	var output []gjson.Result
	for _, e := range sent {
		event, _ := wire.ParseEvent(e)
		if number := event.Get("sequence_number"); number.Exists() {
			w.sequence = number.Int() + 1
		}
		switch cmp.Or(event.Get("type").Str, e.Name) {
		case "response.created":
			started, id = true, event.Get("response.id").Str
		case "response.output_item.added":
			output = append(output, event.Get("item"))
		case "response.output_item.done":
			if index := int(event.Get("output_index").Int()); index >= 0 && index < len(output) {
				output[index] = event.Get("item")
			}
		}
	}
	if id != "" {
		reply = underID(reply, id)
	}
	if !started {
		w.write("created", wire.Object{"response": json.RawMessage(wire.Delete(wire.Set(wire.SetRaw(string(reply), "output", "[]"), "status", "in_progress"), "usage"))})
	}
	for _, item := range gjson.GetBytes(reply, "output").Array() {
		w.item(len(output), item)
		output = append(output, item)
	}
	w.write(cmp.Or(gjson.GetBytes(reply, "status").Str, "completed"), wire.Object{"response": json.RawMessage(wire.SetRaw(string(reply), "output", wire.List(output)))})
	return w.out
}

type eventWriter struct {
	out      []byte
	sequence int64
}

func (w *eventWriter) write(kind string, fields ...wire.Object) {
	event := wire.Object{"type": "response." + kind, "sequence_number": w.sequence}
	for _, more := range fields {
		for key, value := range more {
			event[key] = value
		}
	}
	w.out, w.sequence = append(w.out, frame.Write("response."+kind, []byte(wire.JSON(event)))...), w.sequence+1
}

// item writes the events of one output item. SDKs build some items from their deltas, and others from the last event.
func (w *eventWriter) item(index int, item gjson.Result) {
	at := wire.Object{"output_index": index, "item_id": item.Get("id").Str}
	begin := func(empty string) {
		w.write("output_item.added", wire.Object{"output_index": index, "item": json.RawMessage(empty)})
	}
	switch kind := item.Get("type").Str; kind {
	case "message":
		begin(wire.Set(wire.SetRaw(item.Raw, "content", "[]"), "status", "in_progress"))
		for i, part := range item.Get("content").Array() {
			w.part(at, wire.Object{"content_index": i}, part)
		}
	case "function_call", "custom_tool_call":
		key := map[string]string{"function_call": "arguments", "custom_tool_call": "input"}[kind]
		begin(wire.Set(wire.Set(item.Raw, key, ""), "status", "in_progress"))
		w.write(kind+"_"+key+".delta", at, wire.Object{"delta": item.Get(key).Str})
		w.write(kind+"_"+key+".done", at, wire.Object{key: item.Get(key).Str, "name": item.Get("name").Str})
	default:
		begin(item.Raw)
	}
	w.write("output_item.done", wire.Object{"output_index": index, "item": json.RawMessage(item.Raw)})
}

func (w *eventWriter) part(item, index wire.Object, part gjson.Result) {
	if part.Get("type").Str == "output_text" {
		text := part.Get("text").Str
		w.write("content_part.added", item, index, wire.Object{"part": json.RawMessage(wire.Set(part.Raw, "text", ""))})
		w.write("output_text.delta", item, index, wire.Object{"delta": text, "logprobs": []any{}})
		w.write("output_text.done", item, index, wire.Object{"text": text, "logprobs": []any{}})
	} else {
		w.write("content_part.added", item, index, wire.Object{"part": json.RawMessage(part.Raw)})
	}
	w.write("content_part.done", item, index, wire.Object{"part": json.RawMessage(part.Raw)})
}

// hasOurID reports whether a request may replay a message of ours, or a call id that underID has changed.
func hasOurID(request []byte) bool {
	return bytes.Contains(request, []byte(noticeID)) || bytes.Contains(request, []byte(storedIn))
}

// allows refuses a retry to a conversation, which would get the input twice. It refuses both
// to a background response, which can be fetched again with its call in it.
func allows(top jsondoc.Value) conversation.Allows {
	direct := !top.Setting("background").Bool()
	demandsJSON := strings.HasPrefix(top.Setting("text").Get("format.type").Str, "json")
	return conversation.Allows{
		Retry:  direct && !wire.IsSet(top.Setting("conversation")),
		Notice: direct && !openai.DemandsCall(top.Setting("tool_choice")) && !demandsJSON,
	}
}
