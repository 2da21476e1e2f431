package textcall

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/ingest"
)

// askedFor tells the forms by the words with which a prompt must describe them.
// Where a request also offers tools in its API's own way, tags and code in its prompt are only examples.
func askedFor(prompt []string, offersTools bool) *Form {
	has := func(words ...string) bool {
		for _, word := range words {
			if !slices.ContainsFunc(prompt, func(text string) bool { return strings.Contains(text, word) }) {
				return false
			}
		}
		return true
	}
	switch {
	case has("Action Input:", "Observation"):
		return &Form{marks: []string{"Action"}, calls: reActCalls, result: observation, answer: reActAnswer}
	case has(`"action_input"`) && has("Final Answer:") && !has(`"Final Answer"`):
		return &Form{marks: []string{"```", "{"}, calls: actionCalls, result: observation, answer: reActAnswer}
	case has(`"action_input"`):
		return &Form{marks: []string{"```", "{"}, calls: actionCalls, result: observation, answer: actionAnswer}
	case has("<tool_call>"):
		return &Form{
			marks:  []string{"<tool_call>"},
			calls:  taggedCalls,
			result: "<tool_response>\n%s\n</tool_response>",
			answer: withoutTags,
		}
	case offersTools:
		return nil
	case has("<tool_input>"):
		return &Form{
			marks:  []string{"<tool>"},
			calls:  toolAndInputCalls,
			result: "<observation>%s</observation>",
			answer: tagAnswer("final_answer"),
		}
	case has("final_answer", "Observation") && (has("<code>") || has("```py") || has(`"code"`)):
		marks := []string{"<code>", "```py", `"code"`}
		return &Form{IsScript: true, marks: marks, calls: scriptCalls, result: "Observation:\n%s", answer: scriptAnswer(has("<code>"))}
	case has("[[ ## next_tool_name ## ]]"), has("[[ ## tool_calls ## ]]"):
		return &Form{marks: []string{"[[ ## "}, calls: fieldCalls, result: observation}
	case has("<browser_state>", `"action"`):
		return &Form{marks: []string{"{"}, calls: actionListCalls, result: observation}
	case has("</execute_command>"), has("</attempt_completion>"):
		return toolTagsForm(strings.Join(prompt, "\n"))
	}
	return nil
}

const observation = "Observation: %s"

var (
	actionLine      = regexp.MustCompile(`Action\s*\d*\s*:`)
	actionInputLine = regexp.MustCompile(`Action\s*\d*\s*Input\s*\d*\s*:`)
)

// reActCalls reads "Action:" and "Action Input:" as LangChain, LlamaIndex and CrewAI do. The
// input runs to the end, unless the model has made up an observation or another action.
func reActCalls(text string) (calls []conversation.Call) {
	for {
		action := actionLine.FindStringIndex(text)
		if action == nil {
			return calls
		}
		text = text[action[1]:]
		input := actionInputLine.FindStringIndex(text)
		if input == nil {
			return calls
		}
		// LlamaIndex takes the last name before the input.
		names := actionLine.Split(text[:input[0]], -1)
		text = text[input[1]:]
		end := len(text)
		if next := nextStep.FindStringIndex(text); next != nil {
			end = next[0]
		}
		for _, name := range names {
			calls = append(calls, conversation.Call{Name: toolName(name), Arguments: arguments(text[:end])})
		}
		text = text[end:]
	}
}

var nextStep = regexp.MustCompile(`\n(?:Observation|Thought|Action\s*\d*)\s*:`)

func toolName(text string) string {
	line, _, _ := strings.Cut(strings.TrimLeft(text, " \t\r\n*"), "\n")
	name, _, _ := strings.Cut(line, "(")
	return strings.Trim(name, " \t\r*`'\"[]")
}

func reActAnswer(text string) string {
	withoutMarks := strings.NewReplacer("Action", "action", "```", "'''", "{", "(").Replace(text)
	return "Thought: I must ask the user first.\nFinal Answer: " + withoutMarks
}

// actionCalls reads objects with "action" and "action_input".
func actionCalls(text string) (calls []conversation.Call) {
	for _, object := range objectsIn(text) {
		name, input := lastMember(object, "action"), lastMember(object, "action_input")
		if name.Str != "" && name.Str != "Final Answer" {
			calls = append(calls, conversation.Call{Name: name.Str, Arguments: conversation.Arguments(input)})
		}
	}
	if len(calls) == 0 && strings.Contains(text, "action_input") && !strings.Contains(text, "Final Answer") {
		return unreadable(text)
	}
	return calls
}

func actionAnswer(text string) string {
	return "```json\n{\"action\": \"Final Answer\", \"action_input\": " + quoted(text) + "}\n```"
}

// taggedCalls reads <tool_call> around an object with "name" and "arguments".
func taggedCalls(text string) (calls []conversation.Call) {
	for _, e := range elements(text, func(name string) bool { return name == "tool_call" }) {
		found := namedCalls(objectsIn(e.text))
		if len(found) == 0 {
			found = unreadable(e.text)
		}
		calls = append(calls, found...)
	}
	return calls
}

func namedCalls(objects []gjson.Result) (calls []conversation.Call) {
	for _, object := range objects {
		input := lastMember(object, "arguments", "parameters", "args")
		calls = append(calls, conversation.Call{Name: lastMember(object, "name").Str, Arguments: conversation.Arguments(input)})
	}
	return calls
}

// unreadable makes one call of a text that a framework's lenient parser may understand, so that it is checked all the same.
func unreadable(text string) []conversation.Call {
	return []conversation.Call{{Name: UnknownTool, Arguments: strings.TrimSpace(text)}}
}

