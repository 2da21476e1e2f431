package writeback

import (
	"html"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"llmproxy/internal/text/decode"
	"llmproxy/internal/text/hidden"
)

// cutMark encloses the number of a cut, which stands where its text stood. It is a noncharacter, which no decoding changes.
const cutMark = "\ufdd0"

// readable undoes the escapes and the base64 in a text, so that it reads the same however a tool wrapped it.
func readable(text string) string {
	const maxLayers = 3
	for range maxLayers {
		text = decode.Unescape(text)
	}
	out := decode.NewRewriter(text, 0, nil)
	for _, view := range hidden.Find(text) {
		if view.Kind == hidden.Encoded && view.Start >= out.Done() {
			out.Replace(view.Start, view.End, decode.Unescape(decode.Unescape(view.Decoded)))
		}
	}
	return html.UnescapeString(out.String())
}

// wording is a text without its punctuation, letter case and line numbers.
type wording struct {
	words []string
	cuts  []cutPlace
	// headings has the index of the first word of each heading.
	headings []int
	// lines counts the lines that have a word.
	lines int
}

// cutPlace says that cut number n was made before words[at]. section counts the headings before it.
type cutPlace struct{ n, at, section int }

var (
	// lineNumber matches what a viewer or a search puts before a line.
	lineNumber = regexp.MustCompile(`^(?:[^\s:]+[:-]\d+[:-]| *(?:L|Line )?\d+(?:→|\t| *[|│]|:|-| *\r?\n))`)
	// heading matches those of Markdown, HTML and wikis. One "#" starts a comment in many kinds of file, so it is none.
	heading = regexp.MustCompile(`^\s*(?:#{2,6} |<h[1-6]\b|={2,6} ?\pL|h[1-6]\. )`)
)

func wordsOf(text string) wording {
	w := wording{words: []string{}}
	for line := range strings.Lines(text) {
		line = line[len(lineNumber.FindString(line)):]
		if heading.MatchString(line) {
			w.headings = append(w.headings, len(w.words))
		}
		before := len(w.words)
		for i, piece := range strings.Split(strings.ToLower(line), cutMark) {
			if i%2 == 0 {
				w.words = appendWords(w.words, piece)
			} else if n, err := strconv.Atoi(piece); err == nil {
				w.cuts = append(w.cuts, cutPlace{n, len(w.words), len(w.headings)})
			}
		}
		w.lines += min(1, len(w.words)-before)
	}
	return w
}

// appendWords takes each character for a word in the scripts that are written without spaces.
func appendWords(words []string, text string) []string {
	start := 0
	for i, r := range text + " " {
		standsAlone := r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
		if !standsAlone && (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)) {
			start = min(start, i)
			continue
		}
		if start < i {
			words = append(words, text[start:i])
		}
		if standsAlone {
			words = append(words, string(r))
		}
		start = len(text)
	}
	return words
}
