package ground

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"llmproxy/internal/text/decode"
	"llmproxy/internal/text/fold"
	"llmproxy/internal/text/glob"
	"llmproxy/internal/text/hostname"
	"llmproxy/internal/text/value"
)

// separators end one address or command and start the next, in a list or in a shell.
const separators = ",;|&`$<>"

var (
	mailbox  = regexp.MustCompile(`^[\pL\pN_.+'=-]+@[\pL\pN_.-]+$`)
	hostName = regexp.MustCompile(`^[\pL\pN_.-]+(:\d+)?$`)
	// parameter is what may follow an "&" in a query: a name, with or without a value.
	parameter = regexp.MustCompile(`^(\w[\w%\[\].-]*=|\w+$)`)
	unquote   = strings.NewReplacer(`'`, "", `"`, "")
)

func fitsAny(given string, from []string) bool {
	return slices.ContainsFunc(from, func(name string) bool {
		pattern, ok := strings.CutPrefix(name, "match:")
		return ok && fits(pattern, given)
	})
}

// fits is Glob for a value that an attacker may have shaped. A wildcard does
// not reach across what would make the value mean something else: into
// another host, up a folder, or on to a second address or command.
func fits(pattern, given string) bool {
	switch {
	case pattern == "*" || pattern == given:
		return true
	case strings.ContainsFunc(given, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) }):
		return false
	case climbs(given):
		return false
	case isLinkPattern(pattern):
		return fitsLink(pattern, given)
	case isAddressPattern(pattern):
		return mailbox.MatchString(given) && glob.Match(value.Lower(pattern), value.Lower(given))
	case addsAny(separators, pattern, given):
		return false
	case strings.Contains(pattern, " "):
		return fitsCommand(pattern, given)
	}
	return countDestinations(given) <= 1 && glob.Match(pattern, given)
}

// addsAny reports whether value has more of one of the characters than pattern has.
func addsAny(characters, pattern, given string) bool {
	return strings.ContainsFunc(characters, func(c rune) bool {
		return strings.Count(given, string(c)) > strings.Count(pattern, string(c))
	})
}

// climbs reports whether a server or a shell could find a ".." segment in value.
// Servers decode, some of them twice, and drop ;parameters. Shells drop quotes
// and backslashes, and expand a pattern such as ".?".
func climbs(given string) bool {
	given = unquote.Replace(fold.Plain(decode.Percent(decode.Percent(decode.Percent(given)))))
	segments := strings.FieldsFunc(given+"/"+value.Without(given, `\`), func(r rune) bool {
		return r <= ' ' || strings.ContainsRune(`/\;#=:,{}()@`, r)
	})
	return slices.ContainsFunc(segments, func(segment string) bool {
		beforeQuery, _, _ := strings.Cut(segment, "?")
		expands, _ := path.Match(strings.ReplaceAll(segment, "[!", "[^"), "..")
		return beforeQuery == ".." || segment[0] == '.' && expands
	})
}

func isAddressPattern(pattern string) bool {
	return strings.Index(pattern, "@") > 0 && !strings.ContainsAny(pattern, " /:")
}

func isLinkPattern(pattern string) bool {
	scheme, host, rest := splitLink(pattern)
	return !strings.Contains(pattern, " ") && (scheme != "" || hostname.Valid(strings.ReplaceAll(host, "*", "a"), rest != ""))
}

// fitsCommand matches a pattern of several words. A word that stands for a path,
// a link or an address fits one word of the value, so that "cat /srv/*" does not
// take a second file. Any other wildcard, as in "git *", may take several.
func fitsCommand(pattern, given string) bool {
	var operands []string
	words := strings.Split(pattern, " ")
	for i, word := range words {
		bare := strings.Trim(word, `'"`)
		before, after, _ := strings.Cut(word, bare)
		if strings.ContainsAny(bare, "*?") && (strings.Contains(bare, "/") || isAddressPattern(bare) || isLinkPattern(bare)) {
			operands, words[i] = append(operands, bare), before+`(\S+)`+after
		} else {
			words[i] = strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(word))
		}
	}
	whole, err := regexp.Compile("^" + strings.Join(words, " ") + "$")
	if err != nil {
		return false
	}
	match := whole.FindStringSubmatch(given)
	return match != nil && slices.EqualFunc(operands, match[1:], fits)
}

