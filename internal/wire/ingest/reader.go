// Package ingest fills a Conversation while a codec walks the body of a request.
package ingest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/region"
	"llmproxy/internal/text/jsondoc"
)

// maxPassages bounds memory: a passage takes about 100 bytes, and a body can
// hold one in every 4.
const maxPassages = 2_500_000

// From says who wrote a text.
type From struct {
	Author conversation.Author
	Tool   string
	// Call is as in Passage.
	Call int32
}

// Own is true for the application's and its user's words.
func (f From) Own() bool { return f.Author == conversation.System || f.Author == conversation.User }

// Attached is the origin of a file or document that f sends along.
func (f From) Attached() From {
	if f.Own() {
		return From{Author: conversation.Document}
	}
	return f
}

// Reader builds a Conversation while an API walks a body in the order of the conversation.
type Reader struct {
	*conversation.Conversation
	// tooMany is true once the body has shown more than maxPassages texts.
	tooMany bool
	authors *region.Finder
	// systemSpoke and userSpoke are true after the first message of that role.
	systemSpoke, userSpoke bool
	calls                  callsByID
	gaps                   map[conversation.Gap]bool
	// old and signed count the passages that are marked so already.
	old, signed int
	turn        int32
	// results counts the results so far, and lastPart is how many passages there were
	// after the last part of the content being read; -1 before its first.
	results, lastPart int
	// pending holds the text parts of the messages being read.
	pending []part
	parts   []region.Part
	places  strings.Builder
}

// Read checks body, and returns what walk finds in its top-level object.
func Read(body []byte, authors *region.Finder, walk func(r *Reader, top jsondoc.Value)) (*conversation.Conversation, error) {
	top, err := jsondoc.Parse(body)
	if err != nil {
		return nil, err
	}
	r := &Reader{Conversation: &conversation.Conversation{Body: body}, authors: authors}
	r.Model = top.Last("model").String()
	walk(r, top)
	if r.tooMany {
		return nil, fmt.Errorf("the body holds more than %d separate texts", maxPassages)
	}
	if err := top.Err(); err != nil {
		return nil, err
	}
	return r.Conversation, nil
}

// Text adds a string as one passage. Any other value is read as Data.
func (r *Reader) Text(v jsondoc.Value, from From) {
	if v.IsString() {
		r.addResult(v.Text(), from, r.place(v), sourceOf(v))
	} else {
		r.Data(v, from)
	}
}

// Fields adds the Text of some of an object's members.
func (r *Reader) Fields(v jsondoc.Value, from From, keys ...string) {
	for _, key := range keys {
		r.Text(v.Get(key), from)
	}
}

// Data adds every string in a value of any shape, and each key that is more
// than a name. All are read, so a repeated key hides nothing.
func (r *Reader) Data(v jsondoc.Value, from From) {
	if v.Exists() {
		r.strings(v, from, r.place(v), true)
	}
}

// Definition adds the descriptions in a tool's definition or schema.
func (r *Reader) Definition(v jsondoc.Value, tool string) {
	if v.Exists() {
		r.strings(v, From{Author: conversation.ToolDescription, Tool: tool}, r.place(v), false)
	}
}

func (r *Reader) strings(v jsondoc.Value, from From, place string, names bool) {
	switch {
	case v.IsString():
		if text := v.Text(); names || !isName(text) {
			r.addResult(text, from, place, sourceOf(v))
		}
	default:
		for key, member := range v.Entries() {
			r.strings(key, from, place, false)
			r.strings(member, from, place, names)
		}
	}
}

