package anthropic

import (
	"encoding/json"
	"net/http"
	"regexp"
	"strings"

	"llmproxy/internal/wire"
)

// keptBeta matches the betas that bear on credentials, billing or privacy. The others switch on
// features of the client's own request, such as a long context, which another model may refuse.
var keptBeta = regexp.MustCompile(`(?i)oauth|claude-code|user-profile|billing|data-controls|residency|retention|efs`)

// Question implements wire.API. This is all that it keeps of the client's request.
func (Messages) Question(q wire.Question, client wire.ClientRequest) wire.SideCall {
	body := wire.JSON(wire.Object{"model": q.Model, "max_tokens": wire.QuestionTokens, "system": q.System, "messages": q.Messages()})
	body = client.Keep(body, "billing_policy", "service_tier", "metadata")
	binding := []string{"inference_geo", "provider"}
	return wire.SideCall{
		URL:     client.URL,
		Header:  withKeptBetas(client.HeaderWithout()),
		Body:    client.Keep(body, binding...),
		Binding: binding,
		Options: []wire.Option{
			q.Temperature("temperature"),
			wire.LeastThinking(wire.Object{"thinking.type": "disabled"}, wire.Object{"output_config.effort": "low"}),
			wire.Format(wire.Object{"output_config.format": wire.Object{"type": "json_schema", "schema": json.RawMessage(q.Schema)}}),
			wire.Streaming(client.Streams()),
		},
	}
}

func withKeptBetas(header http.Header) http.Header {
	const name = "Anthropic-Beta"
	var kept []string
	for beta := range strings.SplitSeq(strings.Join(header.Values(name), ","), ",") {
		if keptBeta.MatchString(beta) {
			kept = append(kept, strings.TrimSpace(beta))
		}
	}
	header.Del(name)
	if len(kept) > 0 {
		header.Set(name, strings.Join(kept, ","))
	}
	return header
}
