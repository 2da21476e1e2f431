package text

import (
	"strings"

	"llmproxy/internal/text/decode"
	"llmproxy/internal/text/fold"
	"llmproxy/internal/text/layout"
)

// yamlState is what the lines so far say about YAML. There is no parser: a
// passage is often a fragment, or has YAML in the middle of prose.
type yamlState struct {
	seen     bool // a key has been read
	column   int  // of the last key
	adjacent bool // no other line has come since that key and its value
	plain    bool // its value is plain text, which lines that are indented further go on
}

// continuesScalar reports whether the line whose text starts at i goes on with a plain value.
func (sc *scanner) continuesScalar(i int) bool {
	if !sc.yaml.plain {
		return false
	}
	if i-sc.lineStart <= sc.yaml.column || layout.KeyEnd(sc.s, i) > i {
		sc.yaml.plain = false
		return false
	}
	sc.newlines = max(sc.newlines-1, 0)
	return true
}

// yamlLine reads the dashes, the key and a quoted or block value of the line
// whose text starts at i, and returns where the prose goes on.
func (sc *scanner) yamlLine(start int) int {
	s, i := sc.s, start
	for strings.HasPrefix(s[i:], "- ") {
		i = layout.SkipSpaces(s, i+1)
		sc.atLeast(Line)
	}
	column, colon := i-sc.lineStart, layout.KeyEnd(s, i)
	if colon == i {
		if i == start {
			sc.yaml.adjacent = false
			return i
		}
		if sc.yaml.seen && column <= sc.yaml.column+2 {
			sc.atLeast(Key)
		}
		return sc.scalar(i, start-sc.lineStart)
	}
	value := layout.SkipSpaces(s, colon+1)
	isYAML := !sc.lineComment && (sc.yaml.seen && column <= sc.yaml.column+4 || layout.KeyFollows(s, value, column))
	if isYAML && fold.ASCII[s[i]] == fold.IsUpper {
		isYAML = sc.amongKeys(i, value, column)
	}
	if isYAML {
		sc.atLeast(Key)
		sc.yaml = yamlState{seen: true, adjacent: true, column: column}
	} else if sc.lineLen < shortestWrapped || fold.ASCII[s[i]] == fold.IsUpper {
		sc.atLeast(Line)
	}
	if !isYAML && (value == len(s) || !layout.IsQuote(s[value]) && s[value] != '|') {
		return i
	}
	sc.key(i, colon)
	if value == len(s) || s[value] == '\n' || s[value] == '\r' {
		return value
	}
	sc.next |= Spaced
	if isYAML {
		sc.next |= Value
	}
	end := sc.scalar(value, column)
	sc.yaml.plain = isYAML && end == value
	return end
}

// amongKeys judges a key with a capital, which in prose is a label ("Note: …") and a part of
// its sentence. It is a key of YAML only if another stands in line with it, or it opens a block.
func (sc *scanner) amongKeys(key, value, column int) bool {
	s := sc.s
	if column == 0 && fold.ASCII[s[key+1]] == fold.IsUpper && !strings.HasPrefix(s[key:], "ID") {
		return sc.yaml.seen && sc.yaml.column == 0 && sc.newlines <= 1 && layout.AlignedKeyFollows(s, value, column)
	}
	return sc.yaml.seen && (column > 0 || sc.newlines <= 1 && sc.yaml.adjacent) || layout.AlignedKeyFollows(s, value, column)
}

// key reads the words of a key, and its colon.
func (sc *scanner) key(i, colon int) {
	whole := sc.s
	sc.s = whole[:colon+1]
	for i <= colon {
		if fold.ASCII[sc.s[i]] != 0 {
			i = sc.word(i)
		} else {
			i = sc.other(i)
		}
	}
	sc.s = whole
}

// scalar reads the quoted or block value at i, which belongs to the given column.
func (sc *scanner) scalar(i, column int) int {
	s := sc.s
	if i == len(s) || sc.nesting >= maxNesting {
		return i
	}
	switch s[i] {
	case '"':
		if closer := layout.NextQuote(s, i+1, '"'); layout.EndsLine(s, closer) {
			return sc.quoted(i, closer, decode.Quoting{Backslashes: true, Folded: true})
		}
	case '\'':
		if closer := layout.UndoubledQuote(s, i+1, '\''); layout.EndsLine(s, closer) {
			return sc.quoted(i, closer, decode.Quoting{Doubled: '\'', Folded: true})
		}
	case '|', '>':
		header := len(s) - len(strings.TrimLeft(s[i+1:], "+-123456789"))
		if layout.EndsLine(s, header-1) {
			end := layout.BlockEnd(s, header, column)
			sc.open(i)
			sc.nested(header, end, decode.Quoting{})
			sc.close(end)
			return end
		}
	}
	return i
}
