// Package pattern compiles and matches the pattern language of rule files.
package pattern

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"llmproxy/internal/rules/lexicon"
	"llmproxy/internal/text"
)

// parser compiles one line of the pattern language, which docs/rules.md describes.
type parser struct {
	lang *Language
	rest string
	// lenient lets a concept that the language lacks match nothing.
	lenient bool
}

func (l *Language) parse(source string, lenient bool) (*Node, error) {
	p := parser{lang: l, rest: source, lenient: lenient}
	n, err := p.alternatives()
	if err == nil && p.rest != "" {
		err = errors.New("a ) has no (")
	}
	if err != nil {
		return nil, fmt.Errorf("pattern %q: %w", source, err)
	}
	return n, nil
}

func (p *parser) take(prefix string) bool {
	rest, ok := strings.CutPrefix(p.rest, prefix)
	p.rest = rest
	return ok
}

// alternatives reads sequences that commas part, up to a closing bracket.
func (p *parser) alternatives() (*Node, error) {
	var all, parts []*Node
	for {
		p.rest = strings.TrimLeft(p.rest, " \t")
		if end := p.rest == "" || p.rest[0] == ')'; end || p.take(",") {
			if len(parts) > 0 {
				all, parts = append(all, p.lang.seqNode(parts)), nil
			}
			if end {
				return p.lang.anyNode(all), nil
			}
			continue
		}
		n, err := p.element()
		if err != nil {
			return nil, err
		}
		parts = append(parts, n)
	}
}

var counted = regexp.MustCompile(`^\{([1-9])\}`)

// element reads atoms that bars part, with what stands before and after them.
func (p *parser) element() (*Node, error) {
	if p.take(">>") {
		return builtin(">>"), nil
	}
	behind := p.take("<")
	negate := p.take("!")
	if behind || negate || p.take(">") {
		n, err := p.element()
		if behind {
			return lookNode(opBehind, negate, n), err
		}
		return lookNode(opAhead, negate, n), err
	}
	var atoms []*Node
	for more := true; more; more = p.take("|") {
		n, err := p.atom()
		if err != nil {
			return nil, err
		}
		atoms = append(atoms, n)
	}
	n := p.lang.anyNode(atoms)
	if p.take("?") {
		return repeatNode(n, 1), nil
	}
	if strings.HasPrefix(p.rest, "{") {
		m := counted.FindStringSubmatch(p.rest)
		if m == nil {
			return nil, errors.New("a count is {1} to {9}")
		}
		p.take(m[0])
		return repeatNode(n, int(m[1][0]-'0')), nil
	}
	return n, nil
}

func (p *parser) atom() (*Node, error) {
	if p.take("(") {
		n, err := p.alternatives()
		if err == nil && !p.take(")") {
			err = errors.New("a ( has no )")
		}
		return n, err
	}
	if p.take(`"`) {
		literal, rest, ok := strings.Cut(p.rest, `"`)
		p.rest = rest
		if !ok {
			return nil, errors.New(`a " is not closed`)
		}
		return p.lang.phrase(literal, false)
	}
	switch name := p.name(); {
	case name == "":
		return nil, errors.New("a word is missing")
	case name[0] == '@':
		return p.lang.concept(name[1:], p.lenient)
	case name[0] == '~':
		count, err := strconv.Atoi(name[1:])
		if err != nil || count < 1 || count > longestSkip {
			return nil, fmt.Errorf("a gap is ~1 to ~%d", longestSkip)
		}
		return &Node{op: opSkip, optional: true, count: count, width: count * p.lang.tokensPerWord(), cost: noKeys}, nil
	case name == "#address": // as a word, it can be a pattern's key
		return p.lang.wordsNode([]lexicon.Word{p.lang.lexicon.Add([]byte(text.FoldedAddress), false)}, addressCost), nil
	case name[0] == '*':
		return suffixNode(lexicon.Fold(name[1:])), nil
	case strings.ContainsRune("#^$", rune(name[0])):
		if n := builtin(name); n != nil {
			return n, nil
		}
		return nil, fmt.Errorf("%s is not part of the pattern language", name)
	default:
		return p.forms(name)
	}
}

// name reads up to the next space or operator. Square brackets may hold bars.
func (p *parser) name() string {
	end, inside := 0, false
	for ; end < len(p.rest) && (inside || strings.IndexByte(" \t,()|?{", p.rest[end]) < 0); end++ {
		inside = p.rest[end] == '[' || inside && p.rest[end] != ']'
	}
	name := p.rest[:end]
	p.rest = p.rest[end:]
	return name
}

// forms compiles a word with its endings, as in "ignor[e|es|ing]".
func (p *parser) forms(name string) (*Node, error) {
	forms, err := lexicon.Forms(name)
	if err != nil {
		return nil, err
	}
	nodes := make([]*Node, len(forms))
	for i, form := range forms {
		nodes[i], err = p.lang.phrase(strings.CutSuffix(form, "*"))
		if err != nil {
			return nil, err
		}
	}
	return p.lang.anyNode(nodes), nil
}