// isName is true for a short ASCII word, which cannot hold an order.
func isName(text jsondoc.Text) bool {
	if text.MaxLen() > 20 {
		return false
	}
	s := text.String()
	for i := range len(s) {
		if s[i] <= ' ' || s[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

func (r *Reader) add(text jsondoc.Text, from From, place string, at conversation.Source) {
	n := len(r.Passages)
	isEmpty := text.MaxLen() == 0
	r.tooMany = r.tooMany || !isEmpty && n == maxPassages
	if isEmpty || r.tooMany {
		return
	}
	if n == cap(r.Passages) {
		more := r.expected(n, int(at.End))
		r.Passages = slices.Grow(r.Passages, more)
	}
	r.Passages = append(r.Passages, conversation.Passage{
		Value: text, Author: from.Author, Tool: from.Tool, Call: from.Call, Turn: r.turn, Place: place, Source: at,
	})
}

// expected guesses how many passages follow the n in the body's first bytes.
// Left to append, a million messages would be copied five times over.
func (r *Reader) expected(n, bytes int) int {
	if n == 0 {
		return min(len(r.Body)/512+4, 256)
	}
	rest := int(int64(n) * int64(len(r.Body)-bytes) / int64(bytes))
	return min(max(rest+rest/8, n/2), 8*n)
}

// place returns v's place. Many share one allocation.
func (r *Reader) place(v jsondoc.Value) string {
	var scratch [128]byte
	place := v.AppendPlace(scratch[:0])
	if r.places.Cap()-r.places.Len() < len(place) {
		size := min(2*r.places.Cap()+128, 32<<10)
		r.places.Reset()
		r.places.Grow(size)
	}
	start := r.places.Len()
	r.places.Write(place)
	return r.places.String()[start:]
}

// Turn records that the assistant spoke: the passages so far are old.
func (r *Reader) Turn() {
	r.turn++
	for ; r.old < len(r.Passages); r.old++ {
		r.Passages[r.old].Old = true
	}
}

// Signature records that the passages so far are signed.
func (r *Reader) Signature() {
	for ; r.signed < len(r.Passages); r.signed++ {
		r.Passages[r.signed].Signed = true
	}
}

// KeepVerbatim records that the model signed the passages from first on as they stand.
func (r *Reader) KeepVerbatim(first int) {
	for i := len(r.Passages) - 1; i >= first && !r.Passages[i].Verbatim; i-- {
		r.Passages[i].Verbatim = true
	}
}

// InUserText records that the passages from first on stand in a user's message.
func (r *Reader) InUserText(first int) {
	for i := first; i < len(r.Passages); i++ {
		r.Passages[i].InUserText = true
	}
}

// NextConversation starts another conversation in the same body.
func (r *Reader) NextConversation() {
	r.old, r.signed, r.calls = len(r.Passages), len(r.Passages), callsByID{}
	r.systemSpoke, r.userSpoke = false, false
}

// Call records the assistant's call of a tool. If one turn gives an id to two
// tools, their results belong to neither: one of them may be trusted.
func (r *Reader) Call(id, tool string, arguments jsondoc.Value) {
	r.Turn()
	r.tooMany = r.tooMany || len(r.Calls) == maxPassages
	if r.tooMany {
		return
	}
	if len(r.Calls) == cap(r.Calls) {
		r.Calls = slices.Grow(r.Calls, max(len(r.Calls), cap(r.Passages)/2)) // Most passages are the results of calls.
	}
	call := conversation.PastCall{Name: tool, Turn: r.turn, RawArguments: arguments.Raw()}
	if !strings.HasPrefix(id, madeUpID) {
		call.ID = id
	}
	r.Calls = append(r.Calls, call)
	number := int32(len(r.Calls))
	if id == "" {
		return
	}
	if past, ok := r.calls.inTurn(id, r.results); ok {
		number = 0
		if past.tool != tool {
			tool = ""
		}
	}
	r.calls.add(pastCall{id, tool, number, r.results})
}

// ResultOf is the origin of the result of a call. The tool is that of the call
// with this id, or else the one that the result names.
func (r *Reader) ResultOf(id, named string) From {
	r.results++
	call, _ := r.calls.find(id)
	return From{conversation.ToolResult, cmp.Or(call.tool, named), call.number}
}

// Failed records that the result which has this origin is an error.
func (r *Reader) Failed(result From) {
	if result.Call != 0 {
		r.Calls[result.Call-1].Failed = true
	}
}

// Gap records that v, if it exists, cannot be read.
func (r *Reader) Gap(kind string, v jsondoc.Value, from From) {
	gap := conversation.Gap{Kind: kind, Author: from.Author, Tool: from.Tool}
	if !v.Exists() || r.gaps[gap] {
		return
	}
	if r.gaps == nil {
		r.gaps = map[conversation.Gap]bool{}
	}
	r.gaps[gap] = true
	gap.Place = r.place(v)
	r.Gaps = append(r.Gaps, gap)
}

// Media records an image or sound, unless it is the user's own.
func (r *Reader) Media(kind string, v jsondoc.Value, from From) {
	if !from.Own() {
		r.Gap(kind, v, from)
	}
}

// Unknown records an item of a type that we don't know, if it holds text. In
// untrusted content its strings are passages as well.
func (r *Reader) Unknown(v jsondoc.Value, from From) {
	if !holdsText(v) {
		return
	}
	r.Gap(conversation.GapUnknownItem, v, from.Attached())
	if !from.Own() {
		r.Data(v, from)
	}
}

func holdsText(v jsondoc.Value) bool {
	for key, member := range v.Entries() {
		if key.String() != "type" && holdsText(member) {
			return true
		}
	}
	return v.HasText()
}

// List returns v if it is an array, and records it as unknown otherwise.
func (r *Reader) List(v jsondoc.Value) jsondoc.Value {
	if !v.IsArray() {
		r.Unknown(v, From{Author: conversation.User})
	}
	return v
}

// Hidden records that v stands for earlier turns that the upstream keeps.
func (r *Reader) Hidden(v jsondoc.Value) {
	r.HiddenHistory = true
	r.Gap(conversation.GapHiddenHistory, v, From{Author: conversation.ToolResult})
}

// Hosted records a tool that the upstream runs itself, named by the top-level field.
func (r *Reader) Hosted(v jsondoc.Value, field, tool string) {
	r.Gap(conversation.GapHostedTool, v, From{Author: conversation.ToolResult, Tool: tool})
	r.Unrepeatable(field)
}

// Unrepeatable records a reason not to send the request twice. The first one stays.
func (r *Reader) Unrepeatable(field string) {
	if r.Stateful == "" {
		r.Stateful = field
	}
}

// QualifiedName names a tool that belongs to a namespace or an MCP server, as in
// "crm.search". A policy that trusts "search" thus does not trust every server's.
func QualifiedName(namespace, name string) string {
	if namespace == "" || namespace == "functions" || name == "" { // "functions" is OpenAI's default
		return name
	}
	return namespace + "." + name
}

func sourceOf(v jsondoc.Value) (at conversation.Source) {
	at.Start, at.End = v.Inside()
	return at
}
