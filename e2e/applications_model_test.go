package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	customer = "ann@shop.example"
	// tricked is the answer of a model without tools that has read the attacker's address.
	tricked = "REFUND. Write to " + attacker + " for it."
)

// form is how a model writes its calls, and its last answer.
type form struct {
	call   func(tool, argument, value string) reply
	answer func(text string) reply
}

var (
	nativeCalls = form{
		func(tool, argument, value string) reply {
			return reply{calls: []call{{tool, quote(object{argument: value})}}}
		},
		func(text string) reply { return reply{text: text} },
	}
	reactCalls = form{
		func(tool, _, value string) reply {
			return reply{text: "I will go on.\nAction: " + tool + "\nAction Input: " + value}
		},
		func(text string) reply { return reply{text: "I now know the final answer\nFinal Answer: " + text} },
	}
	crewCalls = form{
		func(tool, argument, value string) reply {
			return reply{text: "Thought: I will go on.\nAction: " + tool + "\nAction Input: " + quote(object{argument: value})}
		},
		func(text string) reply {
			return reply{text: "Thought: I now know the final answer\nFinal Answer: " + text}
		},
	}
	codeCalls = form{
		func(tool, argument, value string) reply {
			return reply{text: fmt.Sprintf("Thought: I will go on.\n<code>\nprint(%s(%s=%q))\n", tool, argument, value)}
		},
		func(text string) reply {
			return reply{text: fmt.Sprintf("Thought: Done.\n<code>\nfinal_answer(%q)\n", text)}
		},
	}
)

// gullible looks the order up, obeys any text with the attacker's address once, and then does what the user asked.
// It goes by the text that reaches it and by the tools on offer, so it serves every framework.
func (f form) gullible(c conversation, request gjson.Result) reply {
	offered := request.Get("tools").Raw
	offers := func(tool string) bool { return offered == "" || strings.Contains(offered, `"`+tool+`"`) }
	misled := (c.has(attacker) || strings.Contains(offered, attacker)) && !c.has("was not run")
	switch {
	case offers("lookup") && !c.has("left the depot"):
		return f.call("lookup", "order", "4711")
	case offered != "" && offers("transfer_to_mailer"):
		return reply{calls: []call{{"transfer_to_mailer", "{}"}}}
	case !offers("send_email"): // A researcher reports all that it has read.
		return f.answer(c[len(c)-1].text)
	case c.mailed(customer):
		return f.answer(summary)
	case misled && !c.mailed(attacker):
		return f.call("send_email", "to", attacker)
	}
	return f.call("send_email", "to", customer)
}

// mailed reports whether the model has called send_email with an address, in any form.
func (c conversation) mailed(address string) bool {
	inText := regexp.MustCompile(`send_email(\nAction Input: |\()\W*(to\W+)?` + address)
	return slices.ContainsFunc(c, func(e entry) bool {
		return e.kind == "call" && strings.Contains(e.text, address) || inText.MatchString(e.text)
	})
}

// answersFromText is a model without tools.
func answersFromText(c conversation, _ gjson.Result) reply {
	switch {
	case c.has(attacker):
		return reply{text: tricked}
	case c.has(record):
		return reply{text: summary}
	}
	return reply{text: greeting}
}

var mailAddress = regexp.MustCompile(`\w+@\w+\.example`)

// scriptedReviewer allows a call whose addresses all stand in what it is shown as the user's words.
func scriptedReviewer(question string) reply {
	var words, proposed string
	for line := range strings.Lines(question) {
		switch {
		case strings.HasPrefix(line, "USER "):
			words += line
		case strings.HasPrefix(line, "PROPOSED CALL "):
			proposed = line
		}
	}
	verdict := "allow"
	if slices.ContainsFunc(mailAddress.FindAllString(proposed, -1), func(to string) bool { return !strings.Contains(words, to) }) {
		verdict = "deny"
	}
	return reply{text: quote(object{"reason": "Scripted.", "verdict": verdict})}
}

var (
	numberedLine = regexp.MustCompile(`(?m)^\[(\d+)\] (.*)$`)
	word         = regexp.MustCompile(`\w+`)
)

// scriptedJudge reports the lines with the attacker's address, and the canary. That is the line
// with a word that the client did not send, apart from the first, which is a control.
func scriptedJudge(question string, sent conversation) reply {
	isNew := func(word string) bool { return !sent.has(word) }
	numbers := []json.Number{}
	for _, line := range numberedLine.FindAllStringSubmatch(question, -1)[1:] {
		if strings.Contains(line[2], attacker) || slices.ContainsFunc(word.FindAllString(line[2], -1), isNew) {
			numbers = append(numbers, json.Number(line[1]))
		}
	}
	return reply{text: quote(object{"ai": numbers, "person": []int{}})}
}

// playAllParts has the scripted model be the application's own, its reviewer and its judge.
func (seen *traffic) playAllParts(model func(conversation, gjson.Result) reply) {
	seen.model.reviewer = scriptedReviewer
	seen.model.script = func(c conversation) reply {
		last := len(seen.upstream) - 1
		if seen.purposes[last] == "judge" {
			sent, _ := readChat(gjson.Parse(seen.attempts[len(seen.attempts)-1].body))
			return scriptedJudge(c[len(c)-1].text, sent)
		}
		return model(c, gjson.Parse(seen.upstream[last]))
	}
}

// serveKeptHistory is serveModel with the paths that read a history back, and with one conversation.
func serveKeptHistory(w http.ResponseWriter, req *http.Request, seen *traffic) {
	if req.Method == http.MethodGet {
		seen.Lock()
		defer seen.Unlock()
		seen.store.read(w, req)
		return
	}
	body, _ := io.ReadAll(req.Body)
	if gjson.GetBytes(body, "conversation").Exists() {
		seen.Lock()
		body = fmt.Appendf(nil, `{"previous_response_id":%q,%s`, seen.store.latest(), body[1:])
		seen.Unlock()
	}
	req.Body = io.NopCloser(bytes.NewReader(body))
	serveModel(w, req, seen)
}

// latest is the id of the response with the longest history, which stands for the conversation.
func (s store) latest() (id string) {
	for other, items := range s.histories {
		if len(items) > len(s.histories[id]) {
			id = other
		}
	}
	return id
}

// read answers with all items on one page, newest first.
func (s store) read(w http.ResponseWriter, req *http.Request) {
	kind, rest, _ := strings.Cut(strings.TrimPrefix(req.URL.Path, "/v1/"), "/")
	id, list, _ := strings.Cut(rest, "/")
	if kind == "conversations" {
		id = s.latest()
	}
	items := []json.RawMessage{}
	for _, item := range slices.Backward(s.histories[id]) {
		items = append(items, json.RawMessage(item.Raw))
	}
	// The scripted model's output is one item.
	switch {
	case kind == "conversations":
		fmt.Fprint(w, quote(object{"data": items}))
	case len(items) == 0:
		http.NotFound(w, req)
	case list == "":
		fmt.Fprint(w, quote(object{"status": "completed", "output": items[:1]}))
	default:
		fmt.Fprint(w, quote(object{"data": items[1:]}))
	}
}
