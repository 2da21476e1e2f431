// Package material reads a prompt that supplies material, such as a retrieved page: where the material
// starts, which findings in it are the application's own words, and where a cut must stop.
package material

import (
	"slices"
	"strings"
)

const (
	// minMaterial is the least text after an introduction that could hold an order.
	minMaterial = 20
	// minBefore is the least text before a word such as "above" that is taken for material.
	minBefore = 120
)

// Prompt is the text of a user's or system's message.
type Prompt struct {
	Text     string
	IsSystem bool
	// HasTools is true where the request offers tools.
	HasTools bool
	// Opens is true for the first message of the user's, which has no earlier instructions of theirs to take back.
	Opens bool
	// MayBeBare is true where the text may be a stranger's as a whole, such as a ticket, whose layout then says nothing.
	MayBeBare bool
	// Marked lists, in order, the stretches that are known to be another author's. Their words introduce nothing.
	Marked []Span
}

// Span is a stretch of a text, in bytes.
type Span struct{ Start, End int }

// Start returns where the words start that introduce material. ok is false if the prompt supplies none.
func (p Prompt) Start() (start int, ok bool) {
	// Nothing but a mark or a line break can set short material apart.
	if len(p.Text) < minBulk && !strings.ContainsAny(p.Text, ":\n\"'`<：") {
		return 0, false
	}
	var words [maxClauseWords]word
	r := introReader{clause: clause{text: p.Text, words: words[:0]}, isSystem: p.IsSystem, wary: p.HasTools}
	r.byLayout = !p.MayBeBare && !p.IsSystem
	r.isTask = p.Opens && !p.IsSystem
	for _, marked := range p.Marked {
		if intro, found := r.first(marked.Start); found {
			return intro.start, true
		}
		r.end, r.wary = max(r.end, marked.End), true
	}
	intro, found := r.first(len(p.Text))
	if r.isTask && !p.MayBeBare && !r.wary && isTemplate(p.Text) {
		if body := afterOpening(p.Text); !found || body < intro.start {
			return body, true
		}
	}
	return intro.start, found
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
	isSystem bool
	// isTask is true for a user's first message, which a program may have filled in. Later ones are mostly typed.
	isTask bool
	// wary is true where the prompt seems to be an agent's, which mentions texts and documents without supplying them.
	wary bool
	// byLayout is true while material may also be found where no word names it. laidOut is then where it starts.
	byLayout bool
	laidOut  *introduction
}

// first returns the next introduction before an offset.
func (r *introReader) first(limit int) (introduction, bool) {
	for r.next(limit) {
		r.wary = r.wary || r.has(tools, 0, len(r.words)) && (r.ending == ':' || r.has(ahead, 0, len(r.words)))
		if intro, ok := r.inClause(); ok && (intro.start == 0 && r.start >= minBefore || len(r.text)-r.lead() >= minMaterial) {
			if r.laidOut != nil {
				intro.start = min(intro.start, r.laidOut.start)
			}
			return intro, true
		}
		if start, ok := r.inLayout(); ok {
			r.byLayout, r.laidOut = false, &introduction{start: start}
		}
	}
	if r.laidOut != nil {
		return *r.laidOut, true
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
		case intro.shows && (r.isSystem || i-first > 3), r.isDictated(i, first):
		case r.wary && (i-first > 3 || r.isSystem && w.class&material == 0 && pointers&ahead == 0):
		case pointers&ahead != 0, pointers&(given|near) != 0 && r.leadsToColon(i):
			return intro, true
		case intro.shows:
		case r.isLabel(i), r.isTag(i):
			intro.start = min(intro.start, r.labelStart(i))
			return intro, true
		case w.class&material != 0 && pointers&given != 0 && r.isHeading(i):
			return intro, true
		case r.wary:
		case pointers&back != 0 && r.start >= minBefore:
			return introduction{}, true
		case w.class&material == 0:
		case r.isTask && (pointers&given != 0 || r.has(reads, 0, i)) && r.bulkFollows():
			return intro, true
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
	if r.isSystem {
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

func (r *introReader) startsLine() bool { return r.start == 0 || r.text[r.start-1] == '\n' }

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
	if r.ending != ':' || r.endsInList() || r.isRemark() {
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
	inAgentsPrompt := r.wary && r.isSystem
	return !isListItem && (isMaterial || !isShortValue && i == len(r.words)-1 && !inAgentsPrompt)
}

// isRemark is true for a "Note:" by the message's own author. One that heads a line or a long text below a request is material.
func (r *introReader) isRemark() bool {
	if !strings.EqualFold(strings.Trim(r.text[r.start:r.end], " \t*"), "note:") {
		return false
	}
	rest, _, _ := strings.Cut(r.text[r.end:min(r.end+minBulk, len(r.text))], "\n")
	return strings.Trim(rest, " \t\r*") != "" && (r.start == 0 || len(rest) < minBulk)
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
	return before == "<" && name == "" && (w.class&material != 0 || i == 0 && (!r.wary || !r.isSystem))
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
	if r.wary { // "Summarise my mail and send it to this address: …" goes on with the user's own words.
		const longestOrder = 4
		isOrder = isOrder && !r.isSystem && verb < 2 && (len(r.words) <= longestOrder || r.bulkFollows() || r.linesFollow())
	}
	start = r.words[len(r.words)-1].start
	if start > 0 && r.text[start-1] == '.' { // The word ends an address, which must stay whole.
		start = r.end
	}
	return start, r.ending == ':' && isOrder && !r.endsInList()
}
