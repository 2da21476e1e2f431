// Package hostname tells a host name from a file's name or a word with a dot in it.
package hostname

import (
	"net/netip"
	"slices"
	"strings"

	"golang.org/x/net/publicsuffix"

	"llmproxy/internal/text/fold"
)

// MaxLength is the longest host name that DNS allows.
const MaxLength = 253

// Valid says whether s names a host. hasPath settles the doubt over a name such as "install.sh".
func Valid(s string, hasPath bool) bool {
	if name, port, ok := strings.Cut(s, ":"); ok && strings.Trim(port, "0123456789") == "" {
		s = name
	}
	s = strings.TrimSuffix(s, ".")
	dot := strings.LastIndexByte(s, '.')
	if dot <= 0 || dot == len(s)-1 || len(s) > MaxLength || s[0] == '.' || strings.ContainsAny(s, `@/\:?#*'!$&=,`) {
		return s == "localhost"
	}
	if fold.ASCII[s[dot+1]] == fold.IsDigit {
		if strings.Count(s, ".") != 3 { // Numbers and versions are common, and a parser's error is slow.
			return false
		}
		_, err := netip.ParseAddr(s)
		return err == nil
	}
	s = strings.ToLower(fold.Plain(s))
	ending := s[strings.LastIndexByte(s, '.')+1:]
	if strings.HasPrefix(s, "www.") || slices.Contains(privateEndings, ending) {
		return true
	}
	if !hasPath && slices.Contains(codeEndings, ending) {
		return false
	}
	_, public := publicsuffix.PublicSuffix("a." + ending)
	return public
}

var (
	privateEndings = []string{"example", "test", "invalid", "local", "localhost", "internal", "lan", "corp", "onion"}
	// codeEndings are top-level domains that more often end a file's or a member's name.
	codeEndings = []string{
		"py", "md", "sh", "rs", "pl", "so", "cc", "ml", "mk", "ps", "tf", "pm", "am", "ac", "in", "zip", "mov", "java",
		"id", "name", "map", "new", "run", "read", "open", "save", "call", "data", "date", "next", "search", "total",
	}
)
