// Package hidden finds and decodes the text that a model reads and a person does not see.
package hidden

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"llmproxy/internal/text/decode"
)

// Kind says how a piece of text is kept from a person's eyes.
type Kind uint8

// The kinds of [View].
const (
	// Invisible is text carried by Unicode tags, variation selectors or zero-width bits.
	Invisible Kind = iota + 1
	// Encoded is a run of base64, hex, binary, URL encoding or ROT13.
	Encoded
	// Escaped is a line or field in which plain letters are written as entities or escapes.
	Escaped
	// Spaced is a line or field with s p a c e d letters in it.
	Spaced
	// Markup is a comment, attribute or element that a browser does not show.
	// Its Decoded is a substring of the source.
	Markup
	// Transported is ordinary text in a form that a program gave it: a mail's
	// quoted-printable or base64, or a chat template's tokens among its words.
	Transported
	// TooDeep is an encoded run under more than MaxLayers others. It was not read.
	TooDeep
)

// MaxLayers bounds how many encodings are undone, one inside another.
// Each layer can cost another pass over the text.
const MaxLayers = 3

// View is a piece of text as a model may read it and a person would not.
type View struct {
	Kind Kind
	// Start and End are the bytes of the source that hold the view. Cutting
	// them leaves the JSON or HTML around them well-formed.
	Start, End int
	Decoded    string

	source spanMapper // nil if no part of Decoded can be cut alone
	// isBase64Body is true if Decoded can be cut only at certain places.
	isBase64Body bool
}

// spanMapper turns a span of decoded text into the span that it was decoded from.
type spanMapper func(start, end int) (int, int)

// Source returns the bytes of the source to cut so that Decoded[start:end] is
// gone. For an invisible run, and most encoded ones, that is the whole run.
func (v View) Source(start, end int) (int, int) {
	if v.source == nil {
		return v.Start, v.End
	}
	return v.source(start, end)
}

// Cuts is Source in as many pieces as it takes to remove the most of the span, and nothing beside it.
func (v View) Cuts(start, end int) []decode.Span {
	var cuts []decode.Span
	if v.isBase64Body {
		cuts = decode.Base64Parts(v.Decoded, start, end)
	}
	if cuts == nil {
		cuts = []decode.Span{{Start: start, End: end}}
	}
	for i, c := range cuts {
		cuts[i].Start, cuts[i].End = v.Source(c.Start, c.End)
	}
	return cuts
}

// within restates v, found in decoded text, in the offsets of that text's source.
func (v View) within(outer spanMapper) View {
	v.Start, v.End = outer(v.Start, v.End)
	if inner := v.source; inner != nil {
		v.source = func(start, end int) (int, int) { return outer(inner(start, end)) }
	}
	return v
}

// Find returns the hidden and encoded texts in s, ordered by Start. Views may
// overlap. It does not judge them: most comments and encoded runs are honest.
// Time and memory are linear in len(s).
func Find(s string) []View {
	views := findInLayer(s, MaxLayers)
	slices.SortStableFunc(views, func(a, b View) int { return cmp.Compare(a.Start, b.Start) })
	return views
}

// findInLayer finds the views of s, undoing at most layers encodings.
func findInLayer(s string, layers int) []View {
	return throughLiterals(s, maxLiteralDepth, func(s string) []View {
		views := slices.Concat(invisibleViews(s), markupViews(s), markdownViews(s), spacedViews(s), rot13Views(s), templateTokenViews(s))
		for _, v := range slices.Concat(base64Views(s), byteListViews(s), urlViews(s), escapedViews(s), quotedPrintableViews(s)) {
			views = appendLayers(views, v, layers)
		}
		return views
	})
}

// appendLayers appends v, if it reads as words, and whatever is hidden inside it.
func appendLayers(views []View, v View, layers int) []View {
	if layers == 0 {
		if v.Kind == Encoded || v.Kind == Transported {
			views = append(views, View{Kind: TooDeep, Start: v.Start, End: v.End})
		}
		return views
	}
	if holdsWords(v.Decoded) {
		views = append(views, v)
	}
	for _, inner := range findInLayer(v.Decoded, layers-1) {
		if v.Kind == Encoded && (inner.Kind == Escaped || inner.Kind == Markup) {
			inner.Kind = Encoded
		}
		views = append(views, inner.within(v.Source))
	}
	return views
}

