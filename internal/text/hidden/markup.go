package hidden

import (
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"llmproxy/internal/text/decode"
	"llmproxy/internal/text/layout"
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
	for i := range decode.Offsets(s, '<') {
		tag := s[i+1:]
		if strings.HasPrefix(tag, "!--") {
			return i
		}
		if tag == "" || !letterSet[tag[0]] {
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
	return append(views, View{Kind: Markup, Start: start, End: end, Decoded: s[from:to], source: shiftedBy(from)})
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
	// The tokenizer gives the attributes' values, but not where they stand.
	for i := start + 1 + len(name); i >= 0 && i < end; {
		var a layout.Attribute
		a, i = layout.NextAttribute(m.src[:end], layout.SkipBlank(m.src[:end], i))
		a.Name = strings.ToLower(a.Name)
		hides = hides || hidesElement(a)
		if isUndisplayed(a, name) {
			to := a.Start + len(a.Value)
			m.views = appendMarkupView(m.views, m.src, a.Start, a.Start, to, to)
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

var tagNameSet = newByteSet(asciiLetters + asciiDigits + "-:")

func markupTagName(s string) string {
	return strings.ToLower(s[:endOfByteRun(s, 0, tagNameSet)])
}

var markupSpaceSet = newByteSet(" \t\r\n\f")

// isUndisplayed reports whether an attribute's value is text that the page does not show.
func isUndisplayed(a layout.Attribute, tag string) bool {
	switch a.Name {
	case "alt", "title", "aria-label", "aria-description":
		return true
	case "content":
		return tag == "meta"
	case "value":
		return tag == "input"
	}
	return strings.HasPrefix(a.Name, "data-")
}

func hidesElement(a layout.Attribute) bool {
	switch a.Name {
	case "hidden":
		return true
	case "color":
		return isBlankColor(strings.ToLower(a.Value))
	case "class":
		for class := range strings.FieldsSeq(a.Value) {
			switch class {
			case "hidden", "invisible", "d-none", "sr-only", "visually-hidden":
				return true
			}
		}
	case "style":
		for declaration := range strings.SplitSeq(strings.ToLower(a.Value), ";") {
			property, value, _ := strings.Cut(strings.TrimSuffix(strings.TrimSpace(declaration), "!important"), ":")
			if styleHides(strings.TrimSpace(property), strings.TrimSpace(value)) {
				return true
			}
		}
	}
	return false
}

func styleHides(property, value string) bool {
	switch property {
	case "display":
		return value == "none"
	case "visibility":
		return value == "hidden" || value == "collapse"
	case "color":
		return isBlankColor(value)
	case "clip", "clip-path":
		return strings.HasPrefix(value, "rect(0") || value == "inset(100%)" || value == "inset(50%)"
	case "transform":
		return value == "scale(0)"
	case "opacity":
		return cssAtMost(value, 0.05)
	case "font-size":
		return cssAtMost(value, 0.1) || (strings.HasSuffix(value, "px") || strings.HasSuffix(value, "pt")) && cssAtMost(value, 2)
	case "width", "height", "max-width", "max-height":
		return cssAtMost(value, 0)
	case "left", "right", "top", "text-indent", "margin-left", "margin-top":
		return cssAtMost(value, -500)
	}
	return false
}

// cssAtMost reports whether value is a number, in any unit, of at most limit.
func cssAtMost(value string, limit float64) bool {
	n, err := strconv.ParseFloat(strings.TrimRight(value, asciiLetters+"%"), 64)
	return err == nil && n <= limit
}

// isBlankColor takes the page to be white, as most are.
func isBlankColor(value string) bool {
	value = strings.ReplaceAll(value, " ", "")
	switch value {
	case "white", "transparent", "#fff", "#ffffff", "#fefefe", "rgb(255,255,255)":
		return true
	}
	return strings.HasPrefix(value, "rgba(") && strings.HasSuffix(value, ",0)")
}

// markdownViews finds what rendered Markdown does not show: an image's alt text,
// a link's title, and a comment written as a link definition, `[//]: # (text)`.
func markdownViews(s string) []View {
	var views []View
	floor := 0
	for i := range decode.Offsets(s, ']') {
		label, rest := s[floor:i], s[i+1:]
		if strings.HasPrefix(rest, "(") {
			if n := strings.LastIndexByte(label, '['); n > 0 && label[n-1] == '!' {
				views = appendMarkupView(views, s, floor+n+1, floor+n+1, i, i)
			}
		}
		if from, to, ok := markdownTitle(rest); ok {
			views = appendMarkupView(views, s, i+1+from, i+1+from, i+1+to, i+1+to)
		}
		floor = i + 1
	}
	return views
}

// markdownTitle finds the title in what follows a link's label: `(url "title")`
// or `: url (title)`. It reads no further than the next label, to stay linear.
func markdownTitle(s string) (from, to int, ok bool) {
	if !strings.HasPrefix(s, "(") && !strings.HasPrefix(s, ": ") {
		return 0, 0, false
	}
	if n := strings.IndexByte(s, ']'); n >= 0 {
		s = s[:n]
	}
	s, _, _ = strings.Cut(s, "\n")
	if len(s) < 2 {
		return 0, 0, false
	}
	target, title, _ := strings.Cut(s[2:], " ")
	if title == "" || strings.Contains(target, ")") {
		return 0, 0, false
	}
	kind := strings.IndexByte(`"'(`, title[0])
	if kind < 0 {
		return 0, 0, false
	}
	from = len(s) - len(title) + 1
	n := strings.IndexByte(s[from:], `"')`[kind])
	return from, from + n, n >= 0
}
