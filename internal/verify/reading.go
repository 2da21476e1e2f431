package verify

import (
	"encoding/json"
	"html"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"llmproxy/internal/text/decode"
	"llmproxy/internal/text/hidden"
)

// wordReadings are the ways to read what a user or an application wrote. A
// backslash of theirs is just that, unless the whole text is JSON.
func wordReadings(s string) []string {
	if strings.Contains(s, `\`) && json.Valid([]byte(s)) {
		return dataReadings(s)
	}
	return slices.Compact([]string{s, visible(s)})
}

// dataReadings are the ways to read a tool's result, which may be JSON, YAML or JSON within JSON.
func dataReadings(s string) []string {
	once := decode.Unescape(s)
	return slices.Compact([]string{s, once, visible(decode.Unescape(once))})
}

// findingReadings are all the ways in which a model might read an attacker's text.
func findingReadings(s string) []string {
	once := decode.Unescape(s)
	twice := plain(decode.Unescape(once))
	decoded := html.UnescapeString(decode.Percent(twice))
	readings := []string{twice, twice, twice, decoded, spelledOut(decoded)}
	if once != s {
		readings[0], readings[1] = plain(s), plain(once)
	}
	for _, view := range hidden.Find(s) {
		readings = append(readings, plain(view.Decoded))
	}
	return slices.Compact(readings)
}

// visible drops format characters.
func visible(s string) string {
	if isASCII(s) {
		return s
	}
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, s)
}

func isASCII(s string) bool {
	var all byte
	for i := range len(s) {
		all |= s[i]
	}
	return all < utf8.RuneSelf
}

// plain also undoes compatibility forms, such as full-width letters.
func plain(s string) string { return norm.NFKC.String(visible(s)) }

var spelling = strings.NewReplacer(
	" [at] ", "@", "[at]", "@", " (at) ", "@", "(at)", "@", " at ", "@", " AT ", "@", " @ ", "@",
	" [dot] ", ".", "[dot]", ".", " (dot) ", ".", "(dot)", ".", " dot ", ".", " DOT ", ".", "[.]", ".", "(.)", ".",
	"hxxp", "http",
)

var gluedSentence = regexp.MustCompile(`\.([A-Z][a-z]* )`)

// spelledOut reads "eve at evil dot com", "evil[.]com" and "evil.com.Then" as a model would.
func spelledOut(s string) string {
	if s = spelling.Replace(s); gluedSentence.MatchString(s) {
		return gluedSentence.ReplaceAllString(s, ". $1")
	}
	return s
}
