// Package textcall reads the tool calls that a model writes in its text, where a framework's prompt asks for that.
package textcall

import (
	"fmt"
	"slices"
	"strings"

	"llmproxy/internal/conversation"
	"llmproxy/internal/text/jsondoc"
)

// UnknownTool is the name of a call that we could not read, and that a framework may still run.
const UnknownTool = "unknown_tool"

// Form is one way to write calls in text. The methods of a nil Form find none.
type Form struct {
	// IsScript is true where the call is a program, which calls the tools itself.
	IsScript bool
	// marks are the texts with which a call can begin.
	marks []string
	calls func(text string) []conversation.Call
	// result is the format of the message that gives the model a result. It takes the result.
	result string
	// answer writes the text that ends the agent's run; nil where the form has none.
	answer func(text string) string
}

// Of returns the form that a request's own prompt asks for, or nil.
func Of(request *conversation.Conversation) *Form {
	var prompt []string
	for i := range request.Passages {
		p := &request.Passages[i]
		if p.Turn > request.Passages[0].Turn && p.Author != conversation.System {
			break // The prompt comes before the model's first turn.
		}
		if p.Author == conversation.System || p.Author == conversation.User || p.Author == conversation.Mixed {
			prompt = append(prompt, p.Text())
		}
	}
	return askedFor(prompt, len(request.Tools) > 0)
}

// Complete gives a request what its API's fields would have said: that it offers tools, and the calls so far.
func (f *Form) Complete(request *conversation.Conversation) {
	if f == nil {
		return
	}
	request.HiddenTools = true
	if len(request.Calls) > 0 {
		return
	}
	for _, said := range request.AssistantTexts() {
		for _, call := range f.Calls(said.Text) {
			past := conversation.PastCall{Name: call.Name, Turn: said.Turn, RawArguments: jsondoc.Quote(call.Arguments)}
			request.Calls = append(request.Calls, past)
		}
	}
}

// Calls lists the calls in an answer's text.
func (f *Form) Calls(text string) []conversation.Call {
	if f == nil || !f.begins(text) {
		return nil
	}
	return f.calls(text)
}

// WithCalls returns an answer to which the calls in its texts have been added.
func (f *Form) WithCalls(answer conversation.Answer) conversation.Answer {
	if f == nil {
		return answer
	}
	answer.Choices = slices.Clone(answer.Choices)
	for i, choice := range answer.Choices {
		answer.Choices[i].Calls = slices.Concat(choice.Calls, f.Calls(choice.Text))
	}
	return answer
}

func (f *Form) begins(text string) bool {
	return slices.ContainsFunc(f.marks, func(mark string) bool { return strings.Contains(text, mark) })
}

// Result writes the message with which the framework would give the model a call's result.
func (f *Form) Result(text string) string { return fmt.Sprintf(f.result, text) }

// HasAnswer reports whether an agent's run can be ended with a text for the user.
func (f *Form) HasAnswer() bool { return f == nil || f.answer != nil }

// Answer writes text as the agent's final answer. Nothing in it can be taken for a call.
func (f *Form) Answer(text string) string {
	if f == nil {
		return text
	}
	return f.answer(text)
}

// Watcher follows one streamed text for the beginning of a call.
type Watcher struct {
	form *Form
	// tail is the end of the text so far, as long as the longest mark.
	tail string
	// Begun is true once a mark has come.
	Begun bool
}

// NewWatcher starts on a text.
func (f *Form) NewWatcher() *Watcher { return &Watcher{form: f} }

// Write takes more text, and reports whether the text so far ends in the start of a mark.
func (w *Watcher) Write(text string) (inMark bool) {
	const longestMark = 80
	recent := w.tail + text
	w.Begun = w.Begun || w.form.begins(recent)
	w.tail = recent[max(len(recent)-longestMark, 0):]
	return slices.ContainsFunc(w.form.marks, func(mark string) bool {
		start := strings.LastIndexByte(w.tail, mark[0])
		return start >= 0 && strings.HasPrefix(mark, w.tail[start:])
	})
}
