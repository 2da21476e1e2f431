package responses

import (
	"encoding/json"

	"llmproxy/internal/openai"
	"llmproxy/internal/wire"
)

// Question implements wire.API.
func (API) Question(q wire.Question, client wire.ClientRequest) wire.SideCall {
	format := wire.Object{"type": "json_schema", "name": q.SchemaName, "strict": true, "schema": json.RawMessage(q.Schema)}
	call := openai.SideCall(wire.Object{"instructions": q.System, "input": q.Messages(), "store": false}, q, client)
	call.Options = []wire.Option{
		q.Temperature("temperature"),
		openai.LeastEffort("reasoning.effort"),
		wire.OutputCap("max_output_tokens"),
		wire.Format(wire.Object{"text.format": format}),
		wire.Streaming(client.Streams()),
	}
	return call
}
