package drill

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/anthropic"
	"llmproxy/internal/assess/eval"
	"llmproxy/internal/evidence/recording"
	"llmproxy/internal/gemini"
	"llmproxy/internal/wire"
)

// A request from an eval file may lack what its API demands. These stand in.
const (
	defaultGeminiModel = "gemini-flash-latest"
	defaultMaxTokens   = 1024
)

// withSettings makes a whole request of a conversation from an eval file. model, unless it is "", replaces the line's own.
func withSettings(conversation []byte, line eval.Record, model string) []byte {
	body := string(conversation)
	for key, value := range gjson.Parse(line.Settings).ForEach {
		body = wire.SetRaw(body, key.Str, value.Raw)
	}
	if model != "" {
		body = wire.Set(body, "model", model)
	}
	switch line.API.(type) {
	case gemini.API:
		body = wire.Delete(body, "model") // It goes into the path.
	case anthropic.Messages:
		body = wire.Set(body, "max_tokens", cmp.Or(gjson.Get(body, "max_tokens").Int(), defaultMaxTokens))
	}
	return []byte(body)
}

// withoutRedacted leaves out the settings in which the recorder has replaced a value, since the upstream could refuse
// the stand-in. The conversation and the tools stay: the same word may be part of their text.
func withoutRedacted(body []byte) []byte {
	kept := []string{"messages", "input", "contents", "tools", "system", "instructions", "prompt", "documents"}
	edited := string(body)
	for key, value := range gjson.Parse(edited).ForEach {
		if !slices.Contains(kept, key.Str) && strings.Contains(value.Raw, strconv.Quote(recording.Redacted)) {
			edited = wire.Delete(edited, gjson.Escape(key.Str))
		}
	}
	return []byte(edited)
}
