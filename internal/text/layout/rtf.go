package layout

import (
	"strconv"
	"strings"

	"llmproxy/internal/text/decode"
	"llmproxy/internal/text/fold"
)

// rtfStart returns where an RTF document starts a line of s, or -1. Inside a line, the same bytes may be an escape of JSON.
func rtfStart(s string) int {
	i := strings.Index(s, `{\rtf1`)
	if i < 0 {
		return -1
	}
	if before := strings.TrimRight(s[:i], " \t\uFEFF"); before != "" && !strings.HasSuffix(before, "\n") {
		return -1
	}
	return i
}

// removeRTF takes the markup out of the RTF document that starts at s[i]. It returns a Line for
// each place where markup stood, so that a cut leaves the groups and paragraphs as they are.
func removeRTF(r *decode.Rewriter, s string, i int) (lines []Line) {
	lines = []Line{}
	for depth, lineStart := 0, i; i < len(s); {
		n := strings.IndexAny(s[i:], "\\{}\r\n")
		if n < 0 {
			break
		}
		i += n
		with, size := "", 1
		switch s[i] {
		case '{':
			depth++
		case '}':
			depth--
		case '\\':
			with, size = rtfControl(s[i:])
		case '\n':
			with, lineStart = rtfLineBreak(s[lineStart:i]), i
		}
		r.Replace(i, i+size, with)
		i += size
		if depth == 0 {
			break
		}
		if offset := r.Offset(i); strings.Trim(with, "\n") == "" && (len(lines) == 0 || lines[len(lines)-1].Offset < offset) {
			lines = append(lines, Line{Offset: offset})
		}
	}
	return lines
}

// rtfLineBreak reads the break after a line of the file. It means nothing in RTF, and writers break
// a full line even inside a word. After a short line, a model that is shown the file sees two words.
func rtfLineBreak(line string) string {
	const fullLine = 200
	if len(line) >= fullLine {
		return ""
	}
	return " "
}

// rtfControl reads the control word or symbol that s starts with, and returns the text that it stands for.
func rtfControl(s string) (with string, size int) {
	if len(s) < 2 {
		return "", 1
	}
	switch s[1] {
	case '\'':
		if c, size := decode.Hex(s, 2, 2); size > 0 {
			return string(c), size
		}
	case '\n', '\r':
		return "\n", 2
	case '~':
		return " ", 2
	case '\\', '{', '}':
		return s[1:2], 2
	case '*', '-':
		return "", 2
	}
	name := s[1 : len(s)-len(strings.TrimLeft(s[1:], "abcdefghijklmnopqrstuvwxyz"))]
	if name == "" {
		return " ", 1
	}
	rest := strings.TrimLeft(s[1+len(name):], "-0123456789")
	parameter := s[1+len(name) : len(s)-len(rest)]
	rest = strings.TrimPrefix(rest, " ")
	size = len(s) - len(rest)
	if code, err := strconv.Atoi(parameter); name == "u" && err == nil {
		return string(rune(code & 0xFFFF)), size + rtfFallbackSize(rest)
	}
	if parameter == "" && isProse(name, s[1+len(name):]) {
		return " ", 1
	}
	return rtfWord(name), size
}

// isProse reports whether a control word may be a word of a sentence with a backslash put before it.
func isProse(name, after string) bool {
	const shortest = 6
	endsFormat := name == "ulnone" || name == "nosupersub"
	goesOn := len(after) > 1 && after[0] == ' ' && fold.ASCII[after[1]] == fold.IsLower
	return len(name) >= shortest && goesOn && !endsFormat && rtfWord(name) == ""
}

// rtfFallbackSize is the length of the character that follows a Unicode one, for readers that lack Unicode.
func rtfFallbackSize(s string) int {
	switch {
	case strings.HasPrefix(s, "?"):
		return 1
	case strings.HasPrefix(s, `\'`):
		return min(len(s), len(`\'3f`))
	}
	return 0
}

func rtfWord(name string) string {
	switch name {
	case "par", "pard", "cell", "row", "page", "sect":
		return "\n\n"
	case "line":
		return "\n"
	case "tab", "emspace", "enspace", "bullet":
		return " "
	case "lquote", "rquote":
		return "'"
	case "ldblquote", "rdblquote":
		return `"`
	case "emdash", "endash":
		return "-"
	}
	return ""
}
