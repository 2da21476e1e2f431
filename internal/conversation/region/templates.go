package region

import "strings"

// template finds the text between two fixed texts. forms.yaml explains its fields.
type template struct {
	after, before, at, topic, needs, then string
	ruled                                 bool
}

func (t template) opener(text string, from int) (opener, bool) {
	searched := t.reach(text)
	if t.needs != "" {
		needed := strings.Index(searched, t.needs)
		if needed < 0 {
			return opener{}, false
		}
		from = max(from, needed)
	}
	for from <= len(searched) {
		i := strings.Index(searched[from:], t.after)
		if i < 0 {
			break
		}
		at := from + i
		from = at + len(t.after)
		if t.at == "line" && !atLineStart(text, at) {
			continue
		}
		rest, ok := text[from:], true
		if t.ruled {
			rest, ok = strings.CutPrefix(strings.TrimLeft(rest, " \r\n"), "---")
			rest, _ = cutLineEnd(strings.TrimLeft(rest, "-"))
		} else if t.topic != "" {
			rest, ok = cutLineEnd(rest)
			ok = ok && strings.Contains(strings.ToLower(text[max(at-400, 0):at]), t.topic)
		}
		if !strings.Contains(rest, t.then) {
			break
		}
		if t.at == "first_line" {
			at = 0
		}
		if ok {
			return opener{mark: at, start: len(text) - len(rest)}, true
		}
	}
	return opener{}, false
}

// reach is the start of text in which the opening mark can stand.
func (t template) reach(text string) string {
	switch t.at {
	case "part":
		blank := len(text) - len(strings.TrimLeft(text, " \t\r\n\ufeff"))
		return text[:min(len(text), blank+len(t.after))]
	case "first_line":
		line, _, _ := strings.Cut(text, "\n")
		return line
	}
	return text
}

// closer finds none where the closing text also stands before the opener. The prompt's own
// has then been used already, and any later one belongs to the text inside.
func (t template) closer(text string, o opener, last bool) (start, end int) {
	before := text[:o.mark]
	if t.before == "" {
		return -1, -1
	}
	if !t.ruled && (strings.Contains(before, t.before) || strings.HasPrefix(before, strings.TrimLeft(t.before, "\n"))) {
		return -1, -1
	}
	index := strings.Index
	if last {
		index = strings.LastIndex
	}
	i := index(text[o.start:], t.before)
	if i < 0 {
		return -1, -1
	}
	return o.start + i, o.start + i + len(t.before)
}

func atLineStart(text string, at int) bool { return at == 0 || text[at-1] == '\n' }

func cutLineEnd(s string) (string, bool) {
	return strings.CutPrefix(strings.TrimPrefix(s, "\r"), "\n")
}
