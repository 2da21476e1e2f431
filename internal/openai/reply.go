package openai

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/editable"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/ingest"
)

// ContentText reads a string or a list of parts, in either API.
func ContentText(content gjson.Result) (text string, refused bool) {
	if !content.IsArray() {
		return content.Str, false
	}
	var all strings.Builder
	for _, part := range content.Array() {
		switch part.Get("type").Str {
		case "text", "output_text":
			all.WriteString(part.Get("text").Str)
		case "refusal":
			refused = true
		}
	}
	return all.String(), refused
}

// DemandsCall reports whether a tool_choice of either API leaves the model no answer but a call.
func DemandsCall(choice gjson.Result) bool {
	if choice.Get("type").Str == "allowed_tools" {
		return choice.Get("mode").Str == "required" || choice.Get("allowed_tools.mode").Str == "required"
	}
	return choice.Str == "required" || choice.Str == "any" || choice.IsObject()
}

// FunctionCall reads an object with a name and arguments.
func FunctionCall(f gjson.Result) conversation.Call {
	return conversation.Call{Name: CalledTool(f), Arguments: conversation.Arguments(f.Get("arguments"))}
}

// CalledTool is toolOf for a call in an answer.
func CalledTool(call gjson.Result) string {
	return ingest.QualifiedName(cmp.Or(call.Get("namespace").Str, call.Get("server_label").Str), call.Get("name").Str)
}

// Tokens reads the usage of either API.
func Tokens(usage gjson.Result) int {
	if !usage.IsObject() {
		return 0
	}
	var sum int64
	for _, key := range [...]string{"prompt_tokens", "completion_tokens", "input_tokens", "output_tokens"} {
		sum += usage.Get(key).Int()
	}
	if total := usage.Get("total_tokens").Int(); total > 0 {
		sum = total
	}
	return int(sum)
}

// KeepAlive has no blank line after it: openai-go 1.x takes that for an empty event, and fails.
const KeepAlive = ": keep-alive\n"

// ErrorObject is the value of "error" in a reply or an event.
func ErrorObject(e wire.Error) wire.Object {
	kind := "invalid_request_error"
	if e.Status >= http.StatusInternalServerError {
		kind = "server_error"
	} else if e.Status == http.StatusTooManyRequests {
		kind = "rate_limit_error"
	}
	return wire.Object{"message": e.Message, "type": kind, "param": nil, "code": e.Code}
}

// Texts lists the texts in content, a string or a list of parts, which is itself at path. first names the first of them.
func Texts(content gjson.Result, path string, first editable.TextID) (texts []editable.TextAt) {
	if !content.IsArray() {
		return []editable.TextAt{{Path: path, ID: first}}
	}
	for i := range content.Array() {
		texts = append(texts, editable.TextAt{Path: strings.TrimPrefix(path+"."+strconv.Itoa(i)+".text", "."), ID: first})
		first.Part++
	}
	return texts
}

// Usage is where either API says what a reply has cost.
func Usage() wire.Usage {
	return wire.Usage{
		Output:  []string{"usage.completion_tokens", "usage.output_tokens"},
		Total:   "usage.total_tokens",
		Details: []string{"usage.completion_tokens_details", "usage.output_tokens_details", "usage.cost"},
	}
}

// ErrorBody is the body of an error response in either API.
func ErrorBody(e wire.Error) []byte { return []byte(wire.JSON(wire.Object{"error": ErrorObject(e)})) }

// ItemCall reads an output item of Responses that asks the client to run, or to approve, a
// call. A built-in tool is named by its type.
func ItemCall(item gjson.Result) (call conversation.Call, ok bool) {
	kind := item.Get("type").Str
	switch kind {
	case "function_call", "mcp_approval_request":
		return FunctionCall(item), true
	case "custom_tool_call":
		return conversation.Call{Name: CalledTool(item), Arguments: conversation.Arguments(item.Get("input"))}, true
	case "clock_call", "multi_agent_call": // the upstream answers these
		return call, false
	case "local_shell_call", "shell_call", "apply_patch_call", "computer_call":
	default:
		// Only a call that the client answers has a call_id.
		if !strings.HasSuffix(kind, "_call") || !wire.IsSet(item.Get("call_id")) || item.Get("execution").Str == "server" {
			return call, false
		}
	}
	call = conversation.Call{Name: strings.TrimSuffix(kind, "_call"), Arguments: wire.WithoutExtras(item.Raw)}
	for _, key := range [...]string{"actions", "action", "operation", "arguments"} {
		if v := item.Get(key); wire.IsSet(v) {
			call.Arguments = conversation.Arguments(v)
			break
		}
	}
	return call, true
}
