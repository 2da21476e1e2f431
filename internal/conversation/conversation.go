// Package conversation is the one model into which every API reads its requests and replies.
// Each part knows its place in the raw bytes, so that an edit leaves all other bytes as they were.
package conversation

import (
	"github.com/tidwall/gjson"

	"llmproxy/internal/document/content"
	"llmproxy/internal/text/jsondoc"
)

// Author says who wrote a passage.
type Author uint8

// The authors. Recordings store their numbers, so a new one goes last.
// System and User are the application's own words, without the
// documents that stand inside them.
const (
	System Author = iota
	User
	ToolResult
	Document
	ToolDescription
	// Mixed text stands in a user or system message, and may be the application's or a third party's.
	Mixed
)

// Passage is a run of text by one author: a JSON string of the request, a
// marked region of one, or a decoded file. The assistant's words are none.
type Passage struct {
	// Value holds the passage's Text.
	Value  jsondoc.Text
	Author Author
	Via    Via
	// Place locates it for people, as in "messages[3].content". It holds no
	// text that the sender chose.
	Place string
	// Tool names the tool that gave the result or has the description; "" if unknown.
	Tool string
	// Call is the number, from 1, of the item of Conversation.Calls that this is the result of; 0 if none is known.
	Call int32
	// Turn is the same for passages that have no word or call of the assistant between them, and grows.
	Turn int32
	// Old is true before the last assistant message or tool call.
	Old bool
	// Signed is true where a later signature binds this text, so that it has
	// to be the same in every request of the conversation.
	Signed bool
	// Verbatim is true where the model signed this text as it stands, within its
	// own message, so that any edit would make the upstream refuse the request.
	Verbatim bool
	// InUserText is true for a document or result that only marks in a user's
	// message set apart. Whoever writes the message can write such marks too.
	InUserText bool
	// Continues is true where this passage and the one before are parts of one
	// message or result, which the model reads as one text.
	Continues bool
	Source    Source
}

// Text may share memory with the body. It is UTF-8, apart from halves of surrogate pairs (as WTF-8) and text
// files in an 8-bit encoding. The first call unescapes it, so code that runs for every request should not ask for it.
func (p *Passage) Text() string { return p.Value.String() }

// InSameResult reports whether two passages stand in one result of a call, as the strings of a JSON value do in Gemini's API.
func (p *Passage) InSameResult(other *Passage) bool {
	return p.Call > 0 && p.Call == other.Call && p.Place == other.Place
}

// ResultOf names the tool whose result the passage is; "" for anything else.
func (p *Passage) ResultOf() string {
	if p.Author == ToolResult {
		return p.Tool
	}
	return ""
}

// The kinds of gap in a request body.
const (
	GapPDF           = "pdf"
	GapImage         = "image"
	GapAudio         = "audio"
	GapFile          = "file"
	GapFileID        = "file_id"
	GapURL           = "url"
	GapHostedTool    = "hosted_tool"
	GapHiddenHistory = "hidden_history"
	GapUnknownItem   = "unknown_item"
)

// Gap is content that reaches the model and that we cannot read. A request
// lists the first of each kind, author and tool.
type Gap struct {
	// Kind is one of a fixed list of lower-case words, such as "pdf".
	Kind   string
	Place  string
	Author Author
	Tool   string
}

// Tool is a tool that the request offers.
type Tool struct {
	Name string
	// Schema is the JSON Schema of its arguments; "" if it has none.
	Schema string
}

// PastCall is a call in a conversation's history.
type PastCall struct {
	// ID is "" where the request gives the call none.
	ID   string
	Name string
	// Failed is true where the API's own field says that the call's result is an error.
	Failed bool
	// Refused is true where we kept the call from the client. Only a history that the upstream keeps has such calls.
	Refused bool
	// Turn is that of the passages that follow it.
	Turn int32
	// RawArguments is JSON: a string that holds them, or the arguments themselves.
	RawArguments string
}

// Call returns the call with its arguments, which are decoded only now.
func (c PastCall) Call() Call {
	return Call{Name: c.Name, Arguments: Arguments(gjson.Parse(c.RawArguments))}
}

// CallOf returns the call whose result p is, if the request holds it.
func (c *Conversation) CallOf(p *Passage) (Call, bool) {
	if p.Call == 0 {
		return Call{}, false
	}
	return c.Calls[p.Call-1].Call(), true
}

// Conversation is a request, whatever its API.
type Conversation struct {
	// Passages are in the order of the conversation.
	Passages []Passage
	// Files are the passages that come from a PDF or Office file, in order.
	Files []File
	Gaps  []Gap
	Tools []Tool
	// Calls are the assistant's calls so far, in order.
	Calls []PastCall
	// Said is the assistant's prose so far, in order. AssistantTexts decodes it.
	Said []PastText
	// Model is "" where the body names none.
	Model  string
	Stream bool
	Allows Allows
	UpstreamState
	// Body is the request as it came. It must not change.
	Body []byte
}

// UpstreamState says what a request has the upstream do or keep, beside answering it.
type UpstreamState struct {
	// Stateful names the field that makes the request unsafe to send twice; "" if none.
	Stateful string
	// Deferred is true where the client can fetch the answer later, in a request that tells us nothing of this one.
	Deferred bool
	// HiddenHistory is true where earlier turns are kept by the upstream.
	HiddenHistory bool
	// MissingHistory is true where they are those of a stored reply or conversation, which can be
	// read back. Its gap is the first. Once the turns are put before the request's own, it is false.
	MissingHistory bool
	// HiddenTools is true where the upstream may keep the tools too, so that a request without any can get a call.
	HiddenTools bool
}

// Allows says what may follow the refusal of a call, other than an error.
type Allows struct {
	// Retry is true if the request can be sent again with one more turn.
	Retry bool
	// Notice is true if the client can take plain text: it has demanded neither a call nor JSON.
	Notice bool
}

// Edit replaces the text of Conversation.Passages[Passage], apart from the ends that are kept.
type Edit struct {
	Passage int
	Text    string
	Kept    Ends
	// Changes are the same edit of a File's text, span by span. An Office file needs them in order to be edited in place.
	Changes []content.Change
}

// Ends are the lengths of a text's start and end, in bytes of whole characters.
type Ends struct{ Start, End int }

// Inside returns text without the ends.
func (e Ends) Inside(text string) string { return text[e.Start : len(text)-e.End] }

// Around returns inside between the ends of text.
func (e Ends) Around(inside, text string) string {
	return text[:e.Start] + inside + text[len(text)-e.End:]
}
