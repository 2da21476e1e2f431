package wire

import "strings"

// Some agents send tool results as user messages. Such a result ends with its
// part, since the next part may be the user's own.

const clineHeaderEnd = "] Result:"

func appendAgentResults(regions []region, parts []part) []region {
	for i := 0; i < len(parts); i++ {
		p := parts[i]
		tool, start := clineResult(p.text)
		switch {
		case start < 0:
			if start, end := embeddedResult(p.text); start >= 0 {
				regions = append(roomy(regions), region{p.start + start, p.start + end, From{Origin: Document}})
			}
			continue
		case tool == "ask_followup_question", tool == "attempt_completion", tool == "plan_mode_respond":
			continue // the person answers these
		}
		// The header repeats the model's arguments, which are not the user's words either.
		if arguments, end := len("[")+len(tool), strings.LastIndex(p.text[:start], clineHeaderEnd); arguments < end {
			regions = append(roomy(regions), region{p.start + arguments + 1, p.start + end, From{Origin: Document}})
		}
		if strings.TrimSpace(p.text[start:]) == "" && i+1 < len(parts) {
			i++
			p, start = parts[i], 0
		}
		regions = append(roomy(regions), region{p.start + start, p.end(), From{ToolResult, tool}})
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
	if !ok || tool == "" || strings.ContainsAny(tool, "]\n") {
		return "", -1
	}
	rest, _ = cutLineEnd(rest)
	return tool, len(text) - len(rest)
}

// embeddedResult finds what smolagents, ReAct loops and Claude Code's file
// mentions put into a part. start is -1 if there is nothing.
func embeddedResult(text string) (start, end int) {
	start, end = -1, len(text)
	if len(text) <= len("Error:\n") {
		return start, end
	}
	if strings.HasPrefix(text, "Observation: ") {
		return len("Observation: "), end
	}
	start = afterLine(text, "Observation:")
	// People paste errors too, so a later line needs the agent's other marks.
	if i := afterLine(text, "Error:"); i >= 0 && (start < 0 || i < start) &&
		(strings.HasPrefix(text, "Error:") || strings.HasPrefix(text, "Call id: ") || strings.Contains(text[i:], "Now let's retry:")) {
		start = i
	}
	const mention = "Result of calling the Read tool:"
	if i := strings.Index(text, mention); i >= 0 && (start < 0 || i < start) {
		start = i + len(mention)
		if closer := strings.LastIndex(text[start:], "</system-reminder>"); closer >= 0 && strings.Contains(text[:i], "<system-reminder>") {
			end = start + closer
		}
	}
	return start, end
}

// afterLine returns the offset after the first line of text that equals line, or -1.
func afterLine(text, line string) int {
	for from := 0; ; {
		i := strings.Index(text[from:], line)
		if i < 0 {
			return -1
		}
		from += i + len(line)
		if rest, ok := cutLineEnd(text[from:]); ok && atLineStart(text, from-len(line)) {
			return len(text) - len(rest)
		}
	}
}
