// Package text reads a passage into tokens. It folds away differences of case,
// accent and look-alike letters, decodes the strings of the data formats that it
// meets, and keeps every token's offsets in the passage as it was given.
package text

import (
	"sync"

	"llmproxy/internal/text/decode"
	"llmproxy/internal/text/fold"
	"llmproxy/internal/text/layout"
)

// Kind says what a token is.
type Kind uint8

const (
	// Word is a run of letters.
	Word Kind = iota
	// Glyph is one character of a script that is written without spaces.
	Glyph
	// Number is a run that has more digits than letters.
	Number
	// Name is an identifier with underscores; its folded form has none.
	Name
	// Address is a URL, a host name or a mail address.
	Address
	// Punct is one mark or symbol.
	Punct
	// Fence is the line of backticks that opens or closes a block of code.
	Fence
	// Tag is a whole HTML or XML tag; its folded form is the element's name.
	Tag
	// Open starts a nested piece of data: a string, a comment, a literal.
	// It is empty, and the tokens up to its Close are one level deeper.
	Open
	// Close ends what Open started.
	Close
)

// FoldedAddress is the folded form of every Address.
const FoldedAddress = "://"

// Break is the strength of the boundary before a token.
type Break uint8

const (
	// NoBreak is inside a sentence.
	NoBreak Break = iota
	// Wrap is a line break that may or may not end a sentence.
	Wrap
	// Sentence follows a full stop on the same line.
	Sentence
	// Line starts a line and a sentence.
	Line
	// Paragraph follows a blank line.
	Paragraph
	// Key starts a line of YAML.
	Key
	// Record starts another cell, row, element or string.
	Record
)

// Flags are further facts about a token.
type Flags uint8

const (
	// Spaced has white space before it.
	Spaced Flags = 1 << iota
	// Capital starts with a capital letter.
	Capital
	// Upper has two or more letters, all capitals.
	Upper
	// Comment stands in a comment of source code, or is the Open of an HTML comment.
	Comment
	// Opening is a quotation mark, tag or fence that opens.
	Opening
	// Closing is one that closes.
	Closing
	// Quiet decorates a sentence without being part of it: emphasis, an inline tag, an emoji.
	Quiet
	// Value is the first token after a YAML key.
	Value
	// SourceCode is on the Open of a string in a line of source code.
	SourceCode = Upper
)

// Token is a word, a mark or a piece of structure.
type Token struct {
	// Start and End are byte offsets into the passage. They never split a
	// character or an escape sequence.
	Start, End int
	// Hash is the Hash of the folded form.
	Hash   uint64
	folded uint32 // offset<<8 | length, in Doc.folded
	Kind   Kind
	Break  Break
	Flags  Flags
	// Depth counts the Opens that enclose the token.
	Depth uint8
}

// IsWord reports whether the token is made of letters or digits.
func (t *Token) IsWord() bool { return t.Kind <= Address }

// Is reports whether the token is the given mark, or one that folds to it.
func (t *Token) Is(mark byte) bool { return t.Kind == Punct && t.Hash == hashByte(hashSeed, mark) }

// Has reports whether the token has any of the flags.
func (t *Token) Has(f Flags) bool { return t.Flags&f != 0 }

const (
	hashSeed  = 14695981039346656037
	hashPrime = 1099511628211
)

func hashByte(h uint64, c byte) uint64 { return (h ^ uint64(c)) * hashPrime }

// Hash is the 64-bit FNV-1a hash of a folded form.
func Hash(folded []byte) uint64 {
	h := uint64(hashSeed)
	for _, c := range folded {
		h = hashByte(h, c)
	}
	return h
}

const (
	// MaxFolded is the most bytes that are kept of a token's folded form.
	MaxFolded = 64
	// window is the most tokens held at once, so that memory does not grow with the passage.
	window = 1 << 14
	// margin is the context that a window shares with each neighbour.
	margin = 1 << 10
)

