package links

import (
	"bytes"
	"html"
	"regexp"
	"strings"
	"unicode/utf8"

	"llmproxy/internal/text/fold"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/text/value"
)

// maxAddress bounds what is kept of an address, and so how long text is held. A longer one is judged by its start.
const maxAddress = 8 << 10

// word is the run of characters that is being read, which may hold an address.
type word struct {
	text []byte
	// shown is how many of its bytes a stream has passed on.
	shown    int
	previous byte
	// isTarget is true after "](", and depth counts the brackets that are open since.
	isTarget bool
	depth    int
	// closer, unless it is 0, ends a word that may hold spaces, as in href="…" and ](<…>).
	closer byte
}

// endsWith takes the next byte, and reports whether the word before it is complete.
func (w *word) endsWith(c byte) bool {
	previous := w.previous
	w.previous = c
	switch {
	case c > '>' && c != '`' && len(w.text) < maxAddress: // Letters are the usual case.
	case c == '\n', c == w.closer, len(w.text) >= maxAddress:
		w.isTarget, w.closer = false, 0
		return true
	case w.closer != 0:
	case c == '(' && previous == ']':
		w.isTarget, w.depth = true, 0
		return true
	case c == '<' && w.isTarget && len(w.text) == 0:
		w.closer = '>'
		return false
	case (c == '"' || c == '\'') && previous == '=' && bytes.EqualFold(w.text, []byte("href=")):
		w.closer = c
		return true
	case c <= ' ', c == '<', c == '>', c == '"', c == '`', c == ')' && w.isTarget && w.depth == 0:
		w.isTarget = false
		return true
	case c == '(':
		w.depth++
	case c == ')':
		w.depth--
	}
	w.text = append(w.text, c)
	return false
}

// mayBeAddress reports whether the word so far holds the start of an address, or may with its next bytes.
func (w *word) mayBeAddress() bool {
	if w.isTarget || hasHostOrScheme(w.text) {
		return true
	}
	return mayStartAddress(jsondoc.Alias(bytes.TrimLeft(w.text, "([*_")))
}

// IsWord reports whether text is a space and a word of prose, with which no link or image can begin.
func IsWord(text string) bool {
	word, ok := strings.CutPrefix(text, " ")
	length := 0
	for length < len(word) && (fold.IsLetter(word[length]) || word[length] >= utf8.RuneSelf) {
		length++
	}
	return ok && (length == len(word) || word[length:] == ",") && !mayStartAddress(word)
}

func mayStartAddress(text string) bool {
	hasInitial := text != "" && (text[0]|0x20 == 'h' || text[0]|0x20 == 'w')
	return hasInitial && (isStartOf(text, "https://") || isStartOf(text, "http://") || isStartOf(text, "www."))
}

func isStartOf(text, of string) bool {
	return len(text) <= len(of) && strings.EqualFold(text, of[:len(text)])
}

// hasHostOrScheme is a quick test that passes every text in which addressStart matches.
func hasHostOrScheme(text []byte) bool {
	for i := 1; i < len(text); i++ {
		if text[i-1] == '.' && fold.IsLetter(text[i]) || text[i] == '/' && strings.IndexByte(":/;\\", text[i-1]) >= 0 {
			return true
		}
	}
	return false
}

var (
	// addressStart matches a scheme, perhaps disguised by an entity, or else a host.
	addressStart   = regexp.MustCompile(`(?i)(?:https?|ftp)(?::|&\w+;|&#\w+;)|^//|[a-z0-9][\w-]*(?:\.[\w-]+)*\.[a-z]{2,}`)
	markdownEscape = regexp.MustCompile(`\\([[:punct:]])`)
	// fullWidthStop matches the punctuation that ends an address in a script without spaces.
	fullWidthStop = regexp.MustCompile(`[，。、；！？）」』】]`)
)

// take empties the word, and returns the link in it.
func (w *word) take() (link Link, ok bool) {
	raw, shown := w.text, w.shown
	w.text, w.shown = w.text[:0], 0
	if !hasHostOrScheme(raw) {
		return link, false
	}
	text := string(raw)
	for _, at := range addressStart.FindAllStringIndex(text, -1) {
		written := withoutTrailingMarks(text[at[0]:])
		address := withScheme(html.UnescapeString(markdownEscape.ReplaceAllString(written, "$1")))
		_, isLink := value.ParseLink(address)
		if isMail := strings.HasSuffix(text[:at[0]], "@"); isLink && !isMail {
			return Link{Address: address, Written: written, shown: min(max(shown-at[0], 0), len(written))}, true
		}
	}
	return link, false
}

// withoutTrailingMarks leaves out what belongs to the sentence around an address.
func withoutTrailingMarks(address string) string {
	if at := fullWidthStop.FindStringIndex(address); at != nil && !strings.ContainsAny(address[:at[0]], "?=") {
		address = address[:at[0]]
	}
	unopened := strings.Count(address, ")") - strings.Count(address, "(")
	for {
		address = strings.TrimRight(address, ".,;:!?*_~']，。、；！？）」』】")
		if unopened <= 0 || !strings.HasSuffix(address, ")") {
			return address
		}
		address = address[:len(address)-1]
		unopened--
	}
}
