// Package responses reads and writes OpenAI's Responses API.
package responses

import (
	"path"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/region"
	"llmproxy/internal/openai"
	"llmproxy/internal/openai/responses/input"
	"llmproxy/internal/openai/responses/store"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
	"llmproxy/internal/wire/ingest"
)

// API is the Responses API.
type API struct{}

// Traits implements wire.API.
func (API) Traits() wire.Traits {
	// It has no ID: a fresh response keeps its own, under which the upstream has stored the whole turn.
	return wire.Traits{
		Name:      "responses",
		Framing:   frame.SSE{},
		KeepAlive: openai.KeepAlive,
		Usage:     openai.Usage(),
		Steps:     steps,
		WithTexts: withTexts,
		Store:     store.Store{},
	}
}

// Endpoint implements wire.API. Only the end of a path counts, so any base path works.
func (r API) Endpoint(p, _ string) (wire.Endpoint, bool) {
	switch {
	case strings.HasSuffix(p, "/responses"):
		return wire.Endpoint{API: r, Generates: true, FallsBackToHTTP: true}, true // as Codex does
	case strings.HasSuffix(p, "/responses/compact"):
		return wire.Endpoint{API: carrier{field: "input", stateful: "compact"}}, true
	case strings.HasSuffix(p, "/responses/input_tokens"):
		return wire.Endpoint{API: carrier{field: "input"}}, true
	case strings.HasSuffix(p, "/conversations"),
		strings.HasSuffix(p, "/items") && strings.HasSuffix(path.Dir(path.Dir(p)), "/conversations"):
		return wire.Endpoint{API: carrier{field: "items", stateful: "conversation"}}, true
	}
	return wire.Endpoint{}, false
}

// ReadRequest implements wire.API.
func (API) ReadRequest(body []byte, authors *region.Finder) (*conversation.Conversation, error) {
	return ingest.Read(body, authors, input.ReadRequest)
}

// Repeat implements wire.API. Responses are stored unless the request says otherwise.
func (API) Repeat(body []byte, servable bool) ([]byte, error) {
	if servable {
		return body, nil
	}
	return wire.SetField(body, "store", false)
}

// carrier reads a request that holds Responses items but asks for no answer.
type carrier struct {
	API
	// field holds the items.
	field string
	// stateful is "" where no model will read them.
	stateful string
}

func (c carrier) ReadRequest(body []byte, authors *region.Finder) (*conversation.Conversation, error) {
	return ingest.Read(body, authors, func(r *ingest.Reader, top jsondoc.Value) {
		input.Read(r, top, c.field)
		r.Stateful = c.stateful
	})
}

// Recognizes implements wire.API.
func (API) Recognizes(request gjson.Result) bool {
	return request.Get("input").Exists() && !request.Get("messages").Exists()
}

// steps implements wire.Traits.Steps.
func steps(transcript []byte) []wire.Step {
	byModel := func(item gjson.Result) bool {
		kind := item.Get("type").Str
		_, isCall := openai.ItemCall(item)
		return isCall || kind == "reasoning" || wire.ByAssistant(item)
	}
	return wire.SplitSteps(transcript, "input", byModel, func(items []gjson.Result) string { return `{"output":` + wire.List(items) + `}` })
}

func withTexts(request []byte, assistant, user string) []byte {
	return []byte(wire.Append(input.AsList(request), "input", wire.Message("assistant", assistant), wire.Message("user", user)))
}
