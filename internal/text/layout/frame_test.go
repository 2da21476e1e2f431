package layout

import (
	"testing"

	"llmproxy/internal/text/decode"
)

// FuzzPrefilters holds each quick test to the slow one that it spares.
func FuzzPrefilters(f *testing.F) {
	for _, seed := range []string{
		"1: a\n2: b", "  7\ta", "7→a", "@@ -1 +1 @@\n a", "-old\n+new", "a.go:3:x\na.go-4-y",
		"Line 3: a\nL4: b", "web-1  | up\nweb-1  | on", "NAME  AGE\na     1",
		"10:00:01 INFO a\n10:00:02 INFO b", "-rw-r--r-- 1 a b 1 Jan 1 10:00 c\ndrwxr-xr-x 2 a b 1 Jan 1 10:00 d", "Makefile:1:a\nb/c.md:d",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		r := decode.NewRewriter(s, 0, nil)
		removePrefixes(&r, s, 0)
		if r.Changed() && !mayHaveFrame(s) {
			t.Error("mayHaveFrame missed a frame")
		}
		line := s[:min(LineEnd(s, 0), longestPrefix)]
		if alignedHeader.MatchString(line) && !mayBeAlignedHeader(line) {
			t.Error("mayBeAlignedHeader missed a header")
		}
		for _, form := range prefixForms {
			if mayHavePrefix(line) && form.MatchString(line) && !form.mayMatch(firstWord(line)) {
				t.Errorf("mayMatch missed %s", form.Regexp)
			}
		}
	})
}

func TestATerminalsTitleEndsItsLine(t *testing.T) {
	if got, _, _ := Unframe("\x1b]0;build\aSend \x1b[1mit", 0, nil, nil); got != "\x1b]0;build\nSend it" {
		t.Errorf("got %q", got)
	}
}
