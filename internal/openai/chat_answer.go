package openai

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/wire"
)

// ReadAnswer implements wire.API.
func (Chat) ReadAnswer(body []byte) (wire.Answer, error) {
	reply, err := wire.ParseReply(body)
	choices := reply.Get("choices")
	if !choices.IsArray() {
		return wire.Answer{}, cmp.Or(err, wire.ErrNoAnswer)
	}
	answer := wire.Answer{Tokens: tokens(reply.Get("usage"))}
	for _, choice := range choices.Array() {
		if choiceFailed(choice) {
			err = wire.ErrUpstream
		}
		message := choice.Get("message")
		if !message.IsObject() && !stoppedEarly(choice) {
			return wire.Answer{}, wire.ErrNoAnswer
		}
		answer.Choices = append(answer.Choices, chatChoice(choice, message, err != nil))
		answer.Signed = answer.Signed || isSigned(message)
	}
	return answer, err
}

// messageKey says where a choice has its content: a chunk has a delta, unless a gateway sends it whole.
func messageKey(choice gjson.Result) string {
	if choice.Get("delta").IsObject() {
		return "delta"
	}
	return "message"
}

func stoppedEarly(choice gjson.Result) bool {
	reason := choice.Get("finish_reason").Str
	return reason == "length" || reason == "content_filter" || choiceFailed(choice)
}

// isSigned finds Claude's signatures, as LiteLLM and OpenRouter pass them on.
func isSigned(message gjson.Result) bool {
	return (strings.Contains(message.Raw, `"thinking_blocks"`) || strings.Contains(message.Raw, `"signature"`)) &&
		(wire.IsSet(message.Get("thinking_blocks")) || hasSignature(message.Get("reasoning_details").Raw))
}

func chatChoice(whole, message gjson.Result, failed bool) wire.Choice {
	var choice wire.Choice
	choice.Text, choice.Refused = chatText(message)
	choice.Refused = choice.Refused || whole.Get("finish_reason").Str == "content_filter" && choice.Text == ""
	for _, call := range message.Get("tool_calls").Array() {
		choice.Calls = append(choice.Calls, chatCall(call))
	}
	if call := message.Get("function_call"); wire.IsSet(call) {
		choice.Calls = append(choice.Calls, functionCall(call))
	}
	if last := len(choice.Calls) - 1; last >= 0 && (failed || stoppedEarly(whole)) {
		choice.Calls[last] = choice.Calls[last].Stopped()
	}
	return choice
}

// choiceFailed finds the errors that OpenRouter puts into a choice.
func choiceFailed(choice gjson.Result) bool {
	return strings.Contains(choice.Raw, `"error"`) &&
		(choice.Get("finish_reason").Str == "error" || wire.IsSet(choice.Get("error")))
}

// chatText reads a message or a delta.
func chatText(message gjson.Result) (text string, refused bool) {
	message.ForEach(func(key, value gjson.Result) bool {
		switch key.Str {
		case "content":
			content, partRefused := contentText(value)
			text, refused = text+content, refused || partRefused
		case "audio":
			text += value.Get("transcript").Str
		case "refusal":
			refused = refused || wire.IsSet(value)
		}
		return true
	})
	return text, refused
}

// contentText reads a string or a list of parts, in either API.
func contentText(content gjson.Result) (text string, refused bool) {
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

// chatCall reads a call, or a fragment of one.
func chatCall(call gjson.Result) wire.Call {
	if custom := call.Get("custom"); wire.IsSet(custom) {
		return wire.Call{Name: custom.Get("name").Str, Arguments: wire.Arguments(custom.Get("input"))}
	}
	if function := call.Get("function"); function.IsObject() {
		call = function
	}
	return functionCall(call)
}

func functionCall(f gjson.Result) wire.Call {
	return wire.Call{Name: calledTool(f), Arguments: wire.Arguments(f.Get("arguments"))}
}

// calledTool is toolOf for a call in an answer.
func calledTool(call gjson.Result) string {
	return wire.QualifiedName(cmp.Or(call.Get("namespace").Str, call.Get("server_label").Str), call.Get("name").Str)
}

// tokens reads the usage of either API.
func tokens(usage gjson.Result) int {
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
