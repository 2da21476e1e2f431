package chat

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/openai"
	"llmproxy/internal/wire"
)

// ReadAnswer implements wire.API.
func (API) ReadAnswer(body []byte) (conversation.Answer, error) {
	reply, err := wire.ParseReply(body)
	choices := reply.Get("choices")
	if !choices.IsArray() {
		return conversation.Answer{}, cmp.Or(err, wire.ErrNoAnswer)
	}
	answer := conversation.Answer{Tokens: openai.Tokens(reply.Get("usage"))}
	for _, choice := range choices.Array() {
		if choiceFailed(choice) {
			err = wire.ErrUpstream
		}
		message := choice.Get("message")
		if !message.IsObject() && !stoppedEarly(choice) {
			return conversation.Answer{}, wire.ErrNoAnswer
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
		(wire.IsSet(message.Get("thinking_blocks")) || openai.HasSignature(message.Get("reasoning_details").Raw))
}

func chatChoice(whole, message gjson.Result, failed bool) conversation.Choice {
	choice := conversation.Choice{Stopped: stoppedEarly(whole) && !failed}
	choice.Text, choice.Refused = chatText(message)
	choice.Refused = choice.Refused || whole.Get("finish_reason").Str == "content_filter" && choice.Text == ""
	for _, call := range message.Get("tool_calls").Array() {
		choice.Calls = append(choice.Calls, chatCall(call))
	}
	if call := message.Get("function_call"); wire.IsSet(call) {
		choice.Calls = append(choice.Calls, openai.FunctionCall(call))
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
			content, partRefused := openai.ContentText(value)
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

// chatCall reads a call, or a fragment of one.
func chatCall(call gjson.Result) conversation.Call {
	if custom := call.Get("custom"); wire.IsSet(custom) {
		return conversation.Call{Name: custom.Get("name").Str, Arguments: conversation.Arguments(custom.Get("input"))}
	}
	if function := call.Get("function"); function.IsObject() {
		call = function
	}
	return openai.FunctionCall(call)
}
