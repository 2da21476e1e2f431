package anthropic

import (
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/wire"
)

// Recognizes implements wire.API.
func (Messages) Recognizes(request gjson.Result) bool {
	for _, kind := range request.Get("messages.#.content.#.type|@flatten").Array() {
		switch kind.Str {
		case "thinking", "search_result", "document", "image":
			return true
		}
		if strings.HasSuffix(kind.Str, "tool_use") || strings.HasSuffix(kind.Str, "tool_result") {
			return true
		}
	}
	return request.Get("system").Exists() || request.Get("tools.0.input_schema").Exists()
}

// Steps implements wire.API.
func (Messages) Steps(conversation []byte) []wire.Step {
	return wire.SplitSteps(conversation, "messages", wire.ByAssistant, func(messages []gjson.Result) string {
		var blocks []gjson.Result
		for _, message := range messages {
			content := message.Get("content")
			if content.Type == gjson.String {
				content = gjson.Parse(`{"type":"text","text":` + content.Raw + `}`)
			}
			blocks = append(blocks, content.Array()...)
		}
		return `{"content":` + wire.List(blocks) + `}`
	})
}
