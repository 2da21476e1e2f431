package responses

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/editable"
	"llmproxy/internal/openai"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/wire"
)

// noticeID starts the id of a message of ours, which the upstream does not know.
const noticeID = "msg_llmproxy_"

// WithResults implements wire.API. A call with a safety check is left out, and told in words.
func (api API) WithResults(request, reply []byte, result wire.ResultText) []byte {
	var results, notes []string
	for _, item := range gjson.GetBytes(reply, "output").Array() {
		call, ok := itemCall(item)
		if !ok {
			continue
		}
		text := result(item.Get("call_id").Str, call)
		if hasSafetyCheck(item) {
			told := wire.Message("assistant", "I called the computer tool with "+call.Arguments)
			notes = append(notes, told, wire.Message("developer", text))
			continue
		}
		answer := resultItem(item, text)
		results = append(results, answer)
		if !strings.Contains(answer, wire.JSON(text)) { // Some kinds of result have no place for it.
			notes = append(notes, wire.Message("developer", text))
		}
	}
	reply = wire.EditReply(api, reply, func(r *editable.Reply) {
		r.Drop(func(part *editable.Part) bool { return hasSafetyCheck(gjson.Parse(part.Pieces[0].Raw)) })
	})
	items := asInput(reply, gjson.GetBytes(request, "store").Raw != "false")
	return []byte(wire.Append(withInputList(request), "input", slices.Concat(items, results, notes)...))
}

// hasSafetyCheck reports whether the upstream has warned of a computer's action. It takes a result for that
// only with the warning acknowledged, which is for the application's user to do, and never for us.
func hasSafetyCheck(call gjson.Result) bool { return wire.IsSet(call.Get("pending_safety_checks")) }

// asInput lists a reply's items. Without a store, reasoning counts only in its encrypted form, and an id that is optional leads nowhere.
func asInput(reply []byte, stored bool) (items []string) {
	for _, item := range gjson.GetBytes(reply, "output").Array() {
		raw := wire.WithoutExtras(item.Raw)
		switch kind := item.Get("type").Str; {
		case !stored && kind == "reasoning" && !wire.IsSet(item.Get("encrypted_content")):
		case !stored && (kind == "function_call" || kind == "custom_tool_call"):
			items = append(items, wire.Delete(raw, "id"))
		default:
			items = append(items, raw)
		}
	}
	return items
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
	}
	return wire.CopyFields(wire.JSON(result), call, "caller", "execution")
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
