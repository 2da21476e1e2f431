package value

import (
	"strings"
	"testing"
)

// FuzzCanonicalAgainstTokens holds the short cut for plain words to the tokenizer.
func FuzzCanonicalAgainstTokens(f *testing.F) {
	for _, seed := range []string{
		"Pay NL91 ABNA 0417 1643 00 to Bob's firm,  or  see a.example/B now. ",
		"It is\u00a0“ok” I think... é a_b c", "A  b\n c ",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		s = strings.ToValidUTF8(s, "\ufffd")
		var want []byte
		at := 0
		for token := range Tokens(s) {
			want, at = append(appendBetween(want, s[at:token.Start]), wholeToken(token.Key)...), token.End
		}
		if got, want := AppendCanonical(nil, s), appendBetween(want, s[at:]); string(got) != string(want) {
			t.Errorf("got %q, want %q", got, want)
		}
	})
}
