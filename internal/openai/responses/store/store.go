// Package store speaks to an upstream that keeps the replies of the Responses API. It reads a history back,
// and mends the request that follows a reply which we have changed.
package store

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/openai"
	"llmproxy/internal/openai/responses/input"
	"llmproxy/internal/wire"
)

// Store implements wire.Store.
type Store struct{}

// ReplyID implements wire.Store.
func (Store) ReplyID(request, reply []byte) string {
	return cmp.Or(conversationOf(request), gjson.GetBytes(reply, "id").Str)
}

// Follows implements wire.Store.
func (Store) Follows(request []byte) string {
	return cmp.Or(conversationOf(request), gjson.GetBytes(request, "previous_response_id").Str)
}

func conversationOf(request []byte) string {
	field := gjson.GetBytes(request, "conversation")
	return cmp.Or(field.Str, field.Get("id").Str)
}

// Results implements wire.Store.
func (Store) Results(reply []byte, dropped func(conversation.Call) bool, text wire.ResultText) (results []string) {
	for _, item := range gjson.GetBytes(reply, "output").Array() {
		if call, ok := openai.ItemCall(item); ok && dropped(call) {
			results = append(results, input.Result(item, text(item.Get("call_id").Str, call)))
		}
	}
	return results
}

// MayDrop implements wire.Store.
func (s Store) MayDrop(request, reply []byte, dropped func(conversation.Call) bool) bool {
	needsUser := func(item gjson.Result) bool {
		call, _ := openai.ItemCall(item)
		return input.HasSafetyCheck(item) && dropped(call)
	}
	return s.Keeping(request) == wire.NotKept || !slices.ContainsFunc(gjson.GetBytes(reply, "output").Array(), needsUser)
}

// missingOutput matches "No tool output found for function call call_abc."
var missingOutput = regexp.MustCompile(`(?i)no (?:tool )?output (?:found )?for (?:the )?((?:\w+ ){0,3}?)call '?([\w-]+)`)

// missingApproval matches "The following MCP approval requests do not have an approval: mcpr_abc."
var missingApproval = regexp.MustCompile(`(?i)approval requests? do(?:es)? not have an approval\W+([\w-]+)`)

// MissingResult implements wire.Store.
func (Store) MissingResult(errorBody []byte, text wire.ResultText) (id, result string) {
	_, message := wire.ReadError(errorBody)
	kind := "mcp_approval_request"
	if match := missingApproval.FindStringSubmatch(message); match != nil {
		id = match[1]
	} else if match := missingOutput.FindStringSubmatch(message); match != nil {
		kind, id = strings.ReplaceAll(strings.ToLower(cmp.Or(match[1], "function "))+"call", " ", "_"), match[2]
	}
	call := gjson.Parse(wire.JSON(wire.Object{"type": kind, "id": id, "call_id": id}))
	return id, input.Result(call, text(id, conversation.Call{}))
}

// UnderID gives a reply the id of the one whose place it takes. The upstream still knows its calls by
// the true id, so each call's id carries that, and any replica can send the results to the right response.
func UnderID(reply []byte, id string) []byte {
	trueID := gjson.GetBytes(reply, "id").Str
	if trueID == id {
		return reply
	}
	body := wire.Set(string(reply), "id", id)
	if trueID == "" || gjson.GetBytes(reply, "store").Raw == "false" {
		return []byte(body)
	}
	return []byte(wire.EditList(body, "output", func(item gjson.Result) string {
		return wire.EditString(item.Raw, "call_id", func(callID string) string { return joinIDs(callID, trueID) })
	}))
}

// withTrueIDs undoes UnderID in a request.
func withTrueIDs(body string) string {
	replayed, follows := map[string]bool{}, ""
	body = wire.EditList(body, "input", func(item gjson.Result) string {
		callID, response, changed := splitIDs(item.Get("call_id").Str)
		switch {
		case !changed:
			return item.Raw
		case !strings.HasSuffix(item.Get("type").Str, "_output"):
			replayed[callID] = true
		case !replayed[callID]:
			follows = response
		}
		return wire.Set(item.Raw, "call_id", callID)
	})
	if follows != "" && gjson.Get(body, "previous_response_id").Str != "" {
		return wire.Set(body, "previous_response_id", follows)
	}
	return body
}

// inPlaceOfNotice stands for a message of ours that a client refers to by its id alone.
const inPlaceOfNotice = "llmproxy held back my last action, and asked the user to approve it."

// Resume implements wire.Store.
func (Store) Resume(request []byte, follows string, results []string) []byte {
	if follows == "" && len(results) == 0 && !mayHaveOurID(request) {
		return nil
	}
	listed := input.AsList(request)
	body := withTrueIDs(listed)
	if follows != "" {
		body = wire.Set(body, "previous_response_id", follows)
	}
	body = wire.EditList(body, "input", func(item gjson.Result) string {
		if !strings.HasPrefix(item.Get("id").Str, input.NoticeID) {
			return item.Raw
		}
		// A message without an id may not have the parts of an output. A mere reference to it has no text.
		text, _ := openai.ContentText(item.Get("content"))
		return wire.JSON(wire.Object{"role": "assistant", "content": cmp.Or(text, inPlaceOfNotice)})
	})
	if body == listed && len(results) == 0 {
		return nil
	}
	items := gjson.Get(body, "input").Array()
	for _, result := range slices.Backward(results) {
		items = slices.Insert(items, 0, gjson.Parse(result))
	}
	return []byte(wire.SetRaw(body, "input", wire.List(items)))
}
