package chat

import (
	"encoding/json"

	"llmproxy/internal/openai"
	"llmproxy/internal/wire"
)

// Question implements wire.API.
func (API) Question(q wire.Question, client wire.ClientRequest) wire.SideCall {
	body := wire.Object{"messages": append([]wire.Object{{"role": "system", "content": q.System}}, q.Messages()...)}
	if client.Settings.Get("store").Raw == "false" { // Some servers know no such field.
		body["store"] = false
	}
	schema := wire.Object{"name": q.SchemaName, "strict": true, "schema": json.RawMessage(q.Schema)}
	call := openai.SideCall(body, q, client)
	call.Options = []wire.Option{
		q.Temperature("temperature"),
		leastThinking(client),
		wire.OutputCap("max_completion_tokens", "max_tokens"),
		wire.Format(wire.Object{"response_format": wire.Object{"type": "json_schema", "json_schema": schema}}),
		wire.Streaming(client.Streams(), wire.Object{"stream": true, "stream_options.include_usage": true}),
	}
	return call
}

// leastThinking uses the switch of a compatible server where the client's request shows that the server has it.
func leastThinking(client wire.ClientRequest) wire.Option {
	option := openai.LeastEffort("reasoning_effort")
	for _, own := range [...]struct {
		path string
		off  any
	}{
		{"chat_template_kwargs.enable_thinking", false}, // vLLM, SGLang and llama.cpp
		{"enable_thinking", false},                      // Alibaba
		{"thinking.type", "disabled"},                   // DeepSeek and Z.ai
	} {
		if client.Settings.Get(own.path).Exists() {
			return wire.LeastThinking(wire.Object{own.path: own.off}, option.Choices[0])
		}
	}
	return option
}
