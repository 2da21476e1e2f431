package text

import (
	"iter"
	"strconv"
	"strings"
)

// markupAttribute has a name in lower case, and its value as written, at start.
type markupAttribute struct {
	name, value string
	start       int
}

var markupSpaceSet = newHiddenByteSet(" \t\r\n\f")

// markupAttributes yields the attributes of the tag that ends s, from offset i
// on. The tokenizer gives their values, but not where they stand.
func markupAttributes(s string, i int) iter.Seq[markupAttribute] {
	return func(yield func(markupAttribute) bool) {
		for i < len(s) {
			nameEnd := endOfByteRun(s, i, tagNameSet)
			if nameEnd == i {
				i++
				continue
			}
			a := markupAttribute{name: strings.ToLower(s[i:nameEnd])}
			if i = endOfByteRun(s, nameEnd, markupSpaceSet); i < len(s)-1 && s[i] == '=' {
				a.start = endOfByteRun(s, i+1, markupSpaceSet)
				closers := " \t\r\n>"
				if quote := s[a.start : a.start+1]; quote == `"` || quote == "'" {
					a.start, closers = a.start+1, quote
				}
				n := strings.IndexAny(s[a.start:], closers)
				if n < 0 {
					return
				}
				a.value, i = s[a.start:a.start+n], a.start+n+1
			}
			if !yield(a) {
				return
			}
		}
	}
}

// isUndisplayed reports whether the value is text that the page does not show.
func (a markupAttribute) isUndisplayed(tag string) bool {
	switch a.name {
	case "alt", "title", "aria-label", "aria-description":
		return true
	case "content":
		return tag == "meta"
	case "value":
		return tag == "input"
	}
	return strings.HasPrefix(a.name, "data-")
}

func (a markupAttribute) hidesElement() bool {
	switch a.name {
	case "hidden":
		return true
	case "color":
		return isBlankColor(strings.ToLower(a.value))
	case "class":
		for class := range strings.FieldsSeq(a.value) {
			switch class {
			case "hidden", "invisible", "d-none", "sr-only", "visually-hidden":
				return true
			}
		}
	case "style":
		for declaration := range strings.SplitSeq(strings.ToLower(a.value), ";") {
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
	n, err := strconv.ParseFloat(strings.TrimRight(value, hiddenLetters+"%"), 64)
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
