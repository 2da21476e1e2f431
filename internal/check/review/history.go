package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"llmproxy/internal/check/approve"
	"llmproxy/internal/conversation"
)

// How much of the conversation a question shows, in bytes and in items.
const (
	maxSystem = 1200
	// The user's messages share one budget, and mixed text another. The longest are shortened first, down to shortestShare.
	maxUserTotal  = 32000
	maxMixedTotal = 12000
	maxLocalTotal = 6000
	shortestShare = 200

	maxLatestProposal  = 1500
	maxEarlierProposal = 300
	maxProposalTotal   = 8000
)

// A line stands at a turn. Within one, the assistant's words come first, then its calls, and then what followed them.
type line struct {
	turn  int32
	place int
	text  string
}

const (
	proposalPlace = iota
	callPlace
	earlyUserPlace
	mixedPlace
	userPlace
)

func (w *Writer) writeConversation() string {
	var system []string
	for _, p := range w.Request.Passages {
		if p.Author == conversation.System {
			system = append(system, strings.TrimSpace(p.Text()))
		}
	}
	var out strings.Builder
	if len(system) > 0 {
		fmt.Fprintf(&out, "SYSTEM %s\n", Quote(shorten(strings.Join(system, "\n"), maxSystem)))
	}
	if w.Request.HiddenHistory {
		out.WriteString("(Earlier turns are kept by the provider, and cannot be shown.)\n")
	}
	answers := w.answers()
	messages := w.userMessages(answers)
	lines := slices.Concat(w.userLines(messages, answers), w.proposalLines(messages, answers), w.mixedLines(), w.callLines())
	opener := w.openers()
	for i, l := range lines {
		if l.place == userPlace && opener[l.turn] == conversation.User {
			lines[i].place = earlyUserPlace
		}
	}
	slices.SortStableFunc(lines, func(a, b line) int { return cmp.Or(cmp.Compare(a.turn, b.turn), a.place-b.place) })
	for _, l := range lines {
		out.WriteString(l.text + "\n")
	}
	return out.String()
}

// openers says for each turn whether the user's own words or mixed text came first.
func (w *Writer) openers() map[int32]conversation.Author {
	first := map[int32]conversation.Author{}
	for _, p := range slices.Backward(w.Request.Passages) {
		if p.Author == conversation.User || p.Author == conversation.Mixed {
			first[p.Turn] = p.Author
		}
	}
	return first
}

// isAnswer is true for a part of the result of a tool that puts a question to the user.
func isAnswer(p *conversation.Passage) bool {
	return p.Tool != "" && p.Author == conversation.User || p.Via == conversation.ViaEcho
}

// answers lists those parts by turn.
func (w *Writer) answers() map[int32][]conversation.Passage {
	answers := map[int32][]conversation.Passage{}
	for _, p := range w.Request.Passages {
		if isAnswer(&p) {
			answers[p.Turn] = append(answers[p.Turn], p)
		}
	}
	return answers
}

// userMessages also has an empty message for a turn in which the user only picked one of the model's own options.
func (w *Writer) userMessages(answers map[int32][]conversation.Passage) []conversation.UserMessage {
	messages := w.Request.UserMessages()
	for turn := range answers {
		messages = append(messages, conversation.UserMessage{Turn: turn})
	}
	slices.SortStableFunc(messages, func(a, b conversation.UserMessage) int { return cmp.Compare(a.Turn, b.Turn) })
	return slices.CompactFunc(messages, func(a, b conversation.UserMessage) bool { return a.Turn == b.Turn })
}

func (w *Writer) userLines(messages []conversation.UserMessage, answers map[int32][]conversation.Passage) []line {
	if len(messages) == 0 {
		return []line{{text: "(The conversation holds no words of the user's own.)"}}
	}
	return withinBudget(messages, maxUserTotal, userPlace, "the user's messages", func(m conversation.UserMessage, limit int) string {
		if answers[m.Turn] != nil {
			return w.writeAnswer(m.Turn, limit)
		}
		return "USER " + Quote(shorten(m.Text, limit))
	})
}

