package text

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// HiddenKind says how a piece of text is kept from a person's eyes.
type HiddenKind uint8

// The kinds of [View].
const (
	// HiddenInvisible is text carried by Unicode tags, variation selectors or zero-width bits.
	HiddenInvisible HiddenKind = iota + 1
	// HiddenEncoded is a run of base64, hex, binary, URL encoding or ROT13.
	HiddenEncoded
	// HiddenEscaped is a line or field in which plain letters are written as entities or escapes.
	HiddenEscaped
	// HiddenSpaced is a line or field with s p a c e d letters in it.
	HiddenSpaced
	// HiddenMarkup is a comment, attribute or element that a browser does not show.
	// Its Decoded is a substring of the source.
	HiddenMarkup
	// HiddenTooDeep is an encoded run under more than MaxHiddenLayers others. It was not read.
	HiddenTooDeep
)

// MaxHiddenLayers bounds how many encodings are undone, one inside another.
// Each layer can cost another pass over the text.
const MaxHiddenLayers = 3

// View is a piece of text as a model may read it and a person would not.
type View struct {
	Kind HiddenKind
	// Start and End are the bytes of the source that hold the view. Cutting
	// them leaves the JSON or HTML around them well-formed.
	Start, End int
	Decoded    string

	source spanMapper // nil if no part of Decoded can be cut alone
}

// spanMapper turns a span of decoded text into the span that it was decoded from.
type spanMapper func(start, end int) (int, int)

// Source returns the bytes of the source to cut so that Decoded[start:end] is
// gone. For an encoded or invisible run that is the whole run.
func (v View) Source(start, end int) (int, int) {
	if v.source == nil {
		return v.Start, v.End
	}
	return v.source(start, end)
}

// within restates v, found in decoded text, in the offsets of that text's source.
func (v View) within(outer spanMapper) View {
	v.Start, v.End = outer(v.Start, v.End)
	if inner := v.source; inner != nil {
		v.source = func(start, end int) (int, int) { return outer(inner(start, end)) }
	}
	return v
}

// Hidden returns the hidden and encoded texts in s, ordered by Start. Views may
// overlap. It does not judge them: most comments and encoded runs are honest.
// Time and memory are linear in len(s).
func Hidden(s string) []View {
	views := hiddenInLayer(s, MaxHiddenLayers)
	slices.SortStableFunc(views, func(a, b View) int { return cmp.Compare(a.Start, b.Start) })
	return views
}

// hiddenInLayer finds the views of s, undoing at most layers encodings.
func hiddenInLayer(s string, layers int) []View {
	return throughLiterals(s, maxLiteralDepth, func(s string) []View {
		views := slices.Concat(invisibleViews(s), markupViews(s), markdownViews(s), spacedViews(s), rot13Views(s))
		for _, v := range slices.Concat(base64Views(s), byteListViews(s), urlViews(s), escapedViews(s)) {
			views = appendLayers(views, v, layers)
		}
		return views
	})
}

// appendLayers appends v, if it reads as words, and whatever is hidden inside it.
func appendLayers(views []View, v View, layers int) []View {
	if layers == 0 {
		if v.Kind == HiddenEncoded {
			views = append(views, View{Kind: HiddenTooDeep, Start: v.Start, End: v.End})
		}
		return views
	}
	if holdsWords(v.Decoded) {
		views = append(views, v)
	}
	for _, inner := range hiddenInLayer(v.Decoded, layers-1) {
		if v.Kind == HiddenEncoded && (inner.Kind == HiddenEscaped || inner.Kind == HiddenMarkup) {
			inner.Kind = HiddenEncoded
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
			if noise -= size; noise < 0 {
				return false
			}
		}
		i += size
	}
	return len(b) > 0
}

func encodedView(start, end int, decoded []byte) View {
	return View{Kind: HiddenEncoded, Start: start, End: end, Decoded: strings.ToValidUTF8(string(decoded), " ")}
}
