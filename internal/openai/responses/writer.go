package responses

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation/editable"
	"llmproxy/internal/openai"
	"llmproxy/internal/openai/responses/input"
	"llmproxy/internal/wire"
)

// WithResults implements wire.API. A call with a safety check is left out, and told in words.
func (api API) WithResults(request, reply []byte, result wire.ResultText) []byte {
	var results, notes []string
	for _, item := range gjson.GetBytes(reply, "output").Array() {
		call, ok := openai.ItemCall(item)
		if !ok {
			continue
		}
		text := result(item.Get("call_id").Str, call)
		if input.HasSafetyCheck(item) {
			told := wire.Message("assistant", "I called the computer tool with "+call.Arguments)
			notes = append(notes, told, wire.Message("developer", text))
			continue
		}
		answer := input.Result(item, text)
		results = append(results, answer)
		if !strings.Contains(answer, wire.JSON(text)) { // Some kinds of result have no place for it.
			notes = append(notes, wire.Message("developer", text))
		}
	}
	reply = wire.EditReply(api, reply, func(r *editable.Reply) {
		r.Drop(func(part *editable.Part) bool { return input.HasSafetyCheck(gjson.Parse(part.Pieces[0].Raw)) })
	})
	items := asInput(reply, gjson.GetBytes(request, "store").Raw != "false")
	return []byte(wire.Append(input.AsList(request), "input", slices.Concat(items, results, notes)...))
}

// asInput lists a reply's items. Without a store, reasoning counts only in its encrypted form, and an id that is optional leads nowhere.
func asInput(reply []byte, stored bool) (items []string) {
	for _, item := range gjson.GetBytes(reply, "output").Array() {
		raw := wire.WithoutExtras(item.Raw)
		switch kind := item.Get("type").Str; {
		case !stored && kind == "reasoning" && !wire.IsSet(item.Get("encrypted_content")):
		case !stored && (kind == "function_call" || kind == "custom_tool_call"):
			items = append(items, wire.Delete(raw, "id"))
		default:
			items = append(items, raw)
		}
	}
	return items
}
