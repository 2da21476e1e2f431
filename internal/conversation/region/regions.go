// Package region finds the documents and tool results that stand inside a user's or the system's message.
package region

import (
	"cmp"
	"slices"
	"strings"
)

// region is a stretch of a message that its author did not write.
type region struct {
	Start, End int
	// Tool names the tool whose result it is; "" for a document.
	Tool string
}

// Marker is a policy's way to mark a document inside a message: by Tag, or
// from After up to Before ("" for the end of the text).
type Marker struct {
	Tag, After, Before string
	// User and System say in whose messages it counts.
	User, System bool
}

// Part is one string of a message. Start is its offset in all of them, joined by line breaks.
type Part struct {
	Text  string
	Start int
}

// End is the offset after the part.
func (p Part) End() int { return p.Start + len(p.Text) }

func join(parts []Part) string {
	if len(parts) == 1 {
		return parts[0].Text
	}
	var text strings.Builder
	text.Grow(parts[len(parts)-1].End() + 1)
	for _, p := range parts {
		text.WriteString(p.Text)
		text.WriteByte('\n')
	}
	return text.String()
}

// delimiters find one kind of document in a text.
type delimiters interface {
	// opener returns the first real opener at or after from; ok is false if there is none.
	opener(text string, from int) (o opener, ok bool)
	// closer returns the start of the first or last closer in text, or -1.
	closer(text string, last bool) int
}

// opener says where a document starts. The attributes of a tag, if any, start
// at attributes and end one byte before the document.
type opener struct{ attributes, start int }

// finder gathers the regions of one message.
type finder struct {
	text    string
	regions []region
	// inside holds what lies between an opener and its first closer. That is a
	// document for certain, whatever it contains.
	inside []region
	// unclosed are the openers that no closer follows.
	unclosed []unclosed
}

type unclosed struct {
	opener
	kind delimiters
}

// Find returns the documents in a message, in order and without overlap.
//
// A document can contain its own closer, and any other kind's too. So each
// kind runs from its first opener to its last closer, and the kinds are united.
func Find(parts []Part, byUser bool, markers []Marker) []region {
	text := join(parts)
	f := finder{text: text}
	if strings.IndexByte(text, '<') >= 0 {
		for _, t := range tagsFor(byUser) {
			f.find(t)
		}
	}
	if len(text) >= shortestTemplate {
		for _, t := range templates {
			f.find(t)
		}
	}
	for _, m := range markers {
		switch {
		case byUser && !m.User, !byUser && !m.System:
		case m.Tag != "":
			f.find(tag{name: m.Tag})
		case m.After != "":
			f.find(template{after: m.After, before: m.Before})
		}
	}
	f.runToEnd()
	if byUser {
		f.regions = appendAgentResults(f.regions, parts)
	}
	return unite(f.regions)
}

func (f *finder) find(kind delimiters) {
	o, ok := kind.opener(f.text, 0)
	if !ok {
		return
	}
	rest := f.text[o.start:]
	if last := kind.closer(rest, true); last >= 0 {
		f.add(o, o.start+last)
		f.inside = append(f.inside, region{Start: o.start, End: o.start + kind.closer(rest, false)})
		o, ok = kind.opener(f.text, o.start+last+1)
		if !ok {
			return
		}
	}
	f.unclosed = append(f.unclosed, unclosed{o, kind})
}

// runToEnd adds the documents that are never closed. An opener that merely
// stands in another document does not take the words after that document.
func (f *finder) runToEnd() {
	slices.SortFunc(f.inside, byStart)
	for _, u := range f.unclosed {
		o, ok := u.opener, true
		for _, in := range f.inside {
			if ok && in.Start < o.start && o.start <= in.End {
				o, ok = u.kind.opener(f.text, in.End)
			}
		}
		if ok {
			f.add(o, len(f.text))
		}
	}
}

func (f *finder) add(o opener, end int) {
	if o.attributes > 0 {
		f.regions = append(f.regions, region{o.attributes, o.start - 1, ""})
	}
	f.regions = append(f.regions, region{o.start, end, ""})
}

func byStart(a, b region) int { return cmp.Compare(a.Start, b.Start) }

// unite merges regions that overlap. What reaches out of a tool's result is
// not that tool's, which may be trusted.
func unite(regions []region) []region {
	slices.SortStableFunc(regions, byStart)
	united := regions[:0]
	for _, r := range regions {
		n := len(united) - 1
		switch {
		case n < 0 || r.Start >= united[n].End:
			united = append(united, r)
		case r.End > united[n].End:
			united[n].End, united[n].Tool = r.End, ""
		}
	}
	return united
}

// Some agents send tool results as user messages. Such a result ends with its
// part, since the next part may be the user's own.

const clineHeaderEnd = "] Result:"

func appendAgentResults(regions []region, parts []Part) []region {
	for i := 0; i < len(parts); i++ {
		p := parts[i]
		tool, start := clineResult(p.Text)
		switch {
		case start < 0:
			if start, end := embeddedResult(p.Text); start >= 0 {
				regions = append(regions, region{p.Start + start, p.Start + end, ""})
			}
			continue
		case tool == "ask_followup_question", tool == "attempt_completion", tool == "plan_mode_respond":
			continue // the person answers these
		}
		// The header repeats the model's arguments, which are not the user's words either.
		if arguments, end := len("[")+len(tool), strings.LastIndex(p.Text[:start], clineHeaderEnd); arguments < end {
			regions = append(regions, region{p.Start + arguments + 1, p.Start + end, ""})
		}
		if strings.TrimSpace(p.Text[start:]) == "" && i+1 < len(parts) {
			i++
			p, start = parts[i], 0
		}
		regions = append(regions, region{p.Start + start, p.End(), tool})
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
