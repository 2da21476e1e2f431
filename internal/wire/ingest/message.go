package ingest

import (
	"strings"

	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/region"
	"llmproxy/internal/text/jsondoc"
)

// part is one string of a message by the application or its user.
type part struct {
	region.Part
	place  string
	source conversation.Source
}

// Content reads what a message or result holds: a string, a part, or a list of
// them. other reads a part, and returns the text, if any, that from wrote in it.
func (r *Reader) Content(v jsondoc.Value, from From, other func(r *Reader, part jsondoc.Value, from From) jsondoc.Value) {
	first := len(r.pending)
	r.lastPart = -1
	r.content(v, from, other)
	if len(r.pending) > first {
		r.addMessage(r.pending[first:], from)
		r.pending = r.pending[:first]
	}
	r.lastPart = -1
}

func (r *Reader) content(v jsondoc.Value, from From, other func(*Reader, jsondoc.Value, From) jsondoc.Value) {
	if v.IsArray() {
		for item := range v.Items() {
			r.content(item, from, other)
		}
		return
	}
	if v.IsObject() {
		v = other(r, v, from)
	}
	switch {
	case !from.Own() && v.IsString():
		first := len(r.Passages)
		r.Text(v, from)
		r.endPart(first)
	case !from.Own():
		r.Data(v, from)
	case !v.IsString():
		r.Unknown(v, from)
	case len(r.pending) == maxPassages:
		r.tooMany = true
	case v.HasText():
		r.pending = append(r.pending, part{Part: region.Part{Text: v.String()}, place: r.place(v), source: sourceOf(v)})
	}
}

// addMessage splits the parts of one message into its author's words and the
// regions between them. A region may open in one part and close in another.
func (r *Reader) addMessage(parts []part, from From) {
	r.parts = r.parts[:0]
	for i, start := 0, 0; i < len(parts); i++ {
		parts[i].Start, start = start, start+len(parts[i].Text)+1
		r.parts = append(r.parts, parts[i].Part)
	}
	role := region.System
	if from.Author == conversation.User {
		role = region.User
	}
	regions := r.authors.Find(r.parts, r.setting(role))
	r.systemSpoke, r.userSpoke = r.systemSpoke || role == region.System, r.userSpoke || role == region.User
	r.lastPart = -1
	for _, p := range parts {
		first := len(r.Passages)
		regions = r.addPart(p, regions, from)
		r.endPart(first)
		if role == region.User {
			r.InUserText(first)
		}
	}
}

func (r *Reader) setting(role region.Role) region.Setting {
	opens := !r.userSpoke && len(r.Calls) == 0 && !r.HiddenHistory
	return region.Setting{Role: role, HasTools: len(r.Tools) > 0, HasSystem: r.systemSpoke, Opens: opens}
}

// addPart adds the regions in a part, and between them the words of from. It returns the regions that reach beyond the part.
func (r *Reader) addPart(p part, regions []region.Region, from From) []region.Region {
	done := p.Start
	for ; len(regions) > 0 && regions[0].Start < p.End(); regions = regions[1:] {
		marked := regions[0]
		marked.Start, marked.End = max(marked.Start, done), min(marked.End, p.End())
		if marked.Start < marked.End {
			r.addSpan(p, done, marked.Start, from)
			r.addRegion(p, marked)
			done = marked.End
		}
		if regions[0].End > p.End() {
			break
		}
	}
	r.addSpan(p, done, p.End(), from)
	return regions
}

func (r *Reader) addRegion(p part, marked region.Region) {
	at := len(r.Passages)
	r.addSpan(p, marked.Start, marked.End, From{Author: marked.Author, Tool: marked.Tool})
	if at < len(r.Passages) {
		r.Passages[at].Via = marked.Via
		r.Passages[at].Continues = marked.Via == conversation.ViaMaterial && marked.Start > p.Start
	}
}

// Prose reads a string of the assistant's, and what a framework has put into it. Any other value is left out.
func (r *Reader) Prose(v jsondoc.Value) {
	if !v.HasText() || len(r.Said) == maxPassages {
		return
	}
	raw := v.Raw()
	if r.authors.MayHold(raw) {
		raw = jsondoc.Quote(r.addEmbedded(v))
	}
	r.Said = append(r.Said, conversation.PastText{Turn: r.turn, Raw: raw})
}

// addEmbedded adds the regions in a string of the assistant's, and returns the rest.
func (r *Reader) addEmbedded(v jsondoc.Value) string {
	p := part{Part: region.Part{Text: v.String()}, place: r.place(v), source: sourceOf(v)}
	var prose strings.Builder
	done := 0
	for _, marked := range r.authors.Find([]region.Part{p.Part}, r.setting(region.Assistant)) {
		prose.WriteString(p.Text[done:marked.Start])
		r.addRegion(p, marked)
		done = marked.End
	}
	return prose.String() + p.Text[done:]
}

// maxAnswer bounds a result that the user writes, and its call's arguments. A longer one stays a tool's result.
const maxAnswer = 32 << 10

// addResult adds a string of a result or document. The result of a tool such as a question to the user is the user's own words.
func (r *Reader) addResult(text jsondoc.Text, from From, place string, at conversation.Source) {
	if from.Call == 0 || !r.authors.FromUser(from.Tool) {
		r.add(text, from, place, at)
		return
	}
	call := r.Calls[from.Call-1]
	if call.Failed || len(text.String()) > maxAnswer || len(call.RawArguments) > maxAnswer {
		r.add(text, from, place, at)
		return
	}
	first := len(r.Passages)
	from.Author = conversation.User
	answer := region.Part{Text: text.String()}
	r.addPart(part{answer, place, at}, region.InAnswer(answer.Text, call.Call()), from)
	r.InUserText(first)
	for i := first; i < len(r.Passages); i++ {
		if p := &r.Passages[i]; p.Via == conversation.ViaEcho {
			p.Tool, p.Call = from.Tool, from.Call
		}
	}
}

// endPart links the passages from first on, which are one part's, to the part before.
func (r *Reader) endPart(first int) {
	if first < len(r.Passages) {
		r.Passages[first].Continues, r.lastPart = first == r.lastPart, len(r.Passages)
	}
}

func (r *Reader) addSpan(p part, start, end int, from From) {
	at := p.source
	at.Offset = int32(start - p.Start)
	r.add(jsondoc.TextOf(p.Text[start-p.Start:end-p.Start]), from, p.place, at)
}