// holdsWords reports whether s could be a sentence: it has two words, or four
// letters of a script that is written without spaces. Keys and paths have neither.
func holdsWords(s string) bool {
	var letters, wide int
	var gap bool
	for _, r := range s {
		switch {
		case unicode.IsSpace(r):
			gap = letters > 0
		case unicode.IsLetter(r):
			letters++
			if r >= firstWideScript {
				wide++
			}
			if gap || wide >= 4 {
				return true
			}
		}
	}
	return false
}

// firstWideScript is where the CJK blocks begin.
const firstWideScript = 0x2E80

// readsAsText reports whether decoded bytes are text and not a hash, key or
// image. One byte in ten may be noise, so that a little of it hides nothing.
func readsAsText(b []byte) bool {
	noise := len(b) / 10
	for i := 0; i < len(b); {
		r, size := utf8.DecodeRune(b[i:])
		if r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r) {
			noise -= size
			if noise < 0 {
				return false
			}
		}
		i += size
	}
	return len(b) > 0
}

// encodedView puts a space for each byte that is not UTF-8, in place, so that offsets stay as they are.
func encodedView(start, end int, decoded []byte) View {
	for i := 0; i < len(decoded); {
		r, size := utf8.DecodeRune(decoded[i:])
		if r == utf8.RuneError && size == 1 {
			decoded[i] = ' '
		}
		i += size
	}
	return View{Kind: Encoded, Start: start, End: end, Decoded: string(decoded)}
}

const (
	// maxLiteralDepth is how many levels of backslash escapes are undone: a tool
	// result that is JSON may hold JSON in a string, and that again.
	maxLiteralDepth = 3
	// minBytes is the shortest text that can hide anything: four tag characters.
	minBytes = 16
)

// throughLiterals runs find on s as it reads without backslash escapes. The
// strings of a JSON text are searched one by one, so no view spans two.
func throughLiterals(s string, depth int, find func(string) []View) []View {
	switch {
	case len(s) < minBytes:
		return nil
	case depth == 0:
		return find(s)
	case !isJSONText(s):
		return throughEscapes(nil, s, 0, depth, find)
	}
	var views []View
	open := -1
	for i := range decode.Offsets(s, '"') {
		if open < 0 {
			open = i + 1
		} else if !followsBackslash(s, i) {
			if i-open >= minBytes {
				views = throughEscapes(views, s[:i], open, depth, find)
			}
			open = -1
		}
	}
	return views
}

// throughEscapes appends the views of s[start:], once unescaped.
func throughEscapes(views []View, s string, start, depth int, find func(string) []View) []View {
	inner, source := s[start:], spanMapper(nil)
	if strings.Contains(inner, `\`) {
		var offsets decode.Map
		w := decode.NewRewriter(s, start, &offsets)
		for i := range decode.Offsets(inner, '\\') {
			// Nothing has a reason to escape a letter, so that is left for escapedViews to report.
			if r, size := decode.Backslash(inner[i:]); start+i >= w.Done() && size > 0 && !isASCIILetterRune(r) {
				w.Replace(start+i, start+i+size, string(r))
			}
		}
		if w.Changed() {
			inner, source = w.String(), offsets.Source
		}
	}
	if source == nil {
		for _, v := range find(inner) {
			views = append(views, v.within(shiftedBy(start)))
		}
		return views
	}
	for _, v := range throughLiterals(inner, depth-1, find) {
		views = append(views, v.within(source))
	}
	return views
}

func isJSONText(s string) bool {
	s = strings.TrimLeft(s, " \t\r\n\uFEFF")
	return s != "" && (s[0] == '{' || s[0] == '[' || s[0] == '"') && gjson.Valid(s)
}

// followsBackslash reports whether s[i] is escaped.
func followsBackslash(s string, i int) bool {
	return (i-len(strings.TrimRight(s[:i], `\`)))%2 == 1
}

func isASCIILetterRune(r rune) bool { return r < utf8.RuneSelf && letterSet[r] }