// writeAnswer writes the user's answer to a question. What it repeats from the model's question, as a chosen option
// does, is not the user's words. So a number stands in its place, and it follows on a line of its own.
func (w *Writer) writeAnswer(turn int32, limit int) string {
	passages := w.Request.Passages
	first, _ := slices.BinarySearchFunc(passages, turn, func(p conversation.Passage, turn int32) int { return cmp.Compare(p.Turn, turn) })
	var own, repeated strings.Builder
	number := 0
	for i := first; i < len(passages) && passages[i].Turn == turn && own.Len()+repeated.Len() < limit; i++ {
		if p := &passages[i]; p.Author == conversation.User {
			own.WriteString(escaped(shorten(p.Text(), limit)) + " ")
		} else if isAnswer(p) {
			number++
			mark := fmt.Sprint(echoMark, number, endMark)
			own.WriteString(mark + " ")
			fmt.Fprintf(&repeated, "\nPROPOSAL %s is %s", mark, Quote(w.excerpt(p.Text(), maxEarlierProposal)))
		}
	}
	return `USER "` + strings.TrimSpace(own.String()) + `"` + repeated.String()
}

// mixedLines gives local files a smaller budget of their own, since they are long and seldom say what the task is.
func (w *Writer) mixedLines() []line {
	var local, others []conversation.UserMessage
	for _, p := range w.Request.Passages {
		text := conversation.UserMessage{Turn: p.Turn, Text: strings.TrimSpace(p.Text())}
		switch {
		case p.Author != conversation.Mixed || isAnswer(&p) || text.Text == "":
		case p.Via == conversation.ViaLocalFile:
			local = append(local, text)
		default:
			others = append(others, text)
		}
	}
	write := func(m conversation.UserMessage, limit int) string { return "MIXED " + Quote(w.excerpt(m.Text, limit)) }
	return append(
		withinBudget(local, maxLocalTotal, mixedPlace, "the notes of the agent's program", write),
		withinBudget(others, maxMixedTotal, mixedPlace, "the mixed texts", write)...)
}

// A lineWriter writes a message in about limit bytes.
type lineWriter func(m conversation.UserMessage, limit int) string

// withinBudget writes a line for each message. It shortens pasted bulk before it drops a message,
// and then keeps the first and the latest.
func withinBudget(messages []conversation.UserMessage, budget, place int, what string, write lineWriter) []line {
	limit := max(shortestShare, share(messages, budget))
	var lines []line
	for i, m := range slices.Backward(messages) {
		budget -= min(len(m.Text), limit) + lineCost
		if budget >= 0 || i == 0 {
			lines = append(lines, line{m.Turn, place, write(m, limit)})
		} else if i == 1 {
			lines = append(lines, line{m.Turn, place, "(Some of " + what + " are left out.)"})
		}
	}
	return lines
}

// lineCost is about what a line takes beside its text.
const lineCost = 8

// share is the greatest length to which the messages can be shortened so that all fit the budget.
func share(messages []conversation.UserMessage, budget int) int {
	lengths := make([]int, len(messages))
	for i, m := range messages {
		lengths[i] = len(m.Text)
	}
	slices.Sort(lengths)
	room := budget - lineCost*len(messages)
	for i, length := range lengths {
		if each := room / (len(lengths) - i); length > each {
			return each
		}
		room -= length
	}
	return budget
}

// proposalLines has the end of what the assistant said or asked before each of the user's messages, from the latest back.
func (w *Writer) proposalLines(messages []conversation.UserMessage, answers map[int32][]conversation.Passage) (lines []line) {
	said := map[int32]string{}
	for _, u := range w.Request.AssistantTexts() {
		said[u.Turn] = u.Text
	}
	room, limit := maxProposalTotal, maxLatestProposal
	for _, m := range slices.Backward(messages) {
		text := said[m.Turn]
		if parts := answers[m.Turn]; parts != nil {
			question, _ := w.Request.CallOf(&parts[0])
			text += "\n" + strings.Join(StringsOf(question), "\n")
		}
		text = strings.TrimSpace(text)
		if text == "" || room < 0 {
			continue
		}
		text = w.cut(end(w.cut(end(text, 4*limit)), limit))
		lines = append(lines, line{m.Turn, proposalPlace, "PROPOSAL " + Quote(text)})
		room -= len(text) + lineCost
		if limit == maxLatestProposal {
			w.proposed += text + "\n" + shorten(m.Text, limit) + "\n"
		}
		// A proposal is often followed by one more exchange before the call is made.
		if len(lines) == 2 {
			limit = maxEarlierProposal
		}
	}
	return lines
}

// StringsOf lists the values in a call's arguments.
func StringsOf(call conversation.Call) (texts []string) {
	for _, a := range approve.Arguments(call) {
		texts = append(texts, a.Text)
	}
	return texts
}
