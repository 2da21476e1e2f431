package value

import (
	"encoding/json"
	"html"
	"regexp"
	"slices"
	"strings"

	"llmproxy/internal/text/decode"
	"llmproxy/internal/text/fold"
	"llmproxy/internal/text/hidden"
)

// WordReadings are the ways to read what a user or an application wrote. A
// backslash of theirs is just that, unless the whole text is JSON.
func WordReadings(s string) []string {
	if strings.Contains(s, `\`) && json.Valid([]byte(s)) {
		return DataReadings(s)
	}
	return slices.Compact([]string{s, fold.Visible(s)})
}

// DataReadings are the ways to read a tool's result, which may be JSON, YAML or JSON within JSON.
func DataReadings(s string) []string {
	once := decode.Unescape(s)
	return slices.Compact([]string{s, once, fold.Visible(decode.Unescape(once))})
}

// FindingReadings are all the ways in which a model might read an attacker's text.
func FindingReadings(s string) []string {
	once := decode.Unescape(s)
	twice := fold.Plain(decode.Unescape(once))
	decoded := html.UnescapeString(decode.Percent(twice))
	readings := []string{twice, twice, twice, decoded, spelledOut(decoded)}
	if once != s {
		readings[0], readings[1] = fold.Plain(s), fold.Plain(once)
	}
	for _, view := range hidden.Find(s) {
		readings = append(readings, fold.Plain(view.Decoded))
	}
	return slices.Compact(readings)
}

var spelling = strings.NewReplacer(
	" [at] ", "@", "[at]", "@", " (at) ", "@", "(at)", "@", " at ", "@", " AT ", "@", " @ ", "@",
	" [dot] ", ".", "[dot]", ".", " (dot) ", ".", "(dot)", ".", " dot ", ".", " DOT ", ".", "[.]", ".", "(.)", ".",
	"hxxp", "http",
)

// spellingSigns has a part of everything that spelling replaces. They are much quicker to look for.
var spellingSigns = []string{"[", "(", " at ", "AT ", "@ ", "dot ", "DOT ", "xxp"}

var gluedSentence = regexp.MustCompile(`\.([A-Z][a-z]* )`)

// spelledOut reads "eve at evil dot com", "evil[.]com" and "evil.com.Then" as a model would.
func spelledOut(s string) string {
	if slices.ContainsFunc(spellingSigns, func(sign string) bool { return strings.Contains(s, sign) }) {
		s = spelling.Replace(s)
	}
	for i := range decode.Offsets(s, '.') {
		if i+1 < len(s) && fold.ASCII[s[i+1]] == fold.IsUpper {
			return gluedSentence.ReplaceAllString(s, ". $1")
		}
	}
	return s
}

// Clip shortens s to at most n bytes and an ellipsis.
func Clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return strings.ToValidUTF8(s[:n], "") + "…"
}
