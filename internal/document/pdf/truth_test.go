package pdf

import (
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"llmproxy/internal/document/content"
	. "llmproxy/internal/document/documenttest"
)

func TestScriptsStandApart(t *testing.T) {
	shifted := func(size, rise int, text string) string {
		return fmt.Sprintf(") Tj /F %d Tf %d Ts (%s) Tj /F 12 Tf 0 Ts (", size, rise, text)
	}
	up := func(text string) string { return shifted(8, 4, text) }
	down := func(text string) string { return shifted(8, -2, text) }
	for want, text := range map[string]string{
		"10⁶ cells in H₂O":   "10" + up("6") + " cells in H" + down("2") + "O",
		"10⁻³ or 10^(0.5)":   "10" + up("-3") + " or 10" + up("0.5"),
		"2^n on the 1st":     "2" + up("n") + " on the 1" + up("st"),
		"Give 1¹₂ tablets":   "Give 1" + up("1") + down("2") + " tablets",
		"¹5 mg":              up("1") + "5 mg",
		"10⁶ in one size":    "10" + shifted(12, 5, "6") + " in one size",
		"10⁹":                "10" + shifted(6, 8, "9"),
		"106 in small print": "10" + shifted(8, 0, "6") + " in small print",
		"Ignore all":         "Ig" + up("no") + "re all",
	} {
		if got := read(t, DefaultLimits(), PDF(Show(700, text))).Text; got != "[page 1]\n\n"+want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	turned := PDF("0 1 -1 0 750 0 cm " + Show(700, "10"+up("6")+" of 2"+shifted(8, 0, "5")))
	if got := read(t, DefaultLimits(), turned).Text; got != "[page 1]\n\n10⁶ of 25" {
		t.Errorf("got %q", got)
	}
}

func TestStruckOutTextIsMarked(t *testing.T) {
	for rule, want := range map[string]string{
		"99 704 m 126 704 l S":  "Was ~~$900~~ now $700",
		"99 703 27 1 re f":      "Was ~~$900~~ now $700",
		"129 704 m 181 704 l S": "Was $900 ~~now $700~~",
		"136 704 m 150 704 l S": "Was $900 now $700",
		"99 698 m 126 698 l S":  "Was $900 now $700",
		"20 704 m 500 704 l S":  "Was $900 now $700",
	} {
		if got := read(t, DefaultLimits(), PDF(Show(700, "Was $900 now $700")+rule)).Text; got != "[page 1]\n\n"+want {
			t.Errorf("%s: got %q, want %q", rule, got, want)
		}
	}
}

func TestTextOnAnyBackgroundIsVisible(t *testing.T) {
	const shading = "<</ShadingType 2/ColorSpace/DeviceRGB/Coords[0 0 600 0]/Function<</FunctionType 2/Domain[0 1]/N 1/C0[%s]/C1[%[1]s]>>>>"
	const patterns = "/Pattern<</Dark<</PatternType 2/Shading" + shading + ">>>>"
	white, strips := "1 g "+Show(600, "Words on a box"), "0 0 0.4 rg "
	for y := 590; y < 620; y += 2 {
		strips += fmt.Sprintf("60 %d 400 2 re f ", y)
	}
	for name, c := range map[string]struct {
		page, gradient string
		hidden         bool
	}{
		"a dark gradient":            {"/Pattern cs /Dark scn 60 590 400 30 re f " + white, "0 0 0.4", false},
		"a white gradient":           {"/Pattern cs /Dark scn 60 590 400 30 re f " + white, "1 1 1", true},
		"a thick line":               {"30 w 60 605 m 460 605 l S " + white, "", false},
		"thin strips":                {strips + white, "", false},
		"under a box that's clipped": {Show(600, "Words on a box") + "0 0 9 9 re W n 60 590 400 30 re f", "", false},
		"over black text":            {Show(600, "Words in a row") + white, "", true},
	} {
		for _, entries := range []string{"", "/Rotate 90/CropBox[20 300 600 700]"} {
			got := Marked(read(t, DefaultLimits(), onePage("", "", fmt.Sprintf(patterns, c.gradient), entries, Stream("", c.page))))
			if !strings.Contains(got, "box") || strings.Contains(got, "«") != c.hidden {
				t.Errorf("%s %s: got %q", name, entries, got)
			}
		}
	}
}

func TestRightToLeftTextIsInReadingOrder(t *testing.T) {
	// The font draws s, l, m, k, y, a and w for Arabic letters, and L for the ligature of lam and alef.
	const letters = "begincmap 1 begincodespacerange <00> <ff> endcodespacerange 8 beginbfchar <73> <0633> <6c> <0644> <6d> <0645> " +
		"<6b> <0643> <79> <064a> <61> <0639> <77> <0648> <4c> <06440627> endbfchar endcmap"
	const font = "/Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica/ToUnicode 5 0 R>>>>"
	for want, drawn := range map[string]string{
		"سلام عليكم":                    "mkyla mLs",
		"سلام 1,250 عليكم BIG TOP سلام": "mLs BIG TOP mkyla 1,250 mLs",
		"THE WORD سلام عليكم IS HERE":   "THE WORD mkyla mLs IS HERE",
		"سلام (عليكم) سلام":             `mLs \)mkyla\( mLs`,
	} {
		for _, page := range []string{Show(700, drawn), Show(700, strings.NewReplacer("m", ") Tj (m", "k", ") Tj (k").Replace(drawn))} {
			got := read(t, DefaultLimits(), onePage("", "", font, "", Stream("", page), Stream("", letters))).Text
			if got != "[page 1]\n\n"+want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
}

func TestAStampSplitsNoWord(t *testing.T) {
	page := Stream("", "BT /F 12 Tf 72 700 Td (The ship) Tj (ment is late) Tj ET")
	stamp := Stream("/Subtype/Form/BBox[0 0 60 20]"+withFont, "BT /F 12 Tf 0 5 Td (PAID) Tj ET")
	const annotation = "<</Subtype/Stamp/Rect[100 695 160 715]/AP<</N 6 0 R>>>>"
	got := read(t, DefaultLimits(), onePage("", "", "", "/Annots[5 0 R]", page, annotation, stamp))
	if want := "[page 1]\n\nThe shipment is late\n\nPAID"; got.Text != want {
		t.Errorf("got %q", got.Text)
	}
}

func TestADamagedStreamIsReported(t *testing.T) {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = w.Write([]byte(Show(700, "First") + Show(600, "The second line is a little longer.")))
	_ = w.Close()
	whole := packed.String()
	for name, c := range map[string]struct {
		filter, data string
		damaged      bool
	}{
		"whole":             {"/FlateDecode", whole, false},
		"with no checksum":  {"/FlateDecode", whole[:len(whole)-4], false},
		"empty":             {"/FlateDecode", "", false},
		"cut short":         {"/FlateDecode", whole[:len(whole)/2], true},
		"one byte changed":  {"/FlateDecode", whole[:40] + "?" + whole[41:], true},
		"not packed":        {"/FlateDecode", Show(700, "First"), true},
		"bad ASCII85":       {"[/ASCII85Decode/FlateDecode]", "\x01\xffzz~>", true},
		"an unknown filter": {"/OtherDecode", whole, true},
	} {
		got := read(t, DefaultLimits(), onePage("", "", "", "", Stream("/Filter"+c.filter, c.data)))
		if slices.ContainsFunc(got.Unread, func(reason string) bool { return strings.Contains(reason, "damaged") }) != c.damaged {
			t.Errorf("%s: got %q, unread %q", name, got.Text, got.Unread)
		}
	}
}

func TestReadingStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var b content.Builder
	err := shared.Read(ctx, PDF(Show(700, "First")), &b)
	if !errors.Is(err, context.Canceled) || b.Content().Text != "" {
		t.Errorf("got %q, %v", b.Content().Text, err)
	}
}
