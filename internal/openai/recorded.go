package openai

import (
	"github.com/tidwall/gjson"

	"llmproxy/internal/wire"
)

// Recognizes implements wire.API.
func (Chat) Recognizes(request gjson.Result) bool {
	return request.Get(`messages.#(role=="tool")`).Exists() || len(request.Get("messages.#.tool_calls.0").Array()) > 0
}

// Steps implements wire.API.
func (Chat) Steps(conversation []byte) []wire.Step {
	return wire.SplitSteps(conversation, "messages", wire.ByAssistant, func(messages []gjson.Result) string {
		return wire.EditList(`{"choices":`+wire.List(messages)+`}`, "choices", func(m gjson.Result) string { return `{"message":` + m.Raw + `}` })
	})
}

// Recognizes implements wire.API.
func (Responses) Recognizes(request gjson.Result) bool {
	return request.Get("input").Exists() && !request.Get("messages").Exists()
}

// Steps implements wire.API.
func (Responses) Steps(conversation []byte) []wire.Step {
	byModel := func(item gjson.Result) bool {
		kind := item.Get("type").Str
		_, isCall := itemCall(item)
		return isCall || kind == "reasoning" || wire.ByAssistant(item)
	}
	return wire.SplitSteps(conversation, "input", byModel, func(items []gjson.Result) string { return `{"output":` + wire.List(items) + `}` })
}
