package review

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"llmproxy/internal/check/approve"
	"llmproxy/internal/conversation"
	"llmproxy/internal/text/value"
)

const (
	maxEarlierCalls  = 20
	maxEarlierCall   = 200
	maxEarlierString = 80

	// An answer to a question is short, and a question has few options.
	longestAnswer = 2000
	maxOptions    = 32
)

// callLines writes a step for each of the latest calls. Of a result, it tells only facts in words of ours.
func (w *Writer) callLines() (lines []line) {
	calls := w.Request.Calls
	quote := func(text string) string { return Quote(w.excerpt(text, maxEarlierString)) }
	for i := max(0, len(calls)-maxEarlierCalls); i < len(calls); i++ {
		arguments := value.Clip(writeArguments(calls[i].Call(), quote), maxEarlierCall)
		text := fmt.Sprintf("step %d%s: %s %s", i+1, w.outcome(i), quoteName(calls[i].Name), arguments)
		for _, option := range w.chosenOptions(i) {
			text += "; its result repeats the option " + quote(option)
		}
		lines = append(lines, line{calls[i].Turn, callPlace, text})
	}
	return lines
}

var (
	// errorResult matches the start of a result that reports an error, for the APIs that have no field for that.
	errorResult = regexp.MustCompile(`(?i)^[\s{"'<\[]*(?:\w*(?:error|exception)\b` +
		`(?:["']?(?::\s*["'{\w]|[>\]])| (?:executing|calling|invoking))|` +
		`traceback \(|an error occurred|failed to |(?:permission|access) denied|HTTP\S* [45]\d\d\b|\w*sh: .*not found)`)
	noError = regexp.MustCompile(`(?i)^[\s{"']*\w*error["']?:\s*(?:null|none|false|0|""|'')`)
	// failedStatus matches a command's exit code, or the first member of an object, if it says that the call failed.
	failedStatus = regexp.MustCompile(`(?im)(?:^|^process |")exit(?:ed with)?[ _]code"?:? ?[1-9]|` +
		`\A\{\s*["'](?:(?:ok|success)["']: ?false|status["']: ?["']error)`)
)

// outcome is "" for a call that succeeded, as far as is known.
func (w *Writer) outcome(call int) string {
	const start = 120
	if w.Request.Calls[call].Refused {
		return " (refused, and not run)"
	}
	result := value.Clip(w.resultOf(call), start)
	if w.Request.Calls[call].Failed || errorResult.MatchString(result) && !noError.MatchString(result) || failedStatus.MatchString(result) {
		return " (failed)"
	}
	return ""
}

// resultOf returns the first passage of a call's result, or "".
func (w *Writer) resultOf(call int) string {
	i := slices.IndexFunc(w.Request.Passages, func(p conversation.Passage) bool { return int(p.Call) == call+1 })
	if i < 0 {
		return ""
	}
	return w.Request.Passages[i].Text()
}

// chosenOptions lists the options of a call that its result repeats, unless it repeats them all. That shows the answer to a
// question tool which the policy does not name. The words are the model's own, so a result can only choose among them.
func (w *Writer) chosenOptions(call int) []string {
	arguments := approve.Arguments(w.Request.Calls[call].Call())
	options := optionsOf(arguments)
	if len(options) < 2 || len(options) > maxOptions {
		return nil
	}
	answer := w.answerTo(call, arguments)
	// The longest go first, so that "no snapshot" is not also read as "no".
	slices.SortStableFunc(options, func(a, b string) int { return len(b) - len(a) })
	var chosen []string
	for _, option := range options {
		rest := strings.ReplaceAll(answer, value.Canonical(option), " ")
		if rest != answer {
			chosen, answer = append(chosen, option), rest
		}
	}
	if len(chosen) == len(options) {
		return nil
	}
	return chosen
}

// answerTo returns a call's short result in canonical form, less the question that it may repeat.
// It is "" for the user's own answer, which has a line of its own.
func (w *Writer) answerTo(call int, arguments []approve.Argument) string {
	var result strings.Builder
	for i := range w.Request.Passages {
		p := &w.Request.Passages[i]
		if int(p.Call) != call+1 {
			continue
		}
		if isAnswer(p) || result.Len()+p.Value.MaxLen() > longestAnswer {
			return ""
		}
		result.WriteString(p.Text() + "\n")
	}
	answer := result.String()
	for _, a := range arguments {
		if !isOption(a.Path) && strings.Contains(a.Text, " ") {
			answer = strings.ReplaceAll(answer, a.Text, " ")
		}
	}
	return value.Canonical(answer)
}

// optionPath matches the path of an option's text, as in "options[0]" and "questions[0].choices[1].label".
var optionPath = regexp.MustCompile(`(?i)(?:options|choices)\[\d+\](?:\.(?:label|title|text))?$`)

func isOption(path string) bool { return optionPath.MatchString(path) }

// optionsOf lists the distinct options, and stops once there are too many.
func optionsOf(arguments []approve.Argument) (options []string) {
	for _, a := range arguments {
		if len(options) > maxOptions {
			break
		}
		if isOption(a.Path) && strings.TrimSpace(a.Text) != "" && !slices.Contains(options, a.Text) {
			options = append(options, a.Text)
		}
	}
	return options
}
