// Package openai reads OpenAI's Chat Completions and Responses APIs, as OpenAI,
// Azure and the compatible servers speak them.
package openai

import (
	"path"
	"strings"

	"llmproxy/internal/wire"
)

// Endpoint returns the API that reads POSTs to an upstream path, which must be
// decoded, cleaned and in lower case. Only its end counts, so any base path works.
func Endpoint(upstreamPath string) (wire.Endpoint, bool) {
	switch p := upstreamPath; {
	case strings.HasSuffix(p, "/chat/completions"):
		return wire.Endpoint{API: Chat{}, Generates: true}, true
	case strings.HasSuffix(p, "/responses"):
		return wire.Endpoint{API: Responses{}, Generates: true}, true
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

// Harmless reports whether POSTs to an upstream path need no check, because no
// model takes orders from them.
func Harmless(upstreamPath string) bool {
	for _, suffix := range [...]string{
		"/embeddings", "/moderations", "/cancel",
		"/audio/speech", "/audio/transcriptions", "/audio/translations",
		"/images/generations", "/images/edits", "/images/variations",
	} {
		if strings.HasSuffix(upstreamPath, suffix) {
			return true
		}
	}
	return false
}
