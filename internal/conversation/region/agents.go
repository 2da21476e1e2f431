package region

// These forms of agents need more than two marks, and so cannot be rows of forms.yaml.

import (
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
)

const clineHeaderEnd = "] Result:"

func result(start, end int, tool string) Region {
	return Region{Start: start, End: end, Author: conversation.ToolResult, Via: conversation.ViaFramework, Tool: tool, mark: start}
}

func mixed(start, end int, via conversation.Via) Region {
	return Region{Start: start, End: end, Author: conversation.Mixed, Via: via, mark: start}
}

// relayName is what an application with no known form calls a summary, or an agent's or tool's output, that it passes on.
// A name or an id may follow, but no more words: "The tool output is wrong:" is the user's.
const relayName = `(?:(?:here is|here['’]s|here are|below is|below are|this is|the|a|previous|earlier|prior) )*(?:` +
	`summary of (?:\w+ ){0,2}(?:conversation|chat|turns|messages)|(?:conversation|chat)[ _]summary|` +
	`(?:outputs?|results?|report|message|response|findings) (?:of|from) (?:\S+ ){0,3}(?:agent|subagent|worker|tool|task)|` +
	`(?:\w+ )?(?:agent|subagent|tool|function)[ _](?:outputs?|results?|responses?|report))` +
	`(?: so far| to date| ?\([^()\n]{1,60}\)| (?:for |from |of )?(?:["'][^\n"']{1,40}["']|#?\w*[_\d][\w-]*))?`

// relayHeading matches such a name before a colon, in brackets, or as a heading of Markdown.
var relayHeading = regexp.MustCompile(`(?i)^\s*(?:[#*\s]*` + relayName + `\**:|\[` + relayName + `[:\]]|` +
	`[#*]+ ?` + relayName + `\**\r?\n)`)

// isRelayed reports whether a part of a message starts with such a heading.
func isRelayed(text string) bool {
	const longestHeading = 160
	return relayHeading.MatchString(text[:min(len(text), longestHeading)])
}

// clineResults finds the results that Cline sends as parts of a user's message.
func clineResults(parts []Part) (regions []Region) {
	for i := 0; i < len(parts); i++ {
		p := parts[i]
		tool, start := clineResult(p.Text)
		if start < 0 {
			continue
		}
		// The header repeats the model's arguments, which are not the user's words either.
		arguments := len("[") + len(tool)
		if tool == "ask_followup_question" || tool == "attempt_completion" || tool == "plan_mode_respond" { // The person answers these.
			if end := strings.LastIndex(p.Text, clineHeaderEnd); arguments < end {
				regions = append(regions, mixed(p.Start+arguments+1, p.Start+end, conversation.ViaEcho))
			}
			continue
		}
		if end := strings.LastIndex(p.Text[:start], clineHeaderEnd); arguments < end {
			header := result(p.Start+arguments+1, p.Start+end, "")
			header.Author = conversation.Document
			regions = append(regions, header)
		}
		if strings.TrimSpace(p.Text[start:]) == "" && i+1 < len(parts) {
			i++
			p, start = parts[i], 0
		}
		regions = append(regions, result(p.Start+start, p.End(), tool))
	}
	return regions
}

// clineResult reads a header such as "[read_file for 'a.go'] Result:". length is -1 if text starts with none.
func clineResult(text string) (tool string, length int) {
	if text[0] != '[' {
		return "", -1
	}
	call, rest, ok := strings.Cut(text[1:], clineHeaderEnd)
	tool, _, _ = strings.Cut(call, " ")
	if !ok || tool == "" || len(tool) > conversation.MaxName || strings.ContainsAny(tool, "]\n") {
		return "", -1
	}
	rest, _ = cutLineEnd(rest)
	return tool, len(text) - len(rest)
}

const observation = "\nObservation:"

var (
	// step matches a call that a model wrote, and not the lines that describe the format, such as "Action: one of [a, b]".
	step = regexp.MustCompile(`(?m)^Action: *(?:[\w.-]+(?: [A-Z][\w.-]*){0,3}[ \r]*\n\s*Action Input:|` +
		`\s*` + "```" + `\w*\s*\{\s*"action"\s*: *"\w)`)
	// examples matches a line that announces worked examples.
	examples = regexp.MustCompile(`(?im)\bexamples?\b[^\n.]{0,40}[:.]?\r?$`)
)

// appendScratchpad finds the steps of a ReAct loop that runs inside one prompt. All from the first
// observation on is a result, since a page can write "Thought:" as well as the model can.
func appendScratchpad(regions []Region, text string) []Region {
	for from := 0; ; {
		length := strings.Index(text[from:], observation)
		if length < 0 {
			return regions
		}
		before, end := text[from:from+length], from+length+len(observation)
		action := step.FindStringIndex(before)
		if action == nil {
			from = end
			continue
		}
		start := from + action[0]
		if thought := strings.LastIndex(before[:action[0]], "\nThought:"); thought >= 0 {
			start = from + thought
		}
		regions = append(regions, mixed(start, len(text), conversation.ViaFramework))
		// Worked examples have steps too. The real ones then follow the last question.
		question := strings.LastIndex(text, "\nQuestion:")
		if question < end || !examples.MatchString(text[strings.LastIndex(text[:start], "\nBegin")+1:start]) {
			return append(regions, result(end, len(text), ""))
		}
		from = question
	}
}

// handoffStart opens the message in which OpenAI's Agents SDK hands a conversation to another agent.
const handoffStart = "For context, here is the conversation so far"

// inHandoff reads a nested handoff, which has one numbered line for each item and no line break inside an item.
// A model can write such a message too, so it names the user or a tool only where it opens the conversation.
func (f *Finder) inHandoff(text string, in Setting) (regions []Region) {
	tools := map[string]string{}
	end := 0
	for line := range strings.Lines(text) {
		end += len(line)
		number, item, _ := strings.Cut(strings.TrimRight(line, "\r\n"), ". ")
		if item == "" || strings.Trim(number, "0123456789") != "" {
			continue
		}
		start := end - len(line) + len(number) + len(". ")
		var fields map[string]gjson.Result
		role, words, _ := strings.Cut(item, ": ")
		if item[0] == '{' {
			fields = gjson.Parse(item).Map()
			role, words = fields["role"].Str, fields["content"].Str+fields["content"].Get("0.text").Str
		}
		kind, id := fields["type"].Str, fields["call_id"].Str
		switch {
		case kind == "function_call" && in.Opens:
			tools[id] = fields["name"].Str
		case role == "user":
			regions = append(regions, f.handedOver(item, words, start, in))
		case role == "tool", strings.HasSuffix(kind, "_output"), fields["output"].Exists(), fields["results"].Exists():
			regions = append(regions, result(start, start+len(item), tools[id]))
		}
	}
	return regions
}

// handedOver gives the author of a user's message in a handoff: the user, if it holds nobody else's text.
func (f *Finder) handedOver(item, words string, start int, in Setting) Region {
	r := mixed(start, start+len(item), conversation.ViaFramework)
	if strings.HasPrefix(item, "user: ") {
		r.Start += len("user: ")
	}
	if words == "" || !in.Opens || strings.Count(item, `"text":`) > 1 {
		return r
	}
	in.Role = User
	if len(f.find([]Part{{Text: words}}, in)) == 0 {
		r.Author = conversation.User
	}
	return r
}