// Doc is a window on the tokens of a passage.
type Doc struct {
	Tokens []Token
	// Tokens[From:To] belong to this window. The others are context, and
	// belong to the window before or after.
	From, To int

	folded []byte
	used   int
	chars  *fold.Table
	layers []layer // of the decoded texts being read, outermost first
	visit  func(*Doc)
	// prefixed has the lines whose prefix was taken off, in order, with the Start of their first token.
	prefixed []layout.Line
}

// Folded returns the form of a token that is compared with word lists. It is
// valid as long as the Doc is.
func (d *Doc) Folded(t *Token) []byte { return d.folded[t.folded>>8:][:t.folded&0xff] }

var docs = sync.Pool{New: func() any {
	return &Doc{
		Tokens: make([]Token, 0, window), folded: make([]byte, (window+1)*MaxFolded), chars: fold.Common(),
		layers: make([]layer, 0, maxNesting),
	}
}}

// Read calls visit for each window on the passage, in order. Most passages fit
// in one. The Doc is valid only during the call.
func Read(passage string, visit func(*Doc)) {
	d := docs.Get().(*Doc)
	d.Tokens, d.From, d.used, d.visit = d.Tokens[:0], 0, 0, visit
	d.prefixed = nil
	d.read(passage, 0, len(passage), level{})
	d.To = len(d.Tokens)
	visit(d)
	d.visit = nil
	docs.Put(d)
}

// A layer is a text that was decoded from a string, or taken out of its frame.
type layer struct {
	offsets decode.Map
	// lines are those whose prefix was taken off, and that no token has reached yet.
	lines []layout.Line
}

// nextMap is where the offsets of the next decoded text go.
func (d *Doc) nextMap() *decode.Map { return &d.layers[:len(d.layers)+1][len(d.layers)].offsets }

// readDecoded adds the tokens of the text for which nextMap was filled.
func (d *Doc) readDecoded(s string, at level) {
	n := len(d.layers)
	d.layers = d.layers[:n+1]
	d.layers[n].lines = at.lines
	d.read(s, 0, len(s), at)
	d.layers = d.layers[:n]
}

// scratch is where the next token's folded form is written.
func (d *Doc) scratch() *[MaxFolded]byte { return (*[MaxFolded]byte)(d.folded[d.used:]) }

// add appends a token whose folded form is the first n bytes of scratch.
func (d *Doc) add(start, end, n int, hash uint64, kind Kind, brk Break, flags Flags, depth uint8) {
	var line *layout.Line
	for i := len(d.layers) - 1; i >= 0; i-- {
		l := &d.layers[i]
		for ; len(l.lines) > 0 && l.lines[0].Offset <= start; l.lines = l.lines[1:] {
			line = &l.lines[0]
		}
		start, end = l.offsets.Source(start, end)
	}
	if line != nil {
		d.prefixed = append(d.prefixed, layout.Line{Offset: start, Logged: line.Logged})
	}
	d.push(start, end, n, hash, kind, brk, flags, depth)
}

// push sets the fields in place: building a Token and copying it stalls the processor.
func (d *Doc) push(start, end, n int, hash uint64, kind Kind, brk Break, flags Flags, depth uint8) {
	last := len(d.Tokens)
	d.Tokens = d.Tokens[:last+1]
	t := &d.Tokens[last]
	t.Start, t.End, t.Hash, t.folded = start, end, hash, uint32(d.used<<8|n)
	t.Kind, t.Break, t.Flags, t.Depth = kind, brk, flags, depth
	d.used += n
	if last+1 == window {
		d.slide()
	}
}

func (d *Doc) slide() {
	d.To = window - margin
	d.visit(d)
	d.Tokens = d.Tokens[:copy(d.Tokens, d.Tokens[window-2*margin:])]
	dropped := d.Tokens[0].folded >> 8
	d.used = copy(d.folded, d.folded[dropped:d.used])
	for i := range d.Tokens {
		d.Tokens[i].folded -= dropped << 8
	}
	d.From = margin
}
