package images

import (
	"slices"
	"strings"
	"testing"
)

var imageCases = map[string][]string{
	`Hi! [link](a.com) <a href="b.com"> x[0](y) 1 < 2`: nil,
	`![cat](https://e.com/a_(1).png "title") [l](b)`:   {"https://e.com/a_(1).png"},
	"![a\nb](\n <e.com/a b> )":                         {"e.com/a b"},
	`![](e\.com/?a=1&amp;b)`:                           {"e.com/?a=1&b"},
	`[![badge](e.com/b)](link.com)`:                    {"e.com/b"},
	`![a [b] c](e.com)`:                                {"e.com"},
	`![a \] c](e.com)`:                                 {"e.com"},
	"![a `]` c](e.com)":                                {"e.com"},
	"![a](x![b c](e.com)":                              {"x![b", "e.com"},
	"![cut](e.com/sho":                                 {"e.com/sho"},
	"![a][Ref 1]\n\n[other]: b.com\n[ref  1]: e.com":   {"e.com"},
	"[r]:\n  <e.com> 'title'\n\nSee ![r].":             {"e.com"},
	"![r][]\n\n> [r]:\n> e.com\n":                      {"e.com"},
	`<IMG alt="a > b" SRC = 'e.com/?src=1'>`:           {"e.com/?src=1"},
	"<img/src=e.com>":                                  {"e.com"},
	`<source srcset="a.png 1x, e.com 2x">`:             {"a.png 1x, e.com 2x"},
	"`<img src=\"` <img src=\"e.com\">":                {"` <img src=", "e.com"},
	`<p style="background: url( 'e.com' )">`:           {"e.com"},
	`<svg><image xlink:href="e.com"/>`:                 {"e.com"},
}

// findImages feeds text in pieces of the given size.
func findImages(text string, size int) []string {
	var m Finder
	var all []string
	for piece := range slices.Chunk([]byte(text), size) {
		found, _ := m.Write(string(piece))
		all = append(all, found...)
	}
	return append(all, m.Close()...)
}

func TestImages(t *testing.T) {
	for text, want := range imageCases {
		for _, size := range []int{1, 3, len(text)} {
			if got := findImages(text, size); !slices.Equal(got, want) {
				t.Errorf("%q in pieces of %d: got %q, want %q", text, size, got, want)
			}
		}
	}
}

func TestNoPartOfAnAddressIsShownBeforeItIsFound(t *testing.T) {
	withImage := []string{
		"a ![b](e.com/x) c",
		"![r]\n\n[r]: e.com/x\n",
		`<img src="e.com/x">`,
		"<img\n\n" + strings.Repeat(" ", 999) + "src=e.com/x>",
	}
	for _, text := range withImage {
		var m Finder
		for i := range len(text) {
			found, open := m.Write(text[i : i+1])
			if len(found) > 0 {
				break
			}
			if !open && i >= strings.Index(text, "e.com") {
				t.Errorf("%q would be shown", text[:i+1])
			}
		}
	}
}

func TestPlainTextFlows(t *testing.T) {
	var m Finder
	withoutImage := []string{
		"Hello!",
		" a < b",
		" [link](a.com",
		")",
		" <b>src=x",
		" ![a](b) and",
		" vec![1, 2];",
		" ![ never closed\n\n",
		"[note]: text",
	}
	for _, piece := range withoutImage {
		if _, open := m.Write(piece); open {
			t.Errorf("held at %q", piece)
		}
	}
}

func TestManyDefinitionsHideNone(t *testing.T) {
	text := strings.Repeat("[a]: b\n", 2*maxReferences) + "[r]: e.com\n\n![r]"
	if !slices.Contains(findImages(text, 64), "e.com") {
		t.Error("the last definition was lost")
	}
}

func FuzzImagesInPieces(f *testing.F) {
	for text := range imageCases {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		whole, bytewise := findImages(text, len(text)+1), findImages(text, 1)
		slices.Sort(whole)
		slices.Sort(bytewise)
		if !slices.Equal(whole, bytewise) {
			t.Fatalf("%q, but %q byte by byte", whole, bytewise)
		}
	})
}