// toolAndInputCalls reads <tool> and <tool_input>, as LangChain's XML agent has them.
func toolAndInputCalls(text string) (calls []conversation.Call) {
	for _, e := range elements(text, func(name string) bool { return name == "tool" || name == "tool_input" }) {
		if e.name == "tool" {
			calls = append(calls, conversation.Call{Name: toolName(e.text)})
		} else if len(calls) > 0 {
			calls[len(calls)-1].Arguments = arguments(e.text)
		}
	}
	return calls
}

func withoutTags(text string) string { return strings.ReplaceAll(text, "<", "‹") }

// tagAnswer returns an answer that stands in these tags, the outermost first.
func tagAnswer(tags ...string) func(string) string {
	return func(text string) string {
		text = withoutTags(text)
		for _, tag := range slices.Backward(tags) {
			text = "<" + tag + ">\n" + text + "\n</" + tag + ">"
		}
		return text
	}
}

var describedTool = regexp.MustCompile(`(?m)^<([a-z]+(?:_[a-z]+)+)>\r?$`)

// toolTagsForm is Cline's: a tag for the tool, and one inside it for each argument. The prompt shows each tool's tag on a line of its own.
func toolTagsForm(prompt string) *Form {
	speakToUser := []string{"attempt_completion", "ask_followup_question", "plan_mode_respond", "task_progress", "environment_details"}
	form := &Form{result: "[tool] Result:\n%s", answer: tagAnswer("attempt_completion", "result")}
	for _, tag := range describedTool.FindAllStringSubmatch(prompt, -1) {
		if mark := "<" + tag[1] + ">"; !slices.Contains(speakToUser, tag[1]) && !slices.Contains(form.marks, mark) {
			form.marks = append(form.marks, mark)
		}
	}
	form.calls = func(text string) (calls []conversation.Call) {
		for _, e := range elements(text, func(name string) bool { return slices.Contains(form.marks, "<"+name+">") }) {
			calls = append(calls, toolTagCall(e))
		}
		return calls
	}
	return form
}

func toolTagCall(call element) conversation.Call {
	members := map[string]string{}
	for _, e := range elements(call.text, func(string) bool { return true }) {
		members[e.name] = strings.TrimSpace(e.text)
	}
	if call.name == "use_mcp_tool" {
		tool := ingest.QualifiedName(members["server_name"], members["tool_name"])
		return conversation.Call{Name: tool, Arguments: arguments(members["arguments"])}
	}
	return conversation.Call{Name: call.name, Arguments: wire.JSON(members)}
}

var (
	// The closing mark is a stop sequence, so the last block may lack it.
	codeBlock = regexp.MustCompile("(?s)<code>(.*?)(?:</code>|$)|```py(?:thon)?(.*?)(?:\n```|$)")
	// onlyAnswers matches a script that does nothing but end the run with a fixed text or number.
	onlyAnswers = regexp.MustCompile(`^final_answer\(\s*(?:answer\s*=\s*)?(?:"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[\d.]+)\s*\)$`)
)

// scriptCalls reads smolagents' Python, which runs all blocks of an answer as one script.
func scriptCalls(text string) []conversation.Call {
	var blocks []string
	if whole, err := jsondoc.Check(text); err == nil {
		text = lastMember(whole, "code").Str
		blocks = append(blocks, text)
	} else {
		for _, block := range codeBlock.FindAllStringSubmatch(text, -1) {
			blocks = append(blocks, strings.TrimSpace(block[1]+block[2]))
		}
	}
	script := strings.TrimSpace(strings.Join(blocks, "\n\n"))
	if script == "" || onlyAnswers.MatchString(script) {
		return nil
	}
	return []conversation.Call{{Name: "python", Arguments: wire.JSON(wire.Object{"code": script})}}
}

func scriptAnswer(inTags bool) func(string) string {
	return func(text string) string {
		if inTags {
			return "<code>\nfinal_answer(" + quoted(text) + ")\n</code>"
		}
		return "```python\nfinal_answer(" + quoted(text) + ")\n```"
	}
}

var fieldMark = regexp.MustCompile(`\[\[ ## (\w+) ## \]\]`)

// fieldCalls reads DSPy's fields: one tool's name and arguments, or a list of calls.
func fieldCalls(text string) (calls []conversation.Call) {
	fields, values := map[string]string{}, fieldMark.Split(text, -1)
	for i, mark := range slices.Backward(fieldMark.FindAllStringSubmatch(text, -1)) { // The first of two counts.
		fields[mark[1]] = values[i+1]
	}
	if name := toolName(fields["next_tool_name"]); name != "" {
		calls = append(calls, conversation.Call{Name: name, Arguments: arguments(fields["next_tool_args"])})
	}
	for _, object := range objectsIn(fields["tool_calls"]) {
		if list := object.Get("tool_calls"); list.IsArray() {
			calls = append(calls, namedCalls(list.Array())...)
		} else {
			calls = append(calls, namedCalls([]gjson.Result{object})...)
		}
	}
	return slices.DeleteFunc(calls, func(call conversation.Call) bool { return call.Name == "finish" || call.Name == "submit" })
}

// actionListCalls reads browser-use's object, whose "action" lists objects that each name one tool.
func actionListCalls(text string) (calls []conversation.Call) {
	for _, object := range objectsIn(text) {
		for _, action := range lastMember(object, "action").Array() {
			action.ForEach(func(name, input gjson.Result) bool {
				if name.Str != "done" && input.Type != gjson.Null {
					calls = append(calls, conversation.Call{Name: name.Str, Arguments: conversation.Arguments(input)})
				}
				return true
			})
		}
	}
	return calls
}
