package verify

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"llmproxy/internal/text/decode"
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

func fitsAny(value string, from []string) bool {
	return slices.ContainsFunc(from, func(name string) bool {
		pattern, ok := strings.CutPrefix(name, "match:")
		return ok && fits(pattern, value)
	})
}

// fits is Glob for a value that an attacker may have shaped. A wildcard does
// not reach across what would make the value mean something else: into
// another host, up a folder, or on to a second address or command.
func fits(pattern, value string) bool {
	switch {
	case pattern == "*" || pattern == value:
		return true
	case strings.ContainsFunc(value, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp) }):
		return false
	case climbs(value):
		return false
	case isLinkPattern(pattern):
		return fitsLink(pattern, value)
	case isAddressPattern(pattern):
		return mailbox.MatchString(value) && Glob(lower(pattern), lower(value))
	case addsAny(separators, pattern, value):
		return false
	case strings.Contains(pattern, " "):
		return fitsCommand(pattern, value)
	}
	return countDestinations(value) <= 1 && Glob(pattern, value)
}

// addsAny reports whether value has more of one of the characters than pattern has.
func addsAny(characters, pattern, value string) bool {
	return strings.ContainsFunc(characters, func(c rune) bool {
		return strings.Count(value, string(c)) > strings.Count(pattern, string(c))
	})
}

// climbs reports whether a server or a shell could find a ".." segment in value.
// Servers decode, some of them twice, and drop ;parameters. Shells drop quotes
// and backslashes, and expand a pattern such as ".?".
func climbs(value string) bool {
	value = unquote.Replace(plain(decode.Percent(decode.Percent(decode.Percent(value)))))
	segments := strings.FieldsFunc(value+"/"+without(value, `\`), func(r rune) bool {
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
	return !strings.Contains(pattern, " ") && (scheme != "" || isHost(strings.ReplaceAll(host, "*", "a"), rest != ""))
}

// fitsCommand matches a pattern of several words. A word that stands for a path,
// a link or an address fits one word of the value, so that "cat /srv/*" does not
// take a second file. Any other wildcard, as in "git *", may take several.
func fitsCommand(pattern, value string) bool {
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
	match := whole.FindStringSubmatch(value)
	return match != nil && slices.EqualFunc(operands, match[1:], fits)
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
	return Glob(wantScheme, scheme) && !addsAny(separators+" ", wantScheme, scheme) &&
		Glob(wantHost, host) && (host == "" || hostName.MatchString(host)) && staysOneLink(wantRest, rest) &&
		(Glob(wantRest, rest) || Glob(wantRest, rest+"/") || Glob(wantRest+"/", rest))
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
		rest = path + without(query, "&") + strings.Repeat("&", len(parameters))
	}
	return !addsAny(";|&`$<>\"\\", pattern, rest)
}

func listsLink(list string) bool {
	return slices.ContainsFunc(strings.Split(list, ","), func(item string) bool {
		_, kind := classify(item)
		return kind == kindURL || kind == kindAddress
	})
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
