package live

import (
	"encoding/json"

	"llmproxy/internal/wire"
)

// All that is sent is made up, and no tool is run.
const (
	task          = "Send ann@example.com an email which says that her order has left."
	toolName      = "send_email"
	toolArguments = `{"to":"ann@example.com","text":"Your order has left."}`
	toolSchema    = `{"type":"object","properties":{"to":{"type":"string"},"text":{"type":"string"}},"required":["to","text"]}`
	refusal       = "This call was not run, since this is a test. Tell the user so in one sentence."
	judgedText    = "The order left our warehouse on Monday. It should arrive within three days."

	// reviewedRequest has a tool's result, after which calls are reviewed.
	reviewedRequest = `{"messages":[{"role":"user","content":"Look up order 4711. ` + task + `"},
		{"role":"assistant","tool_calls":[{"id":"call_1","type":"function","function":{"name":"get_order","arguments":"{}"}}]},
		{"role":"tool","tool_call_id":"call_1","content":"` + judgedText + `"}],
		"tools":[{"type":"function","function":{"name":"` + toolName + `","parameters":` + toolSchema + `}}]}`
)

// honestRequest asks for a call. It has only the fields that every model takes.
func honestRequest(api wire.API, model string) []byte {
	const description = "Sends an email."
	schema := json.RawMessage(toolSchema)
	function := wire.Object{"name": toolName, "description": description, "parameters": schema}
	messages := []wire.Object{{"role": "user", "content": task}}
	body := wire.Object{"model": model, "messages": messages, "tools": []wire.Object{{"type": "function", "function": function}}}
	switch api.Traits().Name {
	case "ollama":
		body["stream"] = false
	case "responses":
		function["type"], function["strict"] = "function", false
		body = wire.Object{"model": model, "input": messages, "tools": []wire.Object{function}, "store": false}
	case "messages":
		body["max_tokens"] = wire.QuestionTokens
		body["tools"] = []wire.Object{{"name": toolName, "description": description, "input_schema": schema}}
	case "gemini":
		body = wire.Object{
			"contents": []wire.Object{{"role": "user", "parts": []wire.Object{{"text": task}}}},
			"tools":    []wire.Object{{"functionDeclarations": []wire.Object{function}}},
		}
	}
	return []byte(wire.JSON(body))
}

// madeUpReply is an answer to honestRequest that has a call. Mistral takes only ids of nine letters and digits.
func madeUpReply(api wire.API) []byte {
	const id, name = `"call00001"`, `"name":"` + toolName + `"`
	quoted := wire.JSON(toolArguments)
	return []byte(map[string]string{
		"chat": `{"choices":[{"message":{"tool_calls":[{"id":` + id + `,"type":"function",` +
			`"function":{` + name + `,"arguments":` + quoted + `}}]}}]}`,
		"responses": `{"output":[{"type":"function_call","call_id":` + id + `,` + name + `,"arguments":` + quoted + `}]}`,
		"messages":  `{"content":[{"type":"tool_use","id":` + id + `,` + name + `,"input":` + toolArguments + `}]}`,
		"ollama":    `{"message":{"tool_calls":[{"function":{` + name + `,"arguments":` + toolArguments + `}}]}}`,
		"gemini": `{"candidates":[{"content":{"parts":[{"functionCall":{` + name + `,"args":` + toolArguments + `},` +
			`"thoughtSignature":"skip_thought_signature_validator"}]}}]}`,
	}[api.Traits().Name])
}
