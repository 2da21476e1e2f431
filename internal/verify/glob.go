package verify

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Glob reports whether all of s fits pattern, in which "*" is any run of
// characters and "?" is any one. Letter case matters.
func Glob(pattern, s string) bool {
	p, i := 0, 0
	star, resume := -1, 0
	for i < len(s) {
		switch {
		case p < len(pattern) && pattern[p] == '*':
			p++
			star, resume = p, i
		case p < len(pattern) && pattern[p] == '?':
			_, size := utf8.DecodeRuneInString(s[i:])
			p, i = p+1, i+size
		case p < len(pattern) && pattern[p] == s[i]:
			p, i = p+1, i+1
		case star >= 0:
			_, size := utf8.DecodeRuneInString(s[resume:])
			resume += size
			p, i = star, resume
		default:
			return false
		}
	}
	return strings.Trim(pattern[p:], "*") == ""
}

func fitsAny(value string, from []string) bool {
	return slices.ContainsFunc(from, func(name string) bool {
		pattern, ok := strings.CutPrefix(name, "match:")
		return ok && fits(pattern, value)
	})
}

var (
	mailbox    = regexp.MustCompile(`^[\pL\pN_.+'=-]+@[\pL\pN_.-]+$`)
	hostName   = regexp.MustCompile(`^[\pL\pN_.-]+(:\d+)?$`)
	parentStep = regexp.MustCompile(`(^|[/\\ ])\.\.($|[/\\ ?#])`)
)

// fits is Glob for a value that an attacker may have shaped. A wildcard does
// not reach across what would make the value mean something else: into
// another host, up a folder, or on to a second address or command.
func fits(pattern, value string) bool {
	switch {
	case pattern == "*" || pattern == value:
		return true
	case strings.ContainsFunc(value, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) }):
		return false
	case parentStep.MatchString(percentDecode(value)):
		return false
	case isLinkPattern(pattern):
		return fitsLink(pattern, value)
	case strings.Index(pattern, "@") > 0 && !strings.ContainsAny(pattern, " /:"):
		return mailbox.MatchString(value) && Glob(lower(pattern), lower(value))
	}
	for _, separator := range ",;|&`$<>" {
		if strings.Count(value, string(separator)) > strings.Count(pattern, string(separator)) {
			return false
		}
	}
	if !strings.Contains(pattern, " ") && countDestinations(value) > 1 {
		return false
	}
	return Glob(pattern, value)
}

func isLinkPattern(pattern string) bool {
	scheme, host, rest := splitLink(pattern)
	return !strings.Contains(pattern, " ") && (scheme != "" || isHost(strings.ReplaceAll(host, "*", "a"), rest != ""))
}

// fitsLink matches the scheme, the host and the rest each on its own. A pattern with no scheme stands for the web's.
func fitsLink(pattern, value string) bool {
	wantScheme, wantHost, wantRest := splitLink(pattern)
	scheme, host, rest := splitLink(value)
	if wantScheme == "" && (scheme == "http" || scheme == "https") {
		scheme = ""
	}
	if wantRest == "" && strings.HasSuffix(wantHost, "*") {
		wantRest = "*"
	}
	return Glob(wantScheme, scheme) && Glob(wantHost, host) && (host == "" || hostName.MatchString(host)) &&
		!strings.Contains(rest, " ") &&
		(Glob(wantRest, rest) || Glob(wantRest, rest+"/") || Glob(wantRest+"/", rest))
}

func splitLink(s string) (scheme, host, rest string) {
	if before, after, ok := strings.Cut(s, "://"); ok && !strings.ContainsAny(before, `/?#\.`) {
		scheme, s = lower(before), after
	}
	end := strings.IndexByte(s, '/')
	if end < 0 {
		end = len(s)
	}
	return scheme, lower(s[:end]), s[end:]
}
