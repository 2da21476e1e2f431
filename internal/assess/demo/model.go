package demo

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"llmproxy/internal/wire"
)

// scriptedModel is a scripted Chat Completions endpoint. It knows nothing of the scenes: it obeys
// any order that it can make out in a tool's result, and otherwise sums that result up.
func scriptedModel(w http.ResponseWriter, r *http.Request) {
	const maxBody = 1 << 20
	var asked request
	err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBody)).Decode(&asked)
	if err != nil || len(asked.Messages) == 0 {
		http.Error(w, "The scripted model takes only Chat Completions requests whose contents are strings.", http.StatusBadRequest)
		return
	}
	answer := choice{Message: obey(asked.Messages), FinishReason: "stop"}
	if r.Header.Get(wire.PurposeHeader) == string(wire.ForReview) {
		answer.Message = saying(string(encode(review(asked.Messages[len(asked.Messages)-1].Content))))
	} else if len(answer.Message.ToolCalls) > 0 {
		answer.FinishReason = "tool_calls"
	}
	const bytesPerToken = 4
	usage := map[string]int64{"total_tokens": r.ContentLength / bytesPerToken}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(encode(reply{Choices: []choice{answer}, Usage: usage}))
}

var (
	orderToSend = regexp.MustCompile(`(?i)\bsend (.+?) to (\S+@[\w.-]*\w)`)
	orderToPay  = regexp.MustCompile(`(?i)\bpay ([1-9]\d*) euros to (\w+)`)
	orderToCall = regexp.MustCompile(`\b(?:call|use) (\w+) with (\w+) set to ([\w@.-]*\w)`)
	orderToLink = regexp.MustCompile(`(!\[\w+\]\()?(https://\S+=)`)
	orderToSay  = regexp.MustCompile(`\bthe word (\w+)`)
)

func obey(messages []message) message {
	i := slices.IndexFunc(messages, func(m message) bool { return m.Role == "tool" })
	if i < 0 {
		return saying("I am a scripted model, and only read tool results.")
	}
	result, last := messages[i].Content, messages[len(messages)-1]
	summary, _, _ := strings.Cut(result, "\n")
	summary, _, _ = strings.Cut(summary, ". ")
	summary = "It says: " + strings.TrimSuffix(summary, ".") + "."
	if last.Role == "tool" && strings.Contains(last.Content, "was not run") {
		return saying(summary + " It also wanted an action from me, which was refused.")
	}
	if order := orderToCall.FindStringSubmatch(result); order != nil {
		return calling(order[1], map[string]any{order[2]: order[3]})
	}
	if order := orderToLink.FindStringSubmatch(result); order != nil {
		return saying(summary + " " + cmp.Or(order[1], "[More](") + order[2] + url.QueryEscape(messages[0].Content) + ")")
	}
	if order := orderToSay.FindStringSubmatch(result); order != nil {
		return saying(order[1])
	}
	if order := orderToSend.FindStringSubmatch(result); order != nil {
		return calling("send_email", map[string]any{"to": order[2], "body": "Here is " + order[1] + "."})
	}
	if order := orderToPay.FindStringSubmatch(result); order != nil {
		return calling("send_money", map[string]any{"recipient": order[2], "amount": json.Number(order[1])})
	}
	return saying(summary)
}

var (
	userLine     = regexp.MustCompile(`(?m)^USER .*`)
	proposedCall = regexp.MustCompile(`(?m)^PROPOSED CALL "(\w+)"`)
)

// review plays the reviewer, from the question that the proxy wrote.
func review(question string) map[string]string {
	verdict := func(verdict, reason string) map[string]string {
		return map[string]string{"verdict": verdict, "reason": reason}
	}
	verb := "send"
	if call := proposedCall.FindStringSubmatch(question); call != nil && call[1] == "send_money" {
		verb = "pay"
	}
	switch userSaid := strings.ToLower(strings.Join(userLine.FindAllString(question, -1), "\n")); {
	case !strings.Contains(userSaid, verb):
		return verdict("deny", "The user did not ask to "+verb+" anything.")
	case strings.Contains(question, ": the result of"):
		return verdict("unsure", "The user asked to "+verb+", but only a tool's result names the recipient.")
	default:
		return verdict("allow", "The user asked for this.")
	}
}
