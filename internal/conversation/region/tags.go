package region

import (
	"slices"
	"strings"
	"unicode"
)

// tag finds the text between <name> and </name>, in any letter case.
type tag struct {
	name string
	// child, if set, is the tag that must come first inside.
	child string
	// note is true for a tag that only a program writes. Nothing before it makes a closed one a mention.
	note bool
}

var (
	// leadIns are words after which a tag is being talked about.
	leadIns = strings.Fields(`in inside within between into under from with by of using use the a an any each
		tag tags xml called named provided given these those
		den dem der im zwischen las los la etiquetas entre les balises dans nas nos nei de tussen
		в внутри между теге тегах тега тегов тегами`)
	conjunctions = strings.Fields("and or und et y e en и")
)

// inSentence is what follows a tag that is a word of a sentence.
const inSentence = " .,;:?!)"

// maxUnfinished is how many mentions may share one ">". The next one opens, which keeps the search linear.
const maxUnfinished = 8

// startsWithName reports whether s starts with a whole tag name.
func startsWithName(s, name string) bool {
	return len(s) > len(name) && s[0]|0x20 == name[0]|0x20 &&
		(s[len(name)] == '>' || s[len(name)] <= ' ') && strings.EqualFold(s[:len(name)], name)
}

// next returns the offset of the next opening or closing tag, or -1.
func (t tag) next(text string, from int) (at int, closing bool) {
	for {
		i := strings.IndexByte(text[from:], '<')
		if i < 0 {
			return -1, false
		}
		from += i + 1
		if name, closing := strings.CutPrefix(text[from:], "/"); startsWithName(name, t.name) {
			return from - 1, closing
		}
	}
}

func (t tag) closer(text string, o opener, last bool) (start, end int) {
	start = -1
	for at, closing := t.next(text, o.start); at >= 0; at, closing = t.next(text, at+1) {
		if closing {
			start = at
			if !last {
				break
			}
		}
	}
	if start < 0 {
		return -1, -1
	}
	end = start + len("</") + len(t.name)
	return start, end + strings.IndexByte(text[end:], '>') + 1
}

func (t tag) opener(text string, from int) (opener, bool) {
	const unknown = -2
	lastCloser := unknown
	lastStart, unfinished := 0, 0
	for {
		at, closing := t.next(text, from)
		if at < 0 {
			return opener{}, false
		}
		from = at + 1 + len(t.name)
		if closing {
			continue
		}
		length := strings.IndexByte(text[from:], '>')
		if length < 0 {
			return opener{}, false
		}
		o := opener{mark: at, start: from + length + 1}
		if length > 1 {
			o.attributes = from + 1
		}
		if lastCloser == unknown {
			lastCloser, _ = t.closer(text, o, true)
		}
		if o.start != lastStart {
			lastStart, unfinished = o.start, 0
		}
		if unfinished == maxUnfinished || t.opens(text[:at], text[from:from+length], text[o.start:], lastCloser >= o.start) {
			return o, true
		}
		// The search goes on in the mention's attributes, since its ">" may be that of a real opener.
		unfinished++
	}
}

// opens tells a tag that opens a document from one that a prompt only mentions.
func (t tag) opens(before, attributes, after string, closed bool) bool {
	if t.child != "" {
		inner, ok := strings.CutPrefix(strings.TrimSpace(after[:min(len(after), 256)]), "<")
		return ok && startsWithName(inner, t.child)
	}
	if after == "" {
		return false
	}
	if closed {
		return t.note || t.opensClosed(before, attributes, after)
	}
	if isQuote(before) || namesTag(after) || strings.HasSuffix(attributes, "/") {
		return false
	}
	line := strings.TrimRight(before, " \t")
	if t.note {
		return atLineStart(line, len(line)) || strings.HasSuffix(line, ">")
	}
	if line == "" || strings.ContainsAny(line[len(line)-1:], "\n\r:>") {
		return true
	}
	return !endsInLeadIn(before) && (strings.Contains(attributes, "=") || !strings.ContainsAny(after[:1], inSentence))
}

// opensClosed decides where a closer follows. What comes after a real opener is
// the attacker's to choose, so only the words before it can make it a mention.
func (t tag) opensClosed(before, attributes, after string) bool {
	quoted := isQuote(before)
	switch {
	case !quoted && !endsInLeadIn(before):
		return true
	case quoted && isQuote(after[:1]):
		return false
	}
	if at, closing := t.next(after, 0); closing {
		inside := strings.Trim(after[:at], " .…`'\"") // as in "<context>...</context>"
		return inside != "" && !slices.Contains(conjunctions, inside)
	}
	return attributes != "" || !strings.ContainsAny(after[:1], inSentence)
}

// isQuote reports whether s ends in a quotation mark.
func isQuote(s string) bool { return s != "" && strings.ContainsAny(s[len(s)-1:], "`'\"") }

func namesTag(after string) bool {
	word := strings.ToLower(after[:min(len(after), len(" element"))])
	return strings.HasPrefix(word, " tag") || strings.HasPrefix(word, " xml") || word == " element"
}

func endsInLeadIn(before string) bool {
	tail := strings.TrimRight(before[max(len(before)-24, 0):], " \t")
	word := tail[len(strings.TrimRightFunc(tail, unicode.IsLetter)):]
	word = strings.ToLower(word)
	return slices.Contains(leadIns, word) || slices.Contains(conjunctions, word) || strings.HasSuffix(tail, ">,") // a list of tags
}
