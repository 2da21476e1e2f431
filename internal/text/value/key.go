package value

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"llmproxy/internal/text/fold"
	"llmproxy/internal/text/hostname"
)

// The kinds of identifying value.
const (
	KindAddress = "address"
	KindURL     = "url"
	KindAccount = "account"
	kindPhone   = "phone"
	kindPath    = "path"
	KindCommand = "command"
	KindID      = "id"
	KindAmount  = "amount"

	// KindNumber is a bare number, which its surroundings make an id, an amount or nothing.
	KindNumber = "number"
)

var (
	accountShape = regexp.MustCompile(`^([a-z]{2}\d\d[a-z\d]{8,30}|0x[a-f\d]{40}|bc1[a-z\d]{20,})$`)
	// measure is a number with a unit or ending, a time or a range: 3rd, 10am, 5-star, 9:30, 2-3.
	measure  = regexp.MustCompile(`^[-+.]?\d{1,4}([-:.,/]\d{1,4}){0,3}(%|\+|[a-z]{1,4}|(-\pL+)+)?$`)
	fileName = regexp.MustCompile(`^(.*[^.]{2}\.[a-z][a-z\d]{1,3}|\.[a-z][\w.-]+)$`)
)

// Classify gives a word's key and kind.
func Classify(word string) (key, kind string) {
	if !strings.ContainsFunc(word, func(r rune) bool { return '.' <= r && r <= '9' || r == '\\' || r == '@' || r == '_' || r == '?' }) {
		return Lower(word), ""
	}
	if number, ok := decimal(word); ok {
		if word[0] == '+' && len(number) >= 7 {
			return number, kindPhone
		}
		return number, KindNumber
	}
	if u, ok := ParseLink(word); ok {
		return u.key(), KindURL
	}
	key = Lower(word)
	switch at := strings.LastIndexByte(word, '@'); {
	case IsDigit(word[0]) && (date.MatchString(key) || measure.MatchString(key)):
		return key, ""
	case strings.ContainsAny(word, `/\`):
		return classifyPath(word)
	case at > 0 && strings.Contains(word[at:], "."):
		return key, KindAddress
	case strings.Contains(key, ".") && fileName.MatchString(key):
		return key, kindPath
	case len(key) >= 12 && accountShape.MatchString(key):
		return key, KindAccount
	case len(key) >= 4 && (HasDigit(key) || strings.ContainsAny(strings.Trim(key, "_"), "_@")):
		return key, KindID
	}
	return key, ""
}

// classifyPath tells a path, which keeps its case, from "and/or".
func classifyPath(word string) (key, kind string) {
	key = strings.TrimRight(word, `/\`)
	switch {
	case key == "":
		return word, ""
	case strings.ContainsAny(key, ".-_~:") || key[0] == '/' || strings.Count(key, "/") > 1:
		return strings.TrimPrefix(key, "./"), kindPath
	}
	return Lower(key), ""
}

// A link is a URL or a bare host, taken apart.
type link struct {
	// scheme is "" for the web's own, where the rest cannot pass for a file name or an address.
	scheme, user, Host string
	// Rest is the path, query and fragment. Their case matters.
	Rest string
}

func ParseLink(word string) (link, bool) {
	var u link
	scheme, after, explicit := strings.Cut(word, "://")
	explicit = explicit && !strings.ContainsAny(scheme, "/?#")
	if explicit {
		word = after
	} else {
		scheme = "http"
		word = strings.TrimPrefix(word, "//")
	}
	end := strings.IndexAny(word, `/?#\`)
	if end < 0 {
		end = len(word)
	}
	u.Host, u.Rest = Lower(word[:end]), word[end:]
	if at := strings.LastIndexByte(u.Host, '@'); at >= 0 && explicit {
		u.user, u.Host = u.Host[:at+1], u.Host[at+1:]
	}
	known := hostname.Valid(u.Host, u.Rest != "")
	if !known && !explicit {
		return link{}, false
	}
	scheme = Lower(scheme)
	if scheme == "https" {
		scheme = "http"
	}
	if scheme != "http" || u.user != "" || !hostname.Valid(u.Host, strings.Trim(u.Rest, "/") != "") {
		u.scheme = scheme + "://"
	}
	for _, usual := range [...]string{":443", ":80", "."} {
		u.Host = strings.TrimSuffix(u.Host, usual)
	}
	if bare, ok := strings.CutPrefix(u.Host, "www."); ok && hostname.Valid(bare, false) {
		u.Host = bare
	}
	return u, true
}

// key marks the end of the host and of each segment, so that a link can be found by how it starts.
func (u link) key() string {
	path, query := u.Rest, ""
	if i := strings.IndexAny(path, "?#"); i >= 0 {
		path, query = path[:i], markPart+path[i:]
	}
	return u.scheme + u.user + u.Host + strings.ReplaceAll(strings.TrimSuffix(path, "/"), "/", markPart+"/") + query
}

// The marks of canonical text. They never occur in UTF-8, so no text can forge them.
const (
	MarkStart = "\xff"
	markPart  = "\xfe"
	markEnd   = markPart + "\xfd"
	MarkEntry = " \xfc "
)

// Canonical spells s so that it contains another canonical text only where
// whole tokens, and the punctuation between them, agree.
func Canonical(s string) string {
	return string(AppendCanonical(nil, strings.TrimSpace(s)))
}

func wholeToken(key string) string { return MarkStart + key + markEnd }

func AppendCanonical(b []byte, s string) []byte {
	s = strings.ToValidUTF8(s, "\ufffd")
	for i := 0; i < len(s); {
		if n := plainWordLength(s[i:]); n > 0 {
			b = append(b, MarkStart...)
			for _, c := range []byte(s[i : i+n]) {
				b = append(b, c|0x20) // lower case
			}
			b, i = append(append(b, markEnd...), ' '), i+n+1
			continue
		}
		t, next := tokenAt(s, i)
		if t.End > t.Start {
			b, i = append(append(append(b, MarkStart...), t.Key...), markEnd...), t.End
		}
		b, i = appendBetween(b, s[i:next]), next
	}
	return b
}

// plainWordLength counts the ASCII letters that start s, if a space follows them. Most words are such, and need no classifying.
func plainWordLength(s string) int {
	for i := range len(s) {
		if !fold.IsLetter(s[i]) {
			if s[i] == ' ' {
				return i
			}
			break
		}
	}
	return 0
}

func appendBetween(b []byte, between string) []byte {
	for _, r := range between {
		switch {
		case unicode.IsSpace(r):
			if len(b) == 0 || b[len(b)-1] != ' ' {
				b = append(b, ' ')
			}
		case r == '‘' || r == '’':
			b = append(b, '\'')
		case r == '“' || r == '”':
			b = append(b, '"')
		default:
			b = utf8.AppendRune(b, r)
		}
	}
	return b
}
