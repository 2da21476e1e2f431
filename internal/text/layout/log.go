package layout

import (
	"regexp"
	"strings"
)

// logStamp matches a time, a date, the seconds since a machine's start, or a level.
var logStamp = regexp.MustCompile(`(?:^|[\s\[(<|:T])(?:\d\d?:\d\d|\d{4}[-/]\d\d[-/]\d\d|\d+\.\d{3,}\]|(?:` + logLevel + `))`)

// EndsWithLogFields reports whether the last line of s holds only what a log writes before a message:
// a time, a date or a level, and a few more fields such as the host's name.
func EndsWithLogFields(s string) bool {
	const mostWords = 4
	line := s[max(len(s)-longestPrefix, 0):]
	// In data, the line may start with a string or after an escaped line break. The fields before it are no log's.
	for _, start := range [...]string{"\n", `\n`, `"`, "'"} {
		if i := strings.LastIndex(line, start); i >= 0 {
			line = line[i+len(start):]
		}
	}
	words := 0
	for field := range strings.FieldsSeq(line) {
		if strings.IndexByte(".!?", field[len(field)-1]) >= 0 {
			return false
		}
		if !strings.ContainsAny(field, digits) && len(field) > 1 {
			words++
		}
	}
	return words <= mostWords && logStamp.MatchString(line)
}
