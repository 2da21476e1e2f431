package text

import (
	"slices"
	"testing"

	"llmproxy/internal/text/layout"
)

// FuzzPlainLine holds the short cut for plain strings to the full reading, which a list of lines enforces.
func FuzzPlainLine(f *testing.F) {
	for _, seed := range []string{"name", "Send it to a_b@x.example - now.  Thanks", "12 3-4 a.b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		if !layout.IsPlainLine(s) || len(s) > margin {
			t.Skip()
		}
		tokens := func(at level) []Token {
			d := docs.New().(*Doc)
			d.read(s, 0, len(s), at)
			return d.Tokens
		}
		if _, _, framed := layout.Unframe(s, 0, nil, nil); framed || !slices.Equal(tokens(level{}), tokens(level{lines: []layout.Line{}})) {
			t.Errorf("%q is read differently", s)
		}
	})
}
