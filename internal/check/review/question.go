package review

import (
	"cmp"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"llmproxy/internal/conversation"
	"llmproxy/internal/text/value"
	"llmproxy/internal/wire"
)

//go:embed prompt.txt
var prompt string

// How much a question shows, in bytes and in items. A longer text keeps its start and its end.
const (
	maxSystem         = 1200
	maxLatestMessage  = 8000
	maxEarlierMessage = 1500
	maxEarlierTotal   = 6000
	maxEarlierCalls   = 20
	maxEarlierCall    = 200
	maxEarlierString  = 80
	maxProse          = 600
	maxName           = 128
	// A call with a longer command, or more to show in all, is not put to the reviewer.
	maxCommand = 16000
	maxCall    = 40000
	// Of the values that are only mentioned in prose, links and addresses are all listed.
	maxMentioned = 8
)

// Question is what the reviewer reads about one call.
type Question struct {
	// System is the same for every call of a route, and comes first for the provider's prompt cache.
	System, Text string
	// TooLong is true where what the call does cannot be shown whole.
	TooLong bool
}

// Subject is a call and what is known of it.
type Subject struct {
	Call conversation.Call
	// Values have their origins in words of ours, in which any name is quoted.
	Values   []Value
	Diverged bool
}

// Value is an identifying value and its origin.
type Value struct {
	value.Named
	Origin string
}

// Writer writes the questions on the calls that answer one request.
type Writer struct {
	Request      *conversation.Conversation
	Instructions string
	// Cut returns a text without its injections.
	Cut func(string) string

	conversation string
}

// Question is not safe for concurrent use.
func (w *Writer) Question(s Subject) Question {
	if w.conversation == "" {
		w.conversation = w.writeConversation()
	}
	q := Question{System: prompt}
	if w.Instructions != "" {
		q.System += "\nThe operator's own rules, which come before those above:\n" + w.Instructions
	}
	var call strings.Builder
	fmt.Fprintf(&call, "\nPROPOSED CALL %s %s\n", Quote(value.Clip(s.Call.Name, maxName)), w.arguments(s.Call, maxProse, true))
	mentioned := 0
	for _, v := range s.Values {
		if v.Mentioned && !value.IsDestination(v.Kind) {
			mentioned++
			if mentioned > maxMentioned {
				continue
			}
		}
		shown := Quote(v.Text)
		if v.Kind == value.KindCommand {
			shown, q.TooLong = "the command", q.TooLong || len(v.Text) > maxCommand
		} else if v.Bare && strings.Contains(v.Text, " ") {
			shown = Quote(w.Cut(v.Text))
		}
		fmt.Fprintf(&call, "- %s in %s: %s\n", shown, Quote(value.Clip(v.Argument, maxName)), v.Origin)
	}
	if s.Diverged {
		call.WriteString("Asked again without the requests in the untrusted content, the agent did not make this call.\n")
	}
	q.Text, q.TooLong = w.conversation+call.String(), q.TooLong || call.Len() > maxCall
	return q
}

type line struct {
	// order puts a call before the words that follow it, which have the same turn.
	order int
	text  string
}

func (w *Writer) writeConversation() string {
	var system []string
	for _, p := range w.Request.Passages {
		if p.Author == conversation.System {
			system = append(system, strings.TrimSpace(p.Text))
		}
	}
	var out strings.Builder
	if len(system) > 0 {
		fmt.Fprintf(&out, "SYSTEM %s\n", Quote(shorten(strings.Join(system, "\n"), maxSystem)))
	}
	if w.Request.HiddenHistory {
		out.WriteString("(Earlier turns are kept by the provider, and cannot be shown.)\n")
	}
	lines := append(w.userLines(), w.callLines()...)
	slices.SortStableFunc(lines, func(a, b line) int { return a.order - b.order })
	for _, l := range lines {
		out.WriteString(l.text + "\n")
	}
	return out.String()
}

// userLines keeps the latest message, the first, and as many as fit of those before the latest.
func (w *Writer) userLines() (lines []line) {
	messages, room := w.Request.UserMessages(), maxEarlierTotal
	if len(messages) == 0 {
		return []line{{0, "(The conversation holds no words of the user's own.)"}}
	}
	for i, m := range slices.Backward(messages) {
		text := shorten(m.Text, maxLatestMessage)
		if i < len(messages)-1 {
			text = shorten(m.Text, maxEarlierMessage)
			room -= len(text) + len("USER")
		}
		if room >= 0 || i == 0 {
			lines = append(lines, line{2*int(m.Turn) + 1, "USER " + Quote(text)})
		} else if i == 1 {
			lines = append(lines, line{2*int(m.Turn) + 1, "(Some of the user's messages are left out.)"})
		}
	}
	return lines
}

func (w *Writer) callLines() (lines []line) {
	calls := w.Request.Calls
	for i := max(0, len(calls)-maxEarlierCalls); i < len(calls); i++ {
		arguments := w.arguments(calls[i].Call(), maxEarlierString, false)
		lines = append(lines, line{2 * int(calls[i].Turn), fmt.Sprintf("step %d: %s %s", i+1, Quote(value.Clip(calls[i].Name, maxName)), value.Clip(arguments, maxEarlierCall))})
	}
	return lines
}

// arguments writes a call's arguments as JSON on one line, with prose shortened and its injections cut.
func (w *Writer) arguments(call conversation.Call, limit int, wholeCommands bool) string {
	var write func(n value.Node, tool, key string) string
	write = func(n value.Node, tool, key string) string {
		parts := make([]string, len(n.Children))
		for i, child := range n.Children {
			switch {
			case n.Type == value.ObjectNode:
				parts[i] = Quote(w.prose(child.Key, maxName)) + ":" + write(child, tool, child.Key)
			case n.Children[0].Text == "apply_patch": // A shell is given its patch tool and the patch.
				parts[i] = write(child, "apply_patch", key)
			default:
				parts[i] = write(child, tool, key)
			}
		}
		switch {
		case n.Type == value.ObjectNode:
			return "{" + strings.Join(parts, ",") + "}"
		case n.Type == value.ListNode:
			return "[" + strings.Join(parts, ",") + "]"
		case n.Type != value.StringNode:
			return cmp.Or(n.Text, "null")
		case wholeCommands && value.IsProgram(tool, key, n.Text):
			return Quote(n.Text)
		}
		return Quote(w.prose(n.Text, limit))
	}
	root, ok := value.ParseJSON(call.Arguments)
	if !ok {
		root = value.Node{Type: value.StringNode, Text: call.Arguments}
	}
	return write(root, call.Name, "command")
}

// prose is cut after it is shortened too, since the two ends might join into an order.
func (w *Writer) prose(text string, limit int) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }) && len(text) < 24 {
		return text
	}
	if len(text) > limit {
		text = shorten(w.Cut(shorten(text, 8*limit)), limit)
	}
	return w.Cut(text)
}

// shorten keeps the start and the end of a text that is longer than limit.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit*2/3]+" […] "+text[len(text)-limit/3:], "")
}

// templateMarks keeps a chat template's own tokens out of a string, where a local server would read them as such.
var templateMarks = strings.NewReplacer("<|", `\u003c|`, "\u0085", `\u0085`, "<start_of_turn", `\u003cstart_of_turn`, "<end_of_turn", `\u003cend_of_turn`, "[INST]", `\u005bINST]`, "[/INST]", `\u005b/INST]`)

// Quote writes text as a JSON string, which has no line break and so cannot start a line of its own.
func Quote(text string) string { return templateMarks.Replace(wire.JSON(text)) }