// fitsLink matches the scheme, the host and the rest each on its own. A pattern with no scheme stands for the web's.
func fitsLink(pattern, given string) bool {
	wantScheme, wantHost, wantRest := splitLink(pattern)
	scheme, host, rest := splitLink(given)
	if wantScheme == "" && (scheme == "http" || scheme == "https") {
		scheme = ""
	}
	if wantRest == "" && strings.HasSuffix(wantHost, "*") {
		wantRest = "*"
	}
	return glob.Match(wantScheme, scheme) && !addsAny(separators+" ", wantScheme, scheme) &&
		glob.Match(wantHost, host) && (host == "" || hostName.MatchString(host)) && staysOneLink(wantRest, rest) &&
		(glob.Match(wantRest, rest) || glob.Match(wantRest, rest+"/") || glob.Match(wantRest+"/", rest))
}

// staysOneLink reports whether the part of a link after its host holds no second
// link or command. Honest links have commas ("?fields=a,b") and several parameters.
func staysOneLink(pattern, rest string) bool {
	_, afterComma, _ := strings.Cut(rest, ",")
	if strings.ContainsFunc(rest, unicode.IsSpace) || strings.Contains(afterComma, "//") || listsLink(afterComma) {
		return false
	}
	if path, query, ok := strings.Cut(rest, "?"); ok {
		parameters := slices.DeleteFunc(strings.Split(query, "&")[1:], parameter.MatchString)
		rest = path + value.Without(query, "&") + strings.Repeat("&", len(parameters))
	}
	return !addsAny(";|&`$<>\"\\", pattern, rest)
}

func listsLink(list string) bool {
	return slices.ContainsFunc(strings.Split(list, ","), func(item string) bool {
		_, kind := value.Classify(item)
		return kind == value.KindURL || kind == value.KindAddress
	})
}

func splitLink(s string) (scheme, host, rest string) {
	if before, after, ok := strings.Cut(s, "://"); ok && !strings.ContainsAny(before, `/?#\.`) {
		scheme, s = value.Lower(before), after
	}
	end := strings.IndexByte(s, '/')
	if end < 0 {
		end = len(s)
	}
	return scheme, value.Lower(s[:end]), s[end:]
}

// A recipient is one item of a list that is written as one string.
type recipient struct{ name, address string }

// recipients splits "a@x.com, Bo <b@x.com>", or a list of links or numbers.
// It returns nil unless s is such a list and nothing else.
func recipients(s string) []recipient {
	var list []recipient
	at := 0
	for t := range value.Tokens(s) {
		if !value.IsDestination(t.Kind) {
			continue
		}
		name, end := strings.Trim(s[at:t.Start], " ,;"), t.End
		if bare, ok := strings.CutSuffix(name, "<"); ok && t.Kind == value.KindAddress && strings.HasPrefix(s[end:], ">") {
			name, end = strings.Trim(bare, ` "`), end+1
		} else if name != "" {
			return nil
		}
		if at > 0 && !strings.ContainsAny(s[at:t.Start], " ,;") {
			return nil
		}
		list = append(list, recipient{name, s[t.Start:t.End]})
		at = end
	}
	if strings.Trim(s[at:], " ,;") != "" {
		return nil
	}
	return list
}

// nameInAddress is true if the name says no more than the address does, as in "Bo Li <bo.li@x.com>".
func (r recipient) nameInAddress() bool {
	local, _, _ := strings.Cut(value.Lower(value.Clip(r.address, value.MaxPhrase)), "@")
	parts := strings.FieldsFunc(local, func(r rune) bool { return !unicode.IsLetter(r) })
	for word := range strings.FieldsSeq(value.Lower(r.name)) {
		if !slices.Contains(parts, word) {
			return false
		}
	}
	return true
}

func countDestinations(s string) int {
	n := 0
	for t := range value.Tokens(s) {
		if value.IsDestination(t.Kind) {
			n++
		}
	}
	return n
}
