package responses

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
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

// Assemble implements wire.API. Some servers leave the output out of their last event.
func (API) Assemble(events []frame.Event) []byte {
	response := `{"object":"response"}`
	var last gjson.Result
	var done []gjson.Result
	for _, e := range events {
		event, _ := wire.ParseEvent(e)
		if event.Get("response").IsObject() {
			response, last = event.Get("response").Raw, event
		} else if cmp.Or(event.Get("type").Str, e.Name) == "response.output_item.done" {
			done = append(done, event.Get("item"))
		}
	}
	if !wire.IsSet(gjson.Get(response, "output")) {
		response = wire.SetRaw(response, "output", wire.List(done))
	}
	return []byte(wire.KeepEventFields(response, "last", []gjson.Result{last}, "type", "sequence_number", "response"))
}

// WithResults implements wire.API.
func (API) WithResults(request, reply []byte, result func(conversation.Call) string) []byte {
	stored := gjson.GetBytes(request, "store").Raw != "false"
	var items, results, notes []string
	for _, item := range gjson.GetBytes(reply, "output").Array() {
		// Without a store, reasoning counts only in its encrypted form, and an id that is optional leads nowhere.
		switch kind := item.Get("type").Str; {
		case !stored && kind == "reasoning" && !wire.IsSet(item.Get("encrypted_content")):
		case !stored && (kind == "function_call" || kind == "custom_tool_call"):
			items = append(items, wire.Delete(item.Raw, "id"))
		default:
			items = append(items, item.Raw)
		}
		call, ok := itemCall(item)
		if !ok {
			continue
		}
		text := result(call)
		answer := resultItem(item, text)
		results = append(results, answer)
		if !strings.Contains(answer, wire.JSON(text)) { // Some kinds of result have no place for it.
			notes = append(notes, wire.JSON(wire.Object{"role": "developer", "content": text}))
		}
	}
	return []byte(wire.Append(withInputList(request), "input", slices.Concat(items, results, notes)...))
}

// withInputList writes an input that is one string as a list.
func withInputList(request []byte) string {
	body := string(wire.TrimMark(request))
	if input := gjson.Get(body, "input"); input.Type == gjson.String {
		return wire.Set(body, "input", []any{wire.Object{"role": "user", "content": input.Str}})
	}
	return body
}

// blankScreen is a PNG of one white pixel. The result of a computer's action can only be a picture.
const blankScreen = "data:image/png;base64," +
	"iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg=="

// resultItem answers a call of any kind. Where the result can hold text, that says why the call was not run.
func resultItem(call gjson.Result, text string) string {
	kind, id := call.Get("type").Str, call.Get("call_id").Str
	result := wire.Object{"type": kind + "_output", "call_id": id, "output": text}
	switch kind {
	case "mcp_approval_request":
		result = wire.Object{"type": "mcp_approval_response", "approval_request_id": call.Get("id").Str, "approve": false, "reason": text}
	case "tool_search_call":
		result = wire.Object{"type": "tool_search_output", "call_id": id, "tools": []any{}}
	case "shell_call":
		result["output"] = []any{wire.Object{"stdout": "", "stderr": text, "outcome": wire.Object{"type": "exit", "exit_code": 1}}}
	case "local_shell_call":
		result["id"] = id
	case "apply_patch_call":
		result["status"] = "failed"
	case "video_read_call":
		result["status"], result["execution"] = "completed", "client"
	case "computer_call":
		result["output"] = wire.Object{"type": "computer_screenshot", "image_url": blankScreen}
		// The upstream takes no result while a safety check is open. The action that it warned of has not been run.
		if checks := call.Get("pending_safety_checks"); wire.IsSet(checks) {
			result["acknowledged_safety_checks"] = json.RawMessage(checks.Raw)
		}
	}
	return wire.CopyFields(wire.JSON(result), call, "caller", "execution")
}

// Continue implements wire.API. A stream keeps the id that it began with, or OpenAI's Python SDK throws.
func (API) Continue(sent []frame.Event, reply []byte) []byte {
	had := streamSoFar(sent)
	if had.id != "" {
		reply = underID(reply, had.id)
	}
	response, fields := wire.TakeEventFields(reply)
	w := eventWriter{sequence: had.sequence}
	if !had.started {
		empty := wire.Set(wire.SetRaw(response, "output", "[]"), "status", "in_progress")
		w.write("created", wire.Object{"response": json.RawMessage(wire.Delete(empty, "usage"))})
	}
	output := had.output
	for _, item := range gjson.Get(response, "output").Array() {
		if !slices.ContainsFunc(had.output, func(other gjson.Result) bool { return other.Raw == item.Raw }) {
			w.item(len(output), item)
			output = append(output, item)
		}
	}
	last := wire.Object{"response": json.RawMessage(wire.SetRaw(response, "output", wire.List(output)))}
	w.write(cmp.Or(gjson.Get(response, "status").Str, "completed"), wire.WithMembers(last, fields.Get("last")))
	return w.out
}

// sentSoFar is what the client has had of a stream.
type sentSoFar struct {
	started bool
	id      string
	// sequence is the number of the next event.
	sequence int64
	output   []gjson.Result
}

func streamSoFar(sent []frame.Event) (had sentSoFar) {
	for _, e := range sent {
		event, _ := wire.ParseEvent(e)
		if number := event.Get("sequence_number"); number.Exists() {
			had.sequence = number.Int() + 1
		}
		switch cmp.Or(event.Get("type").Str, e.Name) {
		case "response.created":
			had.started, had.id = true, event.Get("response.id").Str
		case "response.output_item.added":
			had.output = append(had.output, event.Get("item"))
		case "response.output_item.done":
			if index := int(event.Get("output_index").Int()); index >= 0 && index < len(had.output) {
				had.output[index] = event.Get("item")
			}
		}
	}
	return had
}

type eventWriter struct {
	out      []byte
	sequence int64
}

func (w *eventWriter) write(kind string, fields ...wire.Object) {
	event := wire.Object{"type": "response." + kind, "sequence_number": w.sequence}
	for _, more := range fields {
		maps.Copy(event, more)
	}
	w.out = append(w.out, frame.Write("response."+kind, []byte(wire.JSON(event)))...)
	w.sequence++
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
		empty := wire.SetRaw(wire.Set(part.Raw, "text", ""), "annotations", "[]")
		w.write("content_part.added", item, index, wire.Object{"part": json.RawMessage(empty)})
		w.write("output_text.delta", item, index, wire.Object{"delta": text, "logprobs": []any{}})
		for i, annotation := range part.Get("annotations").Array() {
			added := wire.Object{"annotation_index": i, "annotation": json.RawMessage(annotation.Raw)}
			w.write("output_text.annotation.added", item, index, added)
		}
		w.write("output_text.done", item, index, wire.Object{"text": text, "logprobs": []any{}})
	} else {
		w.write("content_part.added", item, index, wire.Object{"part": json.RawMessage(part.Raw)})
	}
	w.write("content_part.done", item, index, wire.Object{"part": json.RawMessage(part.Raw)})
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
