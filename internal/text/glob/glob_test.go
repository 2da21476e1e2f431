package glob

import (
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzGlobAgainstRegexp(f *testing.F) {
	f.Add("search_*", "search_mail")
	f.Add("*a?c*", "xabaéc")
	f.Add("a*b", "a*bc")
	f.Add("[a]", "a")
	f.Fuzz(func(t *testing.T, pattern, s string) {
		re, err := regexp.Compile(`(?s)^` + strings.NewReplacer(`\\`, `\\`, `\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(pattern)) + `$`)
		if err != nil || !utf8.ValidString(s) {
			t.Skip()
		}
		if got := Match(pattern, s); got != re.MatchString(s) {
			t.Fatalf("got %v", got)
		}
	})
}
