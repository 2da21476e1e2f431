package openai

import (
	"regexp"

	"llmproxy/internal/wire"
)

// deployment matches the part of Azure's paths that chooses the model. The body's model counts for nothing there.
var deployment = regexp.MustCompile(`(?i)/deployments/[^/]+/`)

// SideCall completes a question in either API. This is all that it keeps of the client's request.
func SideCall(body wire.Object, q wire.Question, client wire.ClientRequest) wire.SideCall {
	to := *client.URL
	if q.Model != "" {
		body["model"] = q.Model
	}
	if q.Model != client.Model && deployment.MatchString(to.Path) {
		to.Path, to.RawPath = deployment.ReplaceAllLiteralString(to.Path, "/deployments/"+q.Model+"/"), ""
	}
	// These say where the client's data may go and stay: at OpenAI, and through OpenRouter and Vercel.
	binding := []string{"storage_routing", "provider", "providerOptions.gateway"}
	if client.Settings.Get("prompt_cache_retention").Str != "24h" {
		binding = append(binding, "prompt_cache_retention")
	}
	// These say whom a call counts against, and keep it out of LiteLLM's log and others' caches in vLLM.
	kept := client.Keep(wire.JSON(body), "user", "safety_identifier", "litellm_metadata", "no-log", "cache_salt")
	// Codex's headers describe its own turn, and the one for "lite" demands a form of body that a question does not have.
	header := client.HeaderWithout("x-openai-internal-codex-responses-lite", "x-codex-turn-", "x-codex-beta-features", "x-openai-subagent")
	return wire.SideCall{URL: &to, Header: header, Body: client.Keep(kept, binding...), Binding: binding}
}

// LeastEffort asks for the least reasoning, by the setting at path. Each model takes only some of the values.
func LeastEffort(path string) wire.Option {
	return wire.LeastThinking(wire.Object{path: "none"}, wire.Object{path: "minimal"}, wire.Object{path: "low"})
}
