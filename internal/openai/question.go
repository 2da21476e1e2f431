package openai

import "llmproxy/internal/wire"

// QuestionBody completes a question in either API. It goes where the client's data may go (OpenRouter's
// provider), is logged no more than that is (LiteLLM's no-log), and counts against the same user.
func QuestionBody(body wire.Object, q wire.Question) []byte {
	if q.Model != "" {
		body["model"] = q.Model
	}
	return []byte(wire.CopyFields(wire.JSON(body), q.Settings, "provider", "no-log", "user", "safety_identifier"))
}
