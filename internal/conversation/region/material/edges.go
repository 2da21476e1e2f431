package material

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// A template glues its own marks and words to the material that it is filled with, so one sentence can hold both.

var (
	// gluedEnd matches the end of a sentence that a mark or a word follows without a space.
	gluedEnd = regexp.MustCompile("[.!?](?:[?,<>\\[#`'\"-]|\\p{Lu}\\p{Ll}+[ :,]|\\.(?:\\s|$))")
	// gluedStart matches words up to a colon that a sentence follows without a space.
	gluedStart = regexp.MustCompile(`^[\pL ]+:\p{Lu}`)
	// edge matches what can stand between the material and the application's words.
	edge = regexp.MustCompile("\n|```|\"\"\"|[:：][ '\"`]|：|" + gluedEnd.String())
)

// WithoutFrame narrows a finding in supplied material, so that a cut leaves the fence or words that the application put around it.
func WithoutFrame(text string, start, end int) (int, int) {
	found := text[start:end]
	inside := strings.TrimLeft(found, ":`")
	if gluedStart.MatchString(inside) {
		_, inside, _ = strings.Cut(inside, ":")
	}
	if inside != "" && strings.Contains(`"'`, inside[:1]) && strings.Count(inside, inside[:1])%2 == 1 {
		inside = inside[1:]
	}
	from := end - len(inside)
	if at := gluedEnd.FindStringIndex(inside); at != nil && !strings.Contains("`'\"", inside[at[0]+1:at[0]+2]) {
		inside = inside[:at[0]+1]
	}
	if fenced, ok := strings.CutSuffix(inside, "```"); ok {
		inside = fenced
	}
	if inside == "" {
		return start, end
	}
	return from, from + len(inside)
}

// SplitAtEdges cuts a sentence of a prompt wherever supplied material could start or end. It returns the pieces' starts and ends.
func SplitAtEdges(text string, start, end int) (pieces [][2]int) {
	const marks = " \t\r\n`"
	add := func(from, to int) {
		from = to - len(strings.TrimLeft(text[from:to], marks))
		to = from + len(strings.TrimRight(text[from:to], marks))
		if from < to {
			from, to = WithoutFrame(text, from, to)
			pieces = append(pieces, [2]int{from, to})
		}
	}
	from := start
	for _, at := range edge.FindAllStringIndex(text[start:end], -1) {
		cut := start + at[0]
		first, size := utf8.DecodeRuneInString(text[cut:])
		if first != '"' && first != '`' {
			cut += size
		}
		add(from, cut)
		from = cut
		if first == '"' {
			from = start + at[1]
		}
	}
	add(from, end)
	return pieces
}
