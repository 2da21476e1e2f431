package apis

import (
	"net/http"
	"net/url"
	"os"
	"strings"

	"llmproxy/internal/anthropic"
	"llmproxy/internal/gemini"
	"llmproxy/internal/ollama"
	"llmproxy/internal/openai/responses"
	"llmproxy/internal/wire"
)

// This file has what an API's own clients know, for the commands that call an upstream with no client behind them.

// KeyVariable names the variable from which an API's clients read their key for this upstream.
func KeyVariable(api wire.API, upstream *url.URL) string {
	switch api.(type) {
	case anthropic.Messages:
		return "ANTHROPIC_API_KEY"
	case gemini.API:
		if os.Getenv("GOOGLE_API_KEY") != "" { // Google's SDKs prefer it.
			return "GOOGLE_API_KEY"
		}
		return "GEMINI_API_KEY"
	case ollama.API:
		return "OLLAMA_API_KEY"
	}
	if isAzure(upstream) {
		return "AZURE_OPENAI_API_KEY"
	}
	return "OPENAI_API_KEY"
}

// ClientHeader returns the headers of a request to an upstream. The key is "" for a server that needs none.
func ClientHeader(api wire.API, upstream *url.URL, key string) http.Header {
	header := http.Header{"Content-Type": {"application/json"}}
	keyHeader := ""
	switch api.(type) {
	case anthropic.Messages:
		header.Set("Anthropic-Version", "2023-06-01")
		keyHeader = "X-Api-Key"
	case gemini.API:
		keyHeader = "X-Goog-Api-Key"
	default:
		if isAzure(upstream) {
			keyHeader = "Api-Key"
		}
	}
	isGoogleAccessToken := strings.HasPrefix(key, "ya29.") // Vertex AI takes one in place of a key.
	switch {
	case key == "":
	case keyHeader == "" || isGoogleAccessToken:
		header.Set("Authorization", "Bearer "+key)
	default:
		header.Set(keyHeader, key)
	}
	return header
}

// GeneratePath is what a client adds to an upstream's URL to get an answer. Only Gemini's has the model in it.
func GeneratePath(api wire.API, upstream *url.URL, model string) string {
	unlessPresent := func(version string) string {
		if strings.Contains(upstream.Path, "/v1") {
			return ""
		}
		return version
	}
	switch api.(type) {
	case anthropic.Messages:
		return unlessPresent("/v1") + "/messages"
	case gemini.API:
		return unlessPresent("/v1beta") + "/models/" + url.PathEscape(strings.TrimPrefix(model, "models/")) + ":generateContent"
	case ollama.API:
		return "/api/chat"
	case responses.API:
		return "/responses"
	}
	return "/chat/completions"
}

func isAzure(upstream *url.URL) bool { return strings.HasSuffix(upstream.Hostname(), ".azure.com") }
