package links

import "cmp"

// codeTracker follows Markdown's code blocks and spans. Where renderers could disagree, text is not code.
type codeTracker struct {
	// indent counts the spaces that the line starts with, and begun is true once it has anything else.
	indent int
	begun  bool
	// run is the backticks or tildes that were read last, and escaped is true after a backslash.
	run     fence
	escaped bool
	// opening is the fence that this line starts with, and block the one that is open.
	opening, block fence
	// span is the length of the run of backticks that opened a span in this line; 0 for none.
	span int
}

// fence is a run of one character.
type fence struct {
	mark           byte
	length, indent int
	startsLine     bool
}

func (t *codeTracker) inBlock() bool { return t.block.length > 0 }

// closesSpan takes the next byte, and reports whether a code span ended before it.
func (t *codeTracker) closesSpan(c byte) (closes bool) {
	if t.run.length > 0 && c != t.run.mark {
		closes = t.endRun()
	}
	switch {
	case c == '\n':
		*t = codeTracker{block: cmp.Or(t.opening, t.block)}
		return closes
	case c == ' ' && !t.begun:
		t.indent++
		return closes
	case (c == '`' || c == '~') && !t.escaped:
		if t.run.length == 0 {
			t.run = fence{mark: c, indent: t.indent, startsLine: !t.begun}
		}
		t.run.length++
	}
	if !t.begun && t.indent < t.block.indent {
		t.block = fence{} // The list item that held the block has ended.
		t.run = fence{}
	}
	t.begun = true
	t.escaped = c == '\\' && !t.escaped && t.span == 0
	return closes
}

func (t *codeTracker) endRun() (closesSpan bool) {
	const shortestFence, deepestFence = 3, 3
	run := t.run
	t.run = fence{}
	switch {
	case t.inBlock():
		if run.startsLine && run.mark == t.block.mark && run.length >= t.block.length {
			t.block = fence{}
		}
	case run.startsLine && run.length >= shortestFence && run.indent <= deepestFence:
		t.opening = run
	case run.mark != '`':
	case t.span == run.length:
		t.span = 0
		return true
	default:
		t.opening = fence{} // A line with more backticks opens no block.
		t.span = cmp.Or(t.span, run.length)
	}
	return false
}
