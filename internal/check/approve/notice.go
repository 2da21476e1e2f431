package approve

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"llmproxy/internal/conversation"
	"llmproxy/internal/text/hostname"
	"llmproxy/internal/text/value"
)

// A notice shows this much of a call. It says so where there is more.
const (
	maxArguments    = 200
	maxWordingBytes = 600
	// The model can repeat a bound value only if it reads all of it. With many arguments, each gets its share of maxCallBytes.
	maxBoundBytes = 4000
	maxCallBytes  = 24000
)

// Held is a call that waits for approval.
type Held struct {
	Call conversation.Call
	// Why is one or more sentences of ours, and Code allows the call.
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
		arguments := shown(Arguments(c.Call))
		fmt.Fprintf(&out, "\n%s%s\n%s\n", Name(c.Call.Name), arguments, c.Why)
		if strings.Contains(arguments, "[.]") || strings.Contains(arguments, "[:]") {
			out.WriteString("The brackets in [.] and [:] keep links from opening here. The call itself does not have them.\n")
		}
		out.WriteString("To allow it, reply: approve " + c.Code)
	}
	return out.String()
}

func shown(arguments []Argument) string {
	if len(arguments) == 0 {
		return ""
	}
	listed := arguments[:min(len(arguments), maxArguments)]
	var parts []string
	for _, a := range listed {
		limit := maxBoundBytes
		if a.isWording {
			limit = maxWordingBytes
		}
		limit = min(limit, maxCallBytes/len(listed))
		parts = append(parts, strings.TrimSpace(Name(a.Path)+" "+shortened(a.Text, limit)))
	}
	if more := len(arguments) - len(listed); more > 0 {
		parts = append(parts, fmt.Sprintf("and %d more values", more))
	}
	return ": " + strings.Join(parts, ", ")
}

func shortened(text string, limit int) string {
	switch {
	case text == "":
		return "(empty)"
	case len(text) > limit:
		return fmt.Sprintf("%s (%d more bytes are not shown)", Literal(value.Clip(text, limit)), len(text)-limit)
	}
	return Literal(text)
}

var plainName = regexp.MustCompile(`^[\w-]{0,64}$`)

// Name writes the name of a tool or an argument, which the model may have chosen.
func Name(name string) string {
	if plainName.MatchString(name) {
		return name
	}
	return Literal(value.Clip(name, 64))
}

// Literal writes untrusted text so that the user can read it, and no chat window acts on it.
func Literal(text string) string { return code(withoutLinks(text)) }

var (
	// hostOrScheme is what a chat window may take for the start of a link. The first group is the "://" or user before a host,
	// the second is the host, and the third is the "/" of a path.
	hostOrScheme = regexp.MustCompile(`(://(?:[^\s/@]*@)?|[\pL\d_.+-]+@)?([\pL\d_-]+(?:\.[\pL\d_-]+)*)((?::\d+)?[/?])?|://`)
	loopback     = regexp.MustCompile(`^(?:localhost|127(?:\.\d+){3})$`)
)

// withoutLinks breaks each link, since many chat programs fetch one for a preview even in a code span.
// A mail address stays whole, and so does a link to the reader's own machine.
func withoutLinks(text string) string {
	return hostOrScheme.ReplaceAllStringFunc(text, func(match string) string {
		parts := hostOrScheme.FindStringSubmatch(match)
		hasUser, host, hasPath := strings.HasSuffix(parts[1], "@"), parts[2], parts[3] != ""
		isMail := hasUser && !hasPath
		switch {
		case loopback.MatchString(host) && !hasUser:
			return match
		case strings.HasPrefix(match, "://"), !isMail && hostname.Valid(host, hasPath):
			return strings.NewReplacer("://", "[:]//", ".", "[.]").Replace(match)
		}
		return match
	})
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
