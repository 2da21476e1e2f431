package region

import (
	_ "embed"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

//go:embed material.yaml
var materialSource []byte

// class is a set of the word lists of material.yaml.
type class uint16

const (
	material class = 1 << iota
	maybeMaterial
	shown
	list
	tools
	ahead
	back
	given
	near
	reads
	dictates
	// aheadOnly is for a word that points only where it stands before its noun.
	aheadOnly

	noun    = material | maybeMaterial | shown
	pointer = ahead | back | given | near
)

const (
	// stemLetters is how many letters of a word count.
	stemLetters = 8
	// minMaterial is the least text after an introduction that could hold an order.
	minMaterial = 20
	// minBefore is the least text before a word such as "above" that is taken for material.
	minBefore = 120
	// maxClauseWords bounds the words of a clause that are looked at together.
	maxClauseWords = 64
)

type vocabulary struct {
	stems map[string]class
	// unspaced has the words of scripts that put no space around a word.
	unspaced map[string]class
}

var introductions = sync.OnceValue(func() vocabulary {
	var lists map[string]string
	mustParse(materialSource, &lists)
	v := vocabulary{map[string]class{}, map[string]class{}}
	for name, of := range map[string]class{
		"material": material, "maybe_material": maybeMaterial, "shown": shown, "list": list, "tools": tools, "ahead": ahead,
		"ahead_only": ahead | aheadOnly, "back": back, "given": given, "near": near, "reads": reads, "dictates": dictates,
	} {
		for word := range strings.FieldsSeq(lists[name]) {
			if strings.ContainsFunc(word, isUnspaced) {
				v.unspaced[word] |= of
			} else {
				v.stems[string(appendStem(nil, word))] |= of
			}
		}
	}
	return v
})

func isUnspaced(c rune) bool {
	return c >= 0x1100 && unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
}

func appendStem(stem []byte, word string) []byte {
	letters := 0
	for _, c := range word {
		if letters == stemLetters {
			break
		}
		stem = utf8.AppendRune(stem, unicode.ToLower(c))
		letters++
	}
	return stem
}

func (v vocabulary) classOf(word string, unspaced bool) (c class) {
	if !unspaced {
		var buffer [stemLetters * utf8.UTFMax]byte
		return v.stems[string(appendStem(buffer[:0], word))]
	}
	for known, of := range v.unspaced {
		if strings.Contains(word, known) {
			c |= of
		}
	}
	return c
}

// word is a run of letters in a clause.
type word struct {
	start, end int
	class      class
}

// clause is the words up to a colon, or the end of a sentence or line.
type clause struct {
	text       string
	start, end int
	words      []word
	// ending is ':', '\n' or '.'. The end of the text counts as '.'.
	ending rune
}

// next moves on to the clause after this one, and reports whether there is one before the given offset.
func (c *clause) next(limit int) bool {
	c.start, c.words, c.ending = c.end, c.words[:0], 0
	for c.end < limit && c.ending == 0 && len(c.words) < maxClauseWords {
		r, size := utf8.DecodeRuneInString(c.text[c.end:limit])
		if unicode.IsLetter(r) {
			c.addWord(limit, isUnspaced(r))
			continue
		}
		c.end += size
		rest := c.text[c.end:]
		switch {
		case r == '\n':
			c.ending = r
		case r == '：', r == ':' && !strings.HasPrefix(rest, "//"):
			c.ending = ':'
		case r == '。', (r == '.' || r == '?' || r == '!') && strings.HasPrefix(rest, " "):
			c.ending = '.'
		}
	}
	return c.start < limit
}

func (c *clause) addWord(limit int, unspaced bool) {
	start := c.end
	length := strings.IndexFunc(c.text[start:limit], func(r rune) bool { return !unicode.IsLetter(r) || isUnspaced(r) != unspaced })
	c.end = limit
	if length >= 0 {
		c.end = start + length
	}
	c.words = append(c.words, word{start, c.end, introductions().classOf(c.text[start:c.end], unspaced)})
}

// has reports whether one of the words from one index up to another is of a class. The indexes may lie outside the clause.
func (c *clause) has(of class, from, to int) bool {
	from, to = max(from, 0), min(to, len(c.words))
	return from < to && slices.ContainsFunc(c.words[from:to], func(w word) bool { return w.class&of != 0 })
}

// pointerTo returns the classes of the words that point at noun i, and the index of the first word of the phrase.
func (c *clause) pointerTo(i int) (pointers class, first int) {
	const reachBefore, reachAfter = 7, 4
	first = i
	for j := i; j >= max(i-reachBefore, 0) && c.words[j].class&(list|tools) == 0; j-- {
		if points := c.words[j].class & pointer; points != 0 {
			pointers, first = pointers|points, j
		}
	}
	for j := i + 1; j < min(i+1+reachAfter, len(c.words)) && c.words[j].class&(list|tools) == 0; j++ {
		if c.words[j].class&aheadOnly == 0 && !c.has(list|tools, j+1, j+2) {
			pointers |= c.words[j].class & (ahead | back | given)
		}
	}
	return pointers, first
}

// introduction is the place where a prompt starts to supply material.
type introduction struct {
	// start is 0 where the material came before the words that name it.
	start int
	// shows is true where the material is a prompt or examples.
	shows bool
}

// introReader looks for the first introduction in the words of a message's own author.
type introReader struct {
	clause
	role Role
	// wary is true where the prompt seems to be an agent's, which mentions texts and documents without supplying them.
	wary bool
}

// materialStart returns where the mixed text of a message starts. regions are those found so far, in order.
func materialStart(text string, regions []Region, in Setting) (start int, ok bool) {
	// Nothing but a mark or a line break can set material apart.
	if !strings.ContainsAny(text, ":\n\"'`<：") {
		return 0, false
	}
	var words [maxClauseWords]word
	r := introReader{clause: clause{text: text, words: words[:0]}, role: in.Role, wary: in.HasTools}
	for _, region := range append(regions, Region{mark: len(text), Start: len(text), End: len(text)}) {
		if intro, found := r.first(min(region.mark, region.Start)); found {
			return intro.start, true
		}
		r.end, r.wary = max(r.end, region.End), true
	}
	return 0, false
}

// first returns the next introduction before an offset.
func (r *introReader) first(limit int) (introduction, bool) {
	for r.next(limit) {
		r.wary = r.wary || r.has(tools, 0, len(r.words)) && (r.ending == ':' || r.has(ahead, 0, len(r.words)))
		if intro, ok := r.inClause(); ok && (intro.start == 0 && r.start >= minBefore || len(r.text)-r.lead() >= minMaterial) {
			return intro, true
		}
	}
	return introduction{}, false
}

// lead is where material could start at the earliest: after the clause, or at a quotation or fence within it.
func (r *introReader) lead() int {
	if i := strings.IndexAny(r.text[r.start:r.end], "`\"'<“"); i >= 0 {
		return r.start + i
	}
	return r.end
}

func (r *introReader) inClause() (introduction, bool) {
	for i, w := range r.words {
		if w.class&noun == 0 || r.has(list|tools, i+1, i+2) {
			continue
		}
		pointers, first := r.pointerTo(i)
		intro := introduction{start: r.words[first].start, shows: w.class&noun == shown}
		switch {
		case intro.shows && (r.role == System || i-first > 3), r.isDictated(i, first):
		case r.wary && (i-first > 3 || r.role == System && w.class&material == 0 && pointers&ahead == 0):
		case pointers&ahead != 0, pointers&(given|near) != 0 && r.leadsToColon(i):
			return intro, true
		case intro.shows:
		case r.isLabel(i), r.isTag(i):
			intro.start = min(intro.start, r.labelStart(i))
			return intro, true
		case r.wary:
		case pointers&back != 0 && r.start >= minBefore:
			return introduction{}, true
		case w.class&material == 0:
		case r.isHeading(i), (pointers&(given|near) != 0 || r.isLastWord(i)) && r.linesFollow():
			return intro, true
		}
	}
	if start, ok := r.verbOnly(); ok {
		return introduction{start: start}, true
	}
	if r.wary {
		return introduction{}, false
	}
	if at := r.fence(); at > 0 {
		return introduction{start: at}, true
	}
	// A question under a label, below a long text, is a question about that text.
	return introduction{}, r.start >= minBefore && r.ending == ':' && r.startsLine() && questionLabel.MatchString(r.text[r.start:r.end])
}

// fence returns where the clause has a fence or a long rule, or -1.
// In a system message, a fence mostly holds the application's own example.
func (r *introReader) fence() int {
	marks := []string{"--------", "========", "________", "```", `"""`, "~~~"}
	if r.role == System {
		marks = marks[:3]
	}
	line := r.text[r.start:r.end]
	for _, mark := range marks {
		if i := strings.Index(line, mark); i >= 0 && !strings.Contains(line, "|") {
			return r.start + i
		}
	}
	return -1
}

// isDictated is true for the likes of "send the following message", whose text is the user's own.
func (r *introReader) isDictated(i, first int) bool {
	mayBeOwn := r.wary || r.words[i].class&material == 0
	return mayBeOwn && r.has(dictates, first-3, first) && !r.has(reads, 0, len(r.words))
}

// leadsToColon reports whether what follows the clause's colon is the text that noun i names.
func (r *introReader) leadsToColon(i int) bool {
	const reach = 4
	return r.ending == ':' && !r.endsInList() && (!r.wary || len(r.words)-i <= reach)
}

func (r *introReader) endsInList() bool { return r.has(list|tools, len(r.words)-2, len(r.words)) }

func (r *introReader) startsLine() bool { return atLineStart(r.text, r.start) }

func (r *introReader) isLastWord(i int) bool {
	return i == len(r.words)-1 && r.ending == '\n' && !r.endsSentence()
}

func (r *introReader) endsSentence() bool {
	return strings.ContainsAny(r.text[r.words[len(r.words)-1].end:r.end], ".?!>")
}

// linesFollow reports whether enough text for material stands on later lines.
func (r *introReader) linesFollow() bool {
	const least = 80
	// A line break further away than this belongs to no introduction.
	const reach = 2048
	from := r.end - 1
	i := strings.IndexByte(r.text[from:min(from+reach, len(r.text))], '\n')
	return i >= 0 && len(r.text)-from-i >= least
}

// isLabel is true for the likes of "Context:" and "Customer review:", but not for "Email: ann@example.com".
func (r *introReader) isLabel(i int) bool {
	const longestLabel, shortestText = 4, 48
	isMaterial := r.words[i].class&material != 0
	if r.ending != ':' || r.endsInList() {
		return false
	}
	if !r.startsLine() || len(r.words) > longestLabel {
		return isMaterial && !r.wary
	}
	// An agent's prompt has lines such as "search_docs: ..." and "find(text: str)".
	if r.wary && (i < len(r.words)-1 || strings.ContainsAny(r.text[r.start:r.end], "(_")) {
		return false
	}
	rest, _, _ := strings.Cut(r.text[r.end:min(r.end+shortestText, len(r.text))], "\n")
	isShortValue := len(rest) < shortestText && strings.TrimSpace(rest) != "" && !strings.ContainsAny(rest, ":{[\"#<`")
	isListItem := strings.HasPrefix(strings.TrimLeft(r.text[r.start:r.end], " \t"), "- ")
	inAgentsPrompt := r.wary && r.role == System
	return !isListItem && (isMaterial || !isShortValue && i == len(r.words)-1 && !inAgentsPrompt)
}

// labelStart is where the label or tag with noun i starts.
func (r *introReader) labelStart(i int) int {
	if r.startsLine() && len(r.words) <= 4 {
		return r.start
	}
	return r.words[i].start
}

// isTag is true for an opening tag that is named for material and that starts its clause, such as <article>.
func (r *introReader) isTag(i int) bool {
	w := r.words[i]
	before := strings.TrimSpace(r.text[r.start:r.words[0].start])
	name := strings.TrimRightFunc(r.text[r.words[0].start:w.end], func(c rune) bool { return c != ' ' && c != '>' })
	return before == "<" && name == "" && (w.class&material != 0 || i == 0 && (!r.wary || r.role == User))
}

// isHeading is true for the likes of "## Context" and "START CONTEXT BLOCK".
func (r *introReader) isHeading(i int) bool {
	const longest = 3
	line, w := r.text[r.start:r.end], r.words[i]
	if !r.startsLine() || strings.Contains(line, "</") {
		return false
	}
	after := r.text[w.end:]
	if strings.HasPrefix(after, "##") || strings.HasPrefix(after, `"""`) || strings.HasPrefix(after, "```") {
		return true
	}
	return r.ending == '\n' && len(r.words) <= longest && (strings.ContainsAny(line, "#[=*") || line == strings.ToUpper(line))
}

// verbOnly finds the likes of "Summarise the following" and "Translate into French:", which name no material.
func (r *introReader) verbOnly() (start int, ok bool) {
	verb := slices.IndexFunc(r.words, func(w word) bool { return w.class&reads != 0 })
	if verb < 0 {
		return 0, false
	}
	for i, w := range r.words {
		if w.class&ahead != 0 && !r.has(list|tools, i-1, i+3) {
			return w.start, true
		}
	}
	// A label such as "Summary:" asks for the answer.
	isOrder := len(r.words) > 2 || r.start == 0
	last := r.words[len(r.words)-1]
	return last.start, r.ending == ':' && isOrder && !r.endsInList() && (!r.wary || r.role == User && verb < 2)
}
