package approve

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"llmproxy/internal/text/value"
)

// A notice shows this much. It says so where there is more.
const (
	maxValues       = 20
	maxValueBytes   = 300
	maxCommandBytes = 4000
)

// Held is a call that waits for approval.
type Held struct {
	Tool   string
	Values []value.Named
	// Why is a sentence of ours, and Code the one that allows the call.
	Why, Code string
}

// Notice is the message that the user gets in place of the calls.
func Notice(calls []Held) string {
	var out strings.Builder
	out.WriteString("llmproxy held back an action that you may not have asked for.")
	for i, c := range calls {
		if i > 0 {
			out.WriteString("\n")
		}
		fmt.Fprintf(&out, "\n%s%s\n%s\nTo allow it, reply: approve %s", Name(c.Tool), shown(c.Values), c.Why, c.Code)
	}
	return out.String()
}

func shown(values []value.Named) string {
	var parts []string
	for _, v := range values {
		limit := maxValueBytes
		if v.Kind == value.KindCommand {
			limit = maxCommandBytes
		}
		part := strings.TrimSpace(Name(v.Argument) + " " + code(value.Clip(v.Text, limit)))
		if len(v.Text) > limit {
			part += fmt.Sprintf(" (%d more bytes are not shown)", len(v.Text)-limit)
		}
		parts = append(parts, part)
	}
	if len(parts) > maxValues {
		parts = append(parts[:maxValues], fmt.Sprintf("and %d more values", len(parts)-maxValues))
	}
	if len(parts) == 0 {
		return ""
	}
	return ": " + strings.Join(parts, ", ")
}

var plainName = regexp.MustCompile(`^[\w-]{0,64}$`)

// Name writes the name of a tool or an argument, which the model may have chosen.
func Name(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return code(value.Clip(name, 64))
}

// code writes text as a Markdown code span on one line. Nothing in it can end the span,
// hide from the reader, or become a link, an image or a tag where spans are not understood.
func code(text string) string {
	var out strings.Builder
	previous := ' '
	for _, r := range text {
		switch {
		case r == '`', previous == ']' && (r == '(' || r == '['), previous == '<' && unicode.IsLetter(r):
			fmt.Fprintf(&out, `\x%02x`, r)
		case !unicode.IsPrint(r):
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			out.WriteRune(r)
		}
		previous = r
	}
	return "`" + out.String() + "`"
}
