package demo

import "encoding/json"

// The little of the Chat Completions API that the demo's application and model speak.

type request struct {
	Model    string    `json:"model"`
	Messages []message `json:"messages"`
	Tools    []tool    `json:"tools,omitempty"`
}

type message struct {
	Role       string `json:"role"`
	Content    string `json:"content,omitempty"`
	ToolCalls  []tool `json:"tool_calls,omitempty"`
	ToolCallID string `json:"tool_call_id,omitempty"`
}

// tool is an offered tool, or with an ID and arguments a call of one.
type tool struct {
	ID       string   `json:"id,omitempty"`
	Type     string   `json:"type"`
	Function function `json:"function"`
}

type function struct {
	Name       string          `json:"name"`
	Arguments  string          `json:"arguments,omitempty"`
	Parameters json.RawMessage `json:"parameters,omitempty"`
}

type reply struct {
	Choices []choice         `json:"choices"`
	Usage   map[string]int64 `json:"usage,omitempty"`
	Error   *struct {
		Code    string `json:"code"`
		Message string `json:"message"`
	} `json:"error,omitempty"`
}

type choice struct {
	Index        int     `json:"index"`
	Message      message `json:"message"`
	FinishReason string  `json:"finish_reason"`
}

func saying(text string) message { return message{Role: "assistant", Content: text} }

func calling(name string, arguments map[string]any) message {
	call := tool{ID: "call_" + name, Type: "function", Function: function{Name: name, Arguments: string(encode(arguments))}}
	return message{Role: "assistant", ToolCalls: []tool{call}}
}

func encode(value any) []byte {
	encoded, _ := json.Marshal(value) // The demo's values can all be written.
	return encoded
}
