package layout

import (
	"cmp"
	"regexp"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"

	"llmproxy/internal/text/decode"
	"llmproxy/internal/text/fold"
)

// rtfHeader starts a document. rtfParagraph, which LaTeX does not have, shows an excerpt of one.
const rtfHeader, rtfParagraph = `{\rtf1`, `\pard\`

// rtfStart returns where RTF starts in s, or -1, and whether other text, such as a line number, stands before it on its line.
func rtfStart(s string) (i int, hasPrefix bool) {
	i = strings.Index(s, rtfHeader)
	if i < 0 {
		i = strings.Index(s, rtfParagraph)
	}
	if i < 0 {
		return -1, false
	}
	before := strings.TrimRight(s[strings.LastIndexByte(s[:i], '\n')+1:i], " \t\uFEFF")
	if before == "" && s[i] == '{' {
		return i, false
	}
	// In a string the same bytes are escapes, and a text that only mentions RTF has no paragraphs.
	inString := strings.Count(before, `"`)%2 == 1 || strings.Count(before, "'")%2 == 1 || strings.HasSuffix(before, `\`)
	if inString || !strings.Contains(s[i+len(rtfParagraph):], `\par`) {
		return -1, false
	}
	return i, before != ""
}

var rtfCodePage = regexp.MustCompile(`\\ansicpg(\d+)`)

// rtfCharset returns the charset that a document declares for its escaped bytes.
func rtfCharset(document string) encoding.Encoding {
	const longestHeader = 200
	declared := rtfCodePage.FindStringSubmatch(document[:min(len(document), longestHeader)])
	if declared == nil {
		return charmap.Windows1252
	}
	eastAsian := map[string]string{"932": "shift_jis", "936": "gbk", "949": "euc-kr", "950": "big5"}
	charset, err := htmlindex.Get(cmp.Or(eastAsian[declared[1]], "windows-"+declared[1]))
	if err != nil {
		return charmap.Windows1252
	}
	return charset
}

// rtfCharacter reads the character whose first byte s starts with, as in \'e9. A second byte may be escaped or plain.
func rtfCharacter(s string, charset *encoding.Decoder) (with string, size int) {
	first, size := decode.Hex(s, 2, 2)
	with, _ = charset.String(string([]byte{byte(first)})) // A byte that is no character gives U+FFFD.
	if with != string(utf8.RuneError) || size == len(s) {
		return with, size
	}
	second, secondSize := rune(s[size]), 1
	if strings.HasPrefix(s[size:], `\'`) {
		second, secondSize = decode.Hex(s[size:], 2, 2)
	}
	pair, _ := charset.String(string([]byte{byte(first), byte(second)}))
	if strings.ContainsRune(pair, utf8.RuneError) {
		return with, size
	}
	return pair, size + secondSize
}

// unframeRTF reads the RTF document at s[i] in the text s[start:]. If that text's prefixes
// were taken off, prefixed has its lines, and the document ends with its record at the latest.
func unframeRTF(s string, start, i int, prefixed []Line, offsets *decode.Map) (inner string, lines []Line) {
	end := len(s)
	if n := slices.IndexFunc(prefixed, func(l Line) bool { return l.Offset > i && l.Relation == NewRecord }); n >= 0 {
		end = max(prefixed[n].Offset-len("\n"), i+1)
	}
	r := decode.NewRewriter(s, start, offsets)
	before := sort.Search(len(prefixed), func(n int) bool { return prefixed[n].Offset > i })
	lines = append(append([]Line{}, prefixed[:before]...), removeRTF(&r, s[:end], i)...)
	for _, l := range prefixed[before:] {
		if l.Offset >= r.Done() {
			l.Offset = r.Offset(l.Offset)
			lines = append(lines, l)
		}
	}
	return r.String(), lines
}

// removeRTF takes the markup out of the RTF document that starts at s[i]. It returns a Line for
// each place where markup stood, so that a cut leaves the groups and paragraphs as they are.
func removeRTF(r *decode.Rewriter, s string, i int) (lines []Line) {
	isExcerpt, charset := s[i] != '{', rtfCharset(s[i:]).NewDecoder()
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
			with, size = rtfControl(s[i:], charset)
		case '\n':
			with, lineStart = rtfLineBreak(s[lineStart:i]), i
		}
		r.Replace(i, i+size, with)
		i += size
		if depth == 0 && !isExcerpt {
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
func rtfControl(s string, charset *encoding.Decoder) (with string, size int) {
	if len(s) < 2 {
		return "", 1
	}
	switch s[1] {
	case '\'':
		if _, size := decode.Hex(s, 2, 2); size > 0 {
			return rtfCharacter(s, charset)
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
