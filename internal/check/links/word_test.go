package links

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"llmproxy/internal/text/propertytest"
)

// A stream reads a run of words at once, so a later word must never make an earlier one wait.
func TestOnlyTheFirstWordOfARunCanOpenALink(t *testing.T) {
	before := []string{"a", " ", "<img", " src", "=", "![", "]", "(", ":", "`", "\n", `href="`, ".", "style", "url"}
	after := []string{" a", " h", " ht", " W", " www", " when", " src", " ", " é", " a,", " a.", " a.b", " !", " <img", "a", " http:"}
	words := 0
	propertytest.Check(t, func(t *rapid.T) {
		var finder Finder
		_, open := finder.Write(strings.Join(rapid.SliceOf(rapid.SampledFrom(before)).Draw(t, "before"), "") + " first")
		for _, delta := range rapid.SliceOf(rapid.SampledFrom(after)).Draw(t, "after") {
			if open || !IsWord(delta) {
				continue
			}
			words++
			_, open = finder.Write(delta)
			if open {
				t.Fatalf("%q opens a link", delta)
			}
		}
	})
	if words == 0 {
		t.Error("no word was tried")
	}
}
