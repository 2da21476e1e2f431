package responses

import (
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/openai"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// ReadAnswer implements wire.API.
func (API) ReadAnswer(body []byte) (conversation.Answer, error) {
	reply, err := wire.ParseReply(body)
	output, status := reply.Get("output"), reply.Get("status").Str
	if status == "failed" || status == "cancelled" {
		err = wire.ErrUpstream
	}
	switch waiting := status == "queued" || status == "in_progress"; {
	case err != nil && len(output.Array()) == 0:
		return conversation.Answer{}, err
	case waiting && len(output.Array()) == 0, !output.IsArray() && status != "incomplete":
		return conversation.Answer{}, wire.ErrNoAnswer
	}
	var choice conversation.Choice
	var text strings.Builder
	for _, item := range output.Array() {
		if call, ok := openai.ItemCall(item); ok {
			if err != nil || status == "incomplete" {
				call = call.Stopped()
			}
			choice.Calls = append(choice.Calls, call)
		}
		content, refused := itemText(item)
		text.WriteString(content)
		choice.Refused = choice.Refused || refused
	}
	choice.Text = text.String()
	tokens := openai.Tokens(reply.Get("usage"))
	return conversation.Answer{Choices: []conversation.Choice{choice}, Tokens: tokens, Model: reply.Get("model").Str}, err
}

func itemText(item gjson.Result) (text string, refused bool) {
	if kind := item.Get("type").Str; kind != "message" && kind != "" {
		return "", false
	}
	return openai.ContentText(item.Get("content"))
}

// WriteError implements wire.API. A stream gets two events.
// The SDKs raise only on an
// event with a nested error. Codex passes over that one, and retries unless a
// response.failed has one of the few codes that it knows to be final.
func (API) WriteError(e wire.Error) wire.WrittenError {
	code := "server_error"
	if e.Final() {
		code = "invalid_prompt"
	} else if e.Status == http.StatusTooManyRequests {
		code = "rate_limit_exceeded"
	}
	raised := map[string]any{
		"type": "error", "sequence_number": 0,
		"code": e.Code, "message": e.Message, "param": nil, "error": openai.ErrorObject(e),
	}
	failed := map[string]any{"type": "response.failed", "sequence_number": 1, "response": map[string]any{
		"id": "resp_llmproxy", "object": "response", "status": "failed", "output": []any{},
		"error": map[string]any{"code": code, "message": e.Error()},
	}}
	events := append(frame.Write("error", []byte(wire.JSON(raised))), frame.Write("response.failed", []byte(wire.JSON(failed)))...)
	return wire.WrittenError{Body: openai.ErrorBody(e), Events: events}
}
