package anthropic

import (
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/region"
	"llmproxy/internal/wire"
)

// vertex is Messages on Google's Vertex AI, where the path names the model and the body the API's version.
type vertex struct {
	Messages
	model string
}

func vertexEndpoint(path string) (wire.Endpoint, bool) {
	switch model, method := wire.ModelMethod(path); {
	case method != "rawpredict" && method != "streamrawpredict", !strings.Contains(path, "/publishers/anthropic/models/"):
		return wire.Endpoint{}, false
	case model == "count-tokens":
		return wire.Endpoint{API: tokenCount{}}, true
	default:
		return wire.Endpoint{API: vertex{model: model}, Generates: true}, true
	}
}

func (v vertex) ReadRequest(body []byte, authors *region.Finder) (*conversation.Conversation, error) {
	request, err := v.Messages.ReadRequest(body, authors)
	if err == nil {
		request.Model = v.model
	}
	return request, err
}

func (v vertex) Question(q wire.Question, client wire.ClientRequest) wire.SideCall {
	client.Settings = gjson.Parse(wire.Delete(client.Settings.Raw, "stream")) // Here the URL chooses, and rawPredict is always there.
	call := v.Messages.Question(q, client)
	call.Body = wire.Set(wire.Delete(call.Body, "model"), "anthropic_version", "vertex-2023-10-16")
	call.URL = wire.WithMethod(client.URL, q.Model, "rawPredict")
	return call
}
