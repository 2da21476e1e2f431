package anthropic

import (
	"net/url"
	"strings"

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

func (v vertex) ReadRequest(body []byte, markers []region.Marker) (*conversation.Conversation, error) {
	request, err := v.Messages.ReadRequest(body, markers)
	if err == nil {
		request.Model = v.model
	}
	return request, err
}

func (v vertex) Question(q wire.Question, client *url.URL) ([]byte, *url.URL) {
	body, _ := v.Messages.Question(q, client)
	return []byte(wire.Set(wire.Delete(string(body), "model"), "anthropic_version", "vertex-2023-10-16")), wire.WithMethod(client, q.Model, "rawPredict")
}
