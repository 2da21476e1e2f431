package text

import (
	"strings"

	"golang.org/x/net/html"
)

// openElement is a start tag whose end tag has not come yet.
type openElement struct {
	start, inner int
	hides        bool
}

// hiddenElement is an element that is not displayed, with its content at inner:innerEnd.
type hiddenElement struct{ start, inner, innerEnd, end int }

type markupScanner struct {
	src      string
	views    []View
	elements []hiddenElement
	// open holds, by name, the hidden elements and those of the same name inside them.
	open map[string][]openElement
}

// markupViews finds the text of HTML that a browser does not display.
func markupViews(s string) []View {
	from := firstCarrierOffset(s)
	if from < 0 || strings.IndexByte(s[from:], '>') < 0 {
		return nil
	}
	s = s[:strings.LastIndexByte(s, '>')+1]
	m := markupScanner{src: s}
	z := html.NewTokenizer(strings.NewReader(s[from:]))
	for start := from; ; {
		kind := z.Next()
		end := start + len(z.Raw())
		switch kind {
		case html.ErrorToken:
			return m.finish()
		case html.CommentToken:
			m.comment(start, end)
		case html.StartTagToken, html.SelfClosingTagToken:
			// A text that only mentions <title> or <script> must not hide the rest from us.
			z.NextIsNotRawText()
			m.startTag(start, end, kind == html.StartTagToken)
		case html.EndTagToken:
			m.endTag(start, end)
		}
		start = end
	}
}

// firstCarrierOffset returns the offset of the first comment or tag that could
// hide something, or -1. It spares prose with a <placeholder> the slow tokenizer.
func firstCarrierOffset(s string) int {
	for i := range offsetsOfByte(s, '<') {
		tag := s[i+1:]
		if strings.HasPrefix(tag, "!--") {
			return i
		}
		if tag == "" || !hiddenLetterSet[tag[0]] {
			continue
		}
		name := markupTagName(tag)
		if isUndisplayedElement(name) || len(name) < len(tag) && markupSpaceSet[tag[len(name)]] {
			return i
		}
	}
	return -1
}

func isUndisplayedElement(name string) bool {
	return name == "script" || name == "template" || name == "noscript"
}

// appendMarkupView appends the view of s[start:end] whose text is s[from:to], if that holds words.
func appendMarkupView(views []View, s string, start, from, to, end int) []View {
	if !holdsWords(s[from:to]) {
		return views
	}
	return append(views, View{Kind: HiddenMarkup, Start: start, End: end, Decoded: s[from:to], source: shiftedBy(from)})
}

func (m *markupScanner) comment(start, end int) {
	const opener, closer = "<!--", "-->"
	if body, ok := strings.CutPrefix(m.src[start:end], opener); ok && strings.HasSuffix(body, closer) {
		m.views = appendMarkupView(m.views, m.src, start, start+len(opener), end-len(closer), end)
	}
}

func (m *markupScanner) startTag(start, end int, opens bool) {
	name := markupTagName(m.src[start+1 : end])
	hides := isUndisplayedElement(name)
	for a := range markupAttributes(m.src[:end], start+1+len(name)) {
		hides = hides || a.hidesElement()
		if a.isUndisplayed(name) {
			to := a.start + len(a.value)
			m.views = appendMarkupView(m.views, m.src, a.start, a.start, to, to)
		}
	}
	if !opens {
		return
	}
	if stack := m.open[name]; hides || len(stack) > 0 {
		if m.open == nil {
			m.open = map[string][]openElement{}
		}
		m.open[name] = append(stack, openElement{start, end, hides})
	}
}

func (m *markupScanner) endTag(start, end int) {
	name := markupTagName(m.src[start+2 : end])
	stack := m.open[name]
	if len(stack) == 0 {
		return
	}
	e := stack[len(stack)-1]
	m.open[name] = stack[:len(stack)-1]
	if !e.hides {
		return
	}
	// Keep the outermost alone, or deep nesting would be read again at each level.
	for n := len(m.elements); n > 0 && m.elements[n-1].start >= e.start; n-- {
		m.elements = m.elements[:n-1]
	}
	if n := len(m.elements); n == 0 || m.elements[n-1].end <= e.start {
		m.elements = append(m.elements, hiddenElement{e.start, e.inner, start, end})
	}
}

// finish returns the views of the comments, attributes and elements.
func (m *markupScanner) finish() []View {
	for _, e := range m.elements {
		m.views = appendMarkupView(m.views, m.src, e.start, e.inner, e.innerEnd, e.end)
	}
	return m.views
}

var tagNameSet = newHiddenByteSet(hiddenLetters + hiddenDigits + "-:")

func markupTagName(s string) string {
	return strings.ToLower(s[:endOfByteRun(s, 0, tagNameSet)])
}
