package verify

import (
	"net/netip"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"
)

// The kinds of identifying value.
const (
	kindAddress = "address"
	kindURL     = "url"
	kindAccount = "account"
	kindPhone   = "phone"
	kindPath    = "path"
	kindCommand = "command"
	kindID      = "id"
	kindAmount  = "amount"

	// kindNumber is a bare number, which its surroundings make an id, an amount or nothing.
	kindNumber = "number"
)

// maxHost is the longest host name that DNS allows.
const maxHost = 253

var (
	accountShape = regexp.MustCompile(`^([a-z]{2}\d\d[a-z\d]{8,30}|0x[a-f\d]{40}|bc1[a-z\d]{20,})$`)
	// measure is a number with a unit or ending, a time or a range: 3rd, 10am, 5-star, 9:30, 2-3.
	measure  = regexp.MustCompile(`^[-+.]?\d{1,4}([-:.,/]\d{1,4}){0,3}(%|\+|[a-z]{1,4}|(-\pL+)+)?$`)
	fileName = regexp.MustCompile(`^(.*[^.]{2}\.[a-z][a-z\d]{1,3}|\.[a-z][\w.-]+)$`)
)

// classify gives a word's key and kind.
func classify(word string) (key, kind string) {
	if !strings.ContainsFunc(word, func(r rune) bool { return '.' <= r && r <= '9' || r == '\\' || r == '@' || r == '_' || r == '?' }) {
		return lower(word), ""
	}
	if number, ok := decimal(word); ok {
		if word[0] == '+' && len(number) >= 7 {
			return number, kindPhone
		}
		return number, kindNumber
	}
	if u, ok := parseLink(word); ok {
		return u.key(), kindURL
	}
	key = lower(word)
	switch at := strings.LastIndexByte(word, '@'); {
	case isDigit(word[0]) && (date.MatchString(key) || measure.MatchString(key)):
		return key, ""
	case strings.ContainsAny(word, `/\`):
		return classifyPath(word)
	case at > 0 && strings.Contains(word[at:], "."):
		return key, kindAddress
	case strings.Contains(key, ".") && fileName.MatchString(key):
		return key, kindPath
	case len(key) >= 12 && accountShape.MatchString(key):
		return key, kindAccount
	case len(key) >= 4 && (hasDigit(key) || strings.ContainsAny(strings.Trim(key, "_"), "_@")):
		return key, kindID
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
	return lower(key), ""
}

// A link is a URL or a bare host, taken apart.
type link struct {
	// scheme is "" for the web's own, where the rest cannot pass for a file name or an address.
	scheme, user, host string
	// rest is the path, query and fragment. Their case matters.
	rest string
}

func parseLink(word string) (link, bool) {
	var u link
	scheme, after, explicit := strings.Cut(word, "://")
	if explicit = explicit && !strings.ContainsAny(scheme, "/?#"); explicit {
		word = after
	} else {
		scheme = "http"
		word = strings.TrimPrefix(word, "//")
	}
	end := strings.IndexAny(word, `/?#\`)
	if end < 0 {
		end = len(word)
	}
	u.host, u.rest = lower(word[:end]), word[end:]
	if at := strings.LastIndexByte(u.host, '@'); at >= 0 && explicit {
		u.user, u.host = u.host[:at+1], u.host[at+1:]
	}
	known := isHost(u.host, u.rest != "")
	if !known && !explicit {
		return link{}, false
	}
	if scheme = lower(scheme); scheme == "https" {
		scheme = "http"
	}
	if scheme != "http" || u.user != "" || !isHost(u.host, strings.Trim(u.rest, "/") != "") {
		u.scheme = scheme + "://"
	}
	for _, usual := range [...]string{":443", ":80", "."} {
		u.host = strings.TrimSuffix(u.host, usual)
	}
	if bare, ok := strings.CutPrefix(u.host, "www."); ok && isHost(bare, false) {
		u.host = bare
	}
	return u, true
}

// key marks the end of the host and of each segment, so that a link can be found by how it starts.
func (u link) key() string {
	path, query := u.rest, ""
	if i := strings.IndexAny(path, "?#"); i >= 0 {
		path, query = path[:i], markPart+path[i:]
	}
	return u.scheme + u.user + u.host + strings.ReplaceAll(strings.TrimSuffix(path, "/"), "/", markPart+"/") + query
}

var (
	privateEndings = []string{"example", "test", "invalid", "local", "localhost", "internal", "lan", "corp", "onion"}
	// codeEndings are top-level domains that more often end a file's or a member's name.
	codeEndings = []string{
		"py", "md", "sh", "rs", "pl", "so", "cc", "ml", "mk", "ps", "tf", "pm", "am", "ac", "in", "zip", "mov", "java",
		"id", "name", "map", "new", "run", "read", "open", "save", "call", "data", "date", "next", "search", "total",
	}
)

// isHost says whether s names a host. hasPath settles the doubt over a name such as "install.sh".
func isHost(s string, hasPath bool) bool {
	if name, port, ok := strings.Cut(s, ":"); ok && countDigits(port) == len(port) {
		s = name
	}
	s = strings.TrimSuffix(s, ".")
	dot := strings.LastIndexByte(s, '.')
	if dot <= 0 || dot == len(s)-1 || len(s) > maxHost || s[0] == '.' || strings.ContainsAny(s, `@/\:?#*'!$&=,`) {
		return s == "localhost"
	}
	if isDigit(s[dot+1]) {
		_, err := netip.ParseAddr(s)
		return err == nil
	}
	s = lower(plain(s))
	ending := s[strings.LastIndexByte(s, '.')+1:]
	if strings.HasPrefix(s, "www.") || slices.Contains(privateEndings, ending) {
		return true
	}
	_, public := publicsuffix.PublicSuffix("a." + ending)
	return public && (hasPath || !slices.Contains(codeEndings, ending))
}
