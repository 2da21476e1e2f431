package gemini

import (
	"encoding/json"

	"llmproxy/internal/wire"
)

// Question implements wire.API. This is all that it keeps of the client's request. Vertex has the region in its URL.
func (api API) Question(q wire.Question, client wire.ClientRequest) wire.SideCall {
	const config, thinking = "generationConfig.", "generationConfig.thinkingConfig."
	var contents []wire.Object
	for i, turn := range q.Turns {
		contents = append(contents, textContent([...]string{"user", "model"}[i%2], turn))
	}
	body := wire.JSON(wire.Object{systemInstruction.camel: textContent("user", q.System), "contents": contents})
	body = client.Keep(body, safetySettings.camel, safetySettings.snake, "labels")
	binding := []string{"store", "cacheControl", "cache_control"}
	streamURL := wire.WithMethod(client.URL, q.Model, "streamGenerateContent")
	streamURL.RawQuery = client.URL.RawQuery
	return wire.SideCall{
		URL:       wire.WithMethod(client.URL, q.Model, "generateContent"),
		StreamURL: streamURL,
		Header:    client.HeaderWithout(),
		Body:      client.Keep(body, binding...),
		Binding:   binding,
		Options: []wire.Option{
			q.Temperature(config + "temperature"),
			// Models take either a level or a budget, and the largest ones cannot stop thinking.
			wire.LeastThinking(
				wire.Object{thinking + "thinkingLevel": "MINIMAL"},
				wire.Object{thinking + "thinkingLevel": "LOW"},
				wire.Object{thinking + "thinkingBudget": 0},
				wire.Object{thinking + "thinkingBudget": 128},
			),
			wire.OutputCap(config + "maxOutputTokens"),
			wire.Format(wire.Object{
				config + responseMimeType.camel: "application/json",
				config + "responseJsonSchema":   json.RawMessage(q.Schema),
			}),
			wire.Streaming(api.streams),
		},
	}
}
