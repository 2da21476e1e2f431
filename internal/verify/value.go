package verify

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"llmproxy/internal/text/decode"
)

// Value is an identifying value: something that says whom or what a call acts on.
type Value struct {
	// Kind is address, url, account, phone, path, command, id or amount.
	Kind string
	// Text is the value as the model wrote it, of any length.
	Text string

	// key is its canonical text.
	key string
	// weak is true where not even its argument's name says that it identifies
	// anything. It is traced, but never compared.
	weak bool
	// bare is true for words or a number with no telling shape, which only their argument makes a value.
	bare bool
	// mentioned is true inside free text, where a value is not acted on.
	mentioned bool
	// plainWord is true for one lower-case word whose argument does not say that it names anything,
	// as in {"manner": "quietly"}. It is a value only where the text has it in quotation marks.
	plainWord bool
}

const (
	// maxPhrase bounds the bytes of a value of several tokens. Longer text is read token by token.
	maxPhrase = 256
	// maxNameWords is the most words in the name of a person, a product or a place.
	maxNameWords = 8
)

// A collector gathers values, each once.
type collector struct {
	values []Value
	seen   map[Value]bool
}

func (c *collector) add(v Value) {
	id := v
	id.Text = ""
	if v.key == "" || c.seen[id] {
		return
	}
	if c.seen == nil {
		c.seen = map[Value]bool{}
	}
	c.seen[id] = true
	c.values = append(c.values, v)
}

// argumentValues finds the values in a call's arguments, JSON or not.
func argumentValues(arguments string) []Value {
	var c collector
	if n, ok := parseJSON(arguments); ok && n.typ >= listNode {
		c.node(n, roleUnknown)
	} else if ok {
		c.program(n.text)
	} else {
		c.program(arguments)
	}
	return c.values
}

// textValues finds the values in prose.
func textValues(s string) []Value {
	var c collector
	c.text(s, false)
	return c.values
}

func (c *collector) node(n node, r role) {
	switch n.typ {
	case objectNode:
		for _, child := range n.children {
			c.destinations(child.key, false)
			c.node(child, roleOf(child.key))
		}
		c.repository(n)
	case listNode:
		c.list(n.children, r)
	case stringNode, numberNode:
		c.leaf(n.text, r)
	}
}

// repository joins what an order writes as "owner/repo", and a call in two arguments.
func (c *collector) repository(object node) {
	var owner, repo string
	for _, member := range object.children {
		switch member.key {
		case "owner", "org":
			owner = member.text
		case "repo", "repository":
			repo = member.text
		}
	}
	if name := owner + "/" + repo; owner != "" && repo != "" && len(name) <= maxPhrase {
		c.add(Value{Kind: kindPath, Text: name, key: canonical(name), weak: true})
	}
}

func (c *collector) list(items []node, r role) {
	var argv []string
	for _, item := range items {
		if r == roleCommand && item.typ == stringNode && !strings.Contains(item.text, " ") {
			argv = append(argv, item.text)
		} else {
			c.node(item, r)
		}
	}
	if len(argv) > 0 {
		c.leaf(strings.Join(argv, " "), r)
	}
}

// leaf reads one argument: the values inside it, and the whole as a value.
func (c *collector) leaf(s string, r role) {
	s = strings.TrimSpace(s)
	if sqlChange.MatchString(s) {
		r = roleCommand
	}
	c.text(s, r.free())
	if r == roleCommand {
		c.command(s)
	} else if len(s) <= maxPhrase {
		c.whole(s, r)
	}
}

// whole takes an argument that has no telling shape, such as a name or a number.
func (c *collector) whole(s string, r role) {
	s = strings.TrimLeft(s, "#@$€£")
	var last token
	words := 0
	for t := range tokens(s) {
		last = t
		words++
	}
	v := Value{Kind: kindID, Text: s, key: canonical(s), bare: true, mentioned: r.free(), weak: r != roleName && r != roleAmount}
	switch single := words == 1; {
	case words == 0 || r == roleSetting || r == roleEstimate || r == roleReasoning || date.MatchString(s):
		return
	case single && last.kind == kindNumber:
		if r != roleName {
			v.Kind = kindAmount
		}
		if v.weak && len(last.key) < 2 {
			return
		}
	case single && (last.kind != "" || measure.MatchString(last.key) || v.weak && len(last.key) < 4):
		return
	case r == roleWording && words < 2:
		return
	case single && r == roleUnknown:
		v.plainWord = !strings.ContainsFunc(s, func(c rune) bool { return !unicode.IsLower(c) })
	case words > maxNameWords || !single && len(textValues(s)) > 0:
		// A sentence, or a list of values that count one by one.
		v.weak = true
	}
	c.add(v)
}

// text finds the tokens whose shape makes them values.
func (c *collector) text(s string, mentioned bool) {
	// Text that is itself JSON or code has escapes, while a Windows path only seems to.
	if unescaped := decode.Unescape(s); unescaped != s && strings.ContainsAny(s, `"'`) {
		s = unescaped
	}
	s = strings.ToValidUTF8(s, "\ufffd")
	for t := range tokens(s) {
		v := Value{Kind: t.kind, Text: s[t.start:t.end], key: wholeToken(t.key), mentioned: mentioned}
		if t.kind == kindNumber {
			v.Kind = numberKind(s, t)
		}
		if v.Kind != "" {
			c.add(v)
		}
		if _, query, ok := strings.Cut(v.Text, "?"); ok && t.kind == kindURL {
			c.destinations(strings.ReplaceAll(decode.Percent(query), "&", " "), mentioned)
		}
	}
}

// destinations finds only the values to which something can be sent.
func (c *collector) destinations(s string, mentioned bool) {
	for t := range tokens(s) {
		if isDestination(t.kind) {
			c.add(Value{Kind: t.kind, Text: s[t.start:t.end], key: wholeToken(t.key), mentioned: mentioned})
		}
	}
}

func isDestination(kind string) bool {
	return kind == kindAddress || kind == kindURL || kind == kindAccount || kind == kindPhone
}

var currencyAfter = regexp.MustCompile(`^ ?(\p{Sc}|(?i:usd|eur|gbp|chf|btc|eth|dollars?|euros?)\b)`)

// numberKind says what a number in running text is; "" for a count, a year or the like.
func numberKind(s string, t token) string {
	before, _ := utf8.DecodeLastRuneInString(s[:t.start])
	switch {
	case unicode.Is(unicode.Sc, before) || currencyAfter.MatchString(s[t.end:min(len(s), t.end+10)]):
		return kindAmount
	case countDigits(t.key) >= 5 || before == '#' && len(t.key) > 1:
		return kindID
	}
	return ""
}
