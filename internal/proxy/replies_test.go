package proxy_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// A scripted is a model's answer that can be written in each API, whole or as a stream.
type scripted struct {
	calls []scriptedCall
	// ending is "stop", "length", "error" (in the choice or the response) or "top" (beside them).
	ending string
	// fragment is the most bytes of arguments in one event.
	fragment int
	// oneIndex gives all of Chat's calls the index 0 and no id; endEach ends every fragment.
	oneIndex, endEach bool
}

type scriptedCall struct{ name, arguments string }

// api is what a test needs to play both ends of one API.
type api struct {
	path    string
	request func(result string, stream bool) string
	whole   func(scripted) string
	events  func(scripted) []string
}

func allAPIs() []api {
	streaming := func(d dialect) func(string, bool) string {
		return func(result string, stream bool) string {
			return withFields(d.request(result), fmt.Sprintf(`"stream":%t`, stream))
		}
	}
	return []api{
		{chatPath, toolLoop, scripted.chat, scripted.chatEvents},
		{responses().path, streaming(responses()), scripted.response, scripted.responseEvents},
		{messages().path, streaming(messages()), scripted.message, scripted.messageEvents},
	}
}

func (a api) render(s scripted, stream bool) string {
	if stream {
		return strings.Join(a.events(s), "")
	}
	return a.whole(s)
}

// says is an upstream that always sends this reply.
func says(reply string) script {
	return func(w http.ResponseWriter, _ *http.Request, _ string) {
		setType(w, !strings.HasPrefix(reply, "{"))
		flush(w, reply)
	}
}

func (s scripted) fragments(c scriptedCall) (parts []string) {
	for part := range slices.Chunk([]rune(c.arguments), cmp.Or(s.fragment, 7)) {
		parts = append(parts, quote(string(part)))
	}
	return parts
}

func (s scripted) list(item func(i int, c scriptedCall) string) string {
	var items []string
	for i, c := range s.calls {
		items = append(items, item(i, c))
	}
	return "[" + strings.Join(items, ",") + "]"
}

func (s scripted) topError() string {
	if s.ending == "top" {
		return `"error":{"message":"overloaded"},`
	}
	return ""
}

func (s scripted) finishReason() string {
	return map[string]string{"stop": "tool_calls", "top": "tool_calls", "length": "length", "error": "error"}[s.ending]
}

func (s scripted) chat() string {
	calls := s.list(func(i int, c scriptedCall) string {
		return fmt.Sprintf(`{"id":"c%d","type":"function","function":{"name":%q,"arguments":%s}}`, i, c.name, quote(c.arguments))
	})
	return fmt.Sprintf(`{%s"choices":[{"index":0,"message":{"role":"assistant","tool_calls":%s},"finish_reason":%q}]}`, s.topError(), calls, s.finishReason())
}

func (s scripted) chatEvents() (events []string) {
	for i, c := range s.calls {
		index, id := i, fmt.Sprint("c", i)
		if s.oneIndex {
			index, id = 0, ""
		}
		events = append(events, chunk(fmt.Sprintf(`"tool_calls":[{"index":%d,"id":%q,"function":{"name":%q,"arguments":""}}]`, index, id, c.name)))
		for _, part := range s.fragments(c) {
			event := chunk(fmt.Sprintf(`"tool_calls":[{"index":%d,"function":{"arguments":%s}}]`, index, part))
			if s.endEach {
				event = strings.Replace(event, "null}]}", `"tool_calls"}]}`, 1)
			}
			events = append(events, event)
		}
	}
	return append(events, fmt.Sprintf(`data: {%s"choices":[{"index":0,"delta":{},"finish_reason":%q}]}`+"\n\n", s.topError(), s.finishReason()), "data: [DONE]\n\n")
}

func responseItem(i int, c scriptedCall) string {
	return fmt.Sprintf(`{"type":"function_call","id":"i%d","call_id":"c%[1]d","name":%q,"arguments":%s}`, i, c.name, quote(c.arguments))
}

func (s scripted) status() string {
	return map[string]string{"stop": "completed", "top": "completed", "length": "incomplete", "error": "failed"}[s.ending]
}

func (s scripted) response() string {
	return fmt.Sprintf(`{%s"status":%q,"output":%s}`, s.topError(), s.status(), s.list(responseItem))
}

func typed(kind, format string, args ...any) string {
	return fmt.Sprintf("event: %s\ndata: {\"type\":%[1]q%s}\n\n", kind, fmt.Sprintf(format, args...))
}

func (s scripted) responseEvents() []string {
	events := []string{typed("response.created", `,"response":{"output":[]}`)}
	for i, c := range s.calls {
		events = append(events, typed("response.output_item.added", `,"output_index":%d,"item":%s`, i, responseItem(i, scriptedCall{name: c.name})))
		for _, part := range s.fragments(c) {
			events = append(events, typed("response.function_call_arguments.delta", `,"output_index":%d,"delta":%s`, i, part))
		}
		events = append(events, typed("response.output_item.done", `,"output_index":%d,"item":%s`, i, responseItem(i, c)))
	}
	return append(events, typed("response."+s.status(), `,"response":%s`, s.response()))
}

func (s scripted) stopReason() string {
	if s.ending == "length" {
		return "max_tokens"
	}
	return "tool_use"
}

func (s scripted) message() string {
	return fmt.Sprintf(`{%s"stop_reason":%q,"content":%s}`, s.topError(), s.stopReason(), s.list(func(i int, c scriptedCall) string {
		if !json.Valid([]byte(c.arguments)) {
			c.arguments = "{}" // as the API sends half a call
		}
		return fmt.Sprintf(`{"type":"tool_use","id":"c%d","name":%q,"input":%s}`, i, c.name, c.arguments)
	}))
}

func (s scripted) messageEvents() []string {
	events := []string{typed("message_start", `,"message":{"content":[]}`)}
	for i, c := range s.calls {
		stop := typed("content_block_stop", `,"index":%d`, i)
		events = append(events, typed("content_block_start", `,"index":%d,"content_block":{"type":"tool_use","id":"c%[1]d","name":%q,"input":{}}`, i, c.name))
		for _, part := range s.fragments(c) {
			events = append(events, typed("content_block_delta", `,"index":%d,"delta":{"type":"input_json_delta","partial_json":%s}`, i, part))
			if s.endEach {
				events = append(events, stop)
			}
		}
		events = append(events, stop)
	}
	if s.ending == "error" || s.ending == "top" {
		return append(events, typed("error", `,"error":{"type":"overloaded_error"}`))
	}
	return append(events, typed("message_delta", `,"delta":{"stop_reason":%q}`, s.stopReason()), typed("message_stop", ""))
}
