package main

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/anthropic"
	"llmproxy/internal/guard"
	"llmproxy/internal/openai"
	"llmproxy/internal/wire"
)

// scanRequest keeps standard output for the body alone, so that it can be piped on.
func (sc *scanner) scanRequest(name string, r io.Reader) error {
	body, err := readWhole(r, sc.guard.Policy.Limits.MaxBody)
	if err != nil {
		return err
	}
	api, err := apiOf(sc.api, body)
	if err != nil {
		return err
	}
	record := guard.NewRecord(http.MethodPost, name)
	cleaned, err := sc.guard.Begin(sc.route, record).Clean(sc.ctx, wire.Endpoint{API: api, Generates: true}, body)
	sc.reportRequest(name, record)
	if refusal, refused := errors.AsType[wire.Error](err); refused {
		if refusal.Code == guard.CodeInvalidRequest || refusal.Code == guard.CodeCheckFailed {
			return errors.New(record.Reason)
		}
		sc.found = true
		fmt.Fprintf(sc.diagnostics, "%s: blocked, %s: %s\n", name, refusal.Code, record.Reason)
		return nil
	} else if err != nil {
		return err
	}
	_, err = sc.out.Write(cleaned.Join())
	return err
}

func (sc *scanner) reportRequest(name string, record *guard.Record) {
	sc.found = sc.found || record.Injections > 0
	for _, f := range record.Findings {
		fmt.Fprintf(sc.diagnostics, "%s: %s: %s\n", name, f.Place, describe(f.Level, f.Rule, f.Excerpt))
	}
	for _, gap := range record.Gaps {
		fmt.Fprintf(sc.diagnostics, "%s: %s: unchecked (%s)\n", name, gap.Place, gap.Kind)
	}
	fmt.Fprintf(sc.diagnostics, "%s: api=%s, passages=%d, injection=%d, suspect=%d\n", name, record.API, record.Passages, record.Injections, record.Suspects)
}

func apiOf(name string, body []byte) (wire.API, error) {
	if name == "" {
		return apiByFields(body), nil
	}
	for _, api := range []wire.API{openai.Chat{}, openai.Responses{}, anthropic.Messages{}} {
		if strings.EqualFold(name, api.Name()) {
			return api, nil
		}
	}
	return nil, fmt.Errorf("--api: %q is not allowed; allowed: chat, responses, messages", name)
}

// apiByFields stands in for the path, which a request file lacks. A body with no
// sign of Messages reads the same as Chat.
func apiByFields(body []byte) wire.API {
	if !gjson.GetBytes(body, "messages").Exists() && gjson.GetBytes(body, "input").Exists() {
		return openai.Responses{}
	}
	if gjson.GetBytes(body, "system").Exists() || gjson.GetBytes(body, "tools.0.input_schema").Exists() {
		return anthropic.Messages{}
	}
	for _, blockTypes := range gjson.GetBytes(body, "messages.#.content.#.type").Array() {
		for _, blockType := range blockTypes.Array() {
			switch blockType.Str {
			case "tool_use", "tool_result", "thinking", "search_result", "document", "image":
				return anthropic.Messages{}
			}
		}
	}
	return openai.Chat{}
}
