package input

import (
	"github.com/tidwall/gjson"

	"llmproxy/internal/wire"
)

// NoticeID starts the id of a message of ours, which the upstream does not know.
const NoticeID = "msg_llmproxy_"

// HasSafetyCheck reports whether the upstream has warned of a computer's action. It takes a result for that
// only with the warning acknowledged, which is for the application's user to do, and never for us.
func HasSafetyCheck(call gjson.Result) bool { return wire.IsSet(call.Get("pending_safety_checks")) }

// AsList writes an input that is one string as a list.
func AsList(request []byte) string {
	body := string(wire.TrimMark(request))
	if input := gjson.Get(body, "input"); input.Type == gjson.String {
		return wire.Set(body, "input", []any{wire.Object{"role": "user", "content": input.Str}})
	}
	return body
}

// blankScreen is a PNG of one white pixel. The result of a computer's action can only be a picture.
const blankScreen = "data:image/png;base64," +
	"iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAAAAAA6fptVAAAACklEQVR4nGP4DwABAQEAsTj2FAAAAABJRU5ErkJggg=="

// Result answers a call of any kind. Where the result can hold text, that says why the call was not run.
func Result(call gjson.Result, text string) string {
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
