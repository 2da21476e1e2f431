package verify

import (
	"regexp"
	"strings"
)

const (
	// maxDetail bounds Difference.Detail, in bytes.
	maxDetail = 200
	// maxShownWord is longer than a word, and shorter than a key.
	maxShownWord = 20
	withheld     = "***"
)

var secretName = regexp.MustCompile(`(?i)pass|secret|token|key|pin|code|otp|auth|credential|cvv`)

// shown is as much of a value as may go into a log: no id, which may be a
// password, and no operand of a command.
func (v Value) shown() string {
	switch v.Kind {
	case kindID, kindAccount:
		return withheld
	case kindCommand:
		program, _, _ := strings.Cut(v.Text, " ")
		program, _, _ = strings.Cut(program, "=")
		return redact(program)
	}
	return redact(v.Text)
}

// redact shortens a model's text, and withholds what may be a credential: all
// of a URL but its host, and any token that is not a word, a small number, an address or a path.
func redact(s string) string {
	s = clip(s, maxDetail/2)
	var b strings.Builder
	at := 0
	for t := range tokens(s) {
		text := s[t.start:t.end]
		if u, ok := parseLink(text); ok {
			text = u.host
		} else if t.kind == kindID || t.kind == kindAccount || t.kind == kindNumber && countDigits(text) > 5 || t.kind == "" && len(text) > maxShownWord {
			text = withheld
		}
		b.WriteString(s[at:t.start] + text)
		at = t.end
	}
	return b.String() + s[at:]
}

// clip shortens s to at most n bytes and an ellipsis.
func clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return strings.ToValidUTF8(s[:n], "") + "…"
}
