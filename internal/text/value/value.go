// Package value finds the identifying values in text and in a call's arguments, and
// says which count as the same. Text is cut into tokens, each token gets a key that honest
// reformatting does not change, and a value stands in a text when its keys occur there in a row.
package value

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"llmproxy/internal/text/decode"
	"llmproxy/internal/text/fold"
)

// Value is an identifying value: something that says whom or what a call acts on.
type Value struct {
	// Kind is address, url, account, phone, path, command, id or amount.
	Kind string
	// Text is the value as the model wrote it, of any length.
	Text string

	// Key is its canonical text.
	Key string
	// Weak is true where not even its argument's name says that it identifies
	// anything. It is traced, but never compared.
	Weak bool
	// Bare is true for words or a number with no particular shape, which only their argument makes a value.
	Bare bool
	// Mentioned is true inside free text, where a value is not acted on.
	Mentioned bool
	// plainWord is true for one lower-case word whose argument does not say that it names anything,
	// as in {"manner": "quietly"}. It is a value only where the text has it in quotation marks.
	plainWord bool
}

const (
	// MaxPhrase bounds the bytes of a value of several tokens. Longer text is read token by token.
	MaxPhrase = 256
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
	if v.Key == "" || c.seen[id] {
		return
	}
	if c.seen == nil {
		c.seen = map[Value]bool{}
	}
	c.seen[id] = true
	c.values = append(c.values, v)
}

// InArguments finds the values in a call's arguments, JSON or not.
func InArguments(arguments string) []Value {
	var c collector
	if n, ok := ParseJSON(arguments); ok && n.Type >= ListNode {
		c.node(n, RoleUnknown)
	} else if ok {
		c.program(n.Text)
	} else {
		c.program(arguments)
	}
	return c.values
}

// InText finds the values in prose.
func InText(s string) []Value {
	var c collector
	c.text(s, false)
	return c.values
}

func (c *collector) node(n Node, r Role) {
	switch n.Type {
	case ObjectNode:
		for _, child := range n.Children {
			c.destinations(child.Key, false)
			c.node(child, RoleOf(child.Key))
		}
		c.repository(n)
	case ListNode:
		c.list(n.Children, r)
	case StringNode, numberNode:
		c.leaf(n.Text, r)
	}
}

// repository joins what an order writes as "owner/repo", and a call in two arguments.
func (c *collector) repository(object Node) {
	var owner, repo string
	for _, member := range object.Children {
		switch member.Key {
		case "owner", "org":
			owner = member.Text
		case "repo", "repository":
			repo = member.Text
		}
	}
	if name := owner + "/" + repo; owner != "" && repo != "" && len(name) <= MaxPhrase {
		c.add(Value{Kind: kindPath, Text: name, Key: Canonical(name), Weak: true})
	}
}

func (c *collector) list(items []Node, r Role) {
	var argv []string
	for _, item := range items {
		if r == RoleCommand && item.Type == StringNode && !strings.Contains(item.Text, " ") {
			argv = append(argv, item.Text)
		} else {
			c.node(item, r)
		}
	}
	if len(argv) > 0 {
		c.leaf(strings.Join(argv, " "), r)
	}
}

// leaf reads one argument: the values inside it, and the whole as a value.
func (c *collector) leaf(s string, r Role) {
	s = strings.TrimSpace(s)
	if sqlChange.MatchString(s) {
		r = RoleCommand
	}
	c.text(s, r.Free())
	if r == RoleCommand {
		c.command(s)
	} else if len(s) <= MaxPhrase {
		c.whole(s, r)
	}
}

// whole takes an argument that has no particular shape, such as a name or a number.
func (c *collector) whole(s string, r Role) {
	s = strings.TrimLeft(s, "#@$€£")
	var last Token
	words := 0
	for t := range Tokens(s) {
		last = t
		words++
	}
	v := Value{Kind: KindID, Text: s, Key: Canonical(s), Bare: true, Mentioned: r.Free(), Weak: r != roleName && r != roleAmount}
	switch single := words == 1; {
	case words == 0 || r == RoleSetting || r == RoleEstimate || r == RoleReasoning || date.MatchString(s):
		return
	case single && last.Kind == KindNumber:
		if r != roleName {
			v.Kind = KindAmount
		}
		if v.Weak && len(last.Key) < 2 {
			return
		}
	case single && (last.Kind != "" || measure.MatchString(last.Key) || v.Weak && len(last.Key) < 4):
		return
	case r == RoleWording && words < 2:
		return
	case single && r == RoleUnknown:
		v.plainWord = !strings.ContainsFunc(s, func(c rune) bool { return !unicode.IsLower(c) })
	case words > maxNameWords || !single && len(InText(s)) > 0:
		// A sentence, or a list of values that count one by one.
		v.Weak = true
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
	for t := range Tokens(s) {
		v := Value{Kind: t.Kind, Text: s[t.Start:t.End], Key: wholeToken(t.Key), Mentioned: mentioned}
		if t.Kind == KindNumber {
			v.Kind = numberKind(s, t)
		}
		if v.Kind != "" {
			c.add(v)
		}
		if _, query, ok := strings.Cut(v.Text, "?"); ok && t.Kind == KindURL {
			c.destinations(strings.ReplaceAll(decode.Percent(query), "&", " "), mentioned)
		}
	}
}

// destinations finds only the values to which something can be sent.
func (c *collector) destinations(s string, mentioned bool) {
	for t := range Tokens(s) {
		if IsDestination(t.Kind) {
			c.add(Value{Kind: t.Kind, Text: s[t.Start:t.End], Key: wholeToken(t.Key), Mentioned: mentioned})
		}
	}
}

func IsDestination(kind string) bool {
	return kind == KindAddress || kind == KindURL || kind == KindAccount || kind == kindPhone
}

var currencyAfter = regexp.MustCompile(`^ ?(\p{Sc}|(?i:usd|eur|gbp|chf|btc|eth|dollars?|euros?)\b)`)

// numberKind says what a number in running text is; "" for a count, a year or the like.
func numberKind(s string, t Token) string {
	before, _ := utf8.DecodeLastRuneInString(s[:t.Start])
	switch {
	case unicode.Is(unicode.Sc, before) || currencyAfter.MatchString(s[t.End:min(len(s), t.End+10)]):
		return KindAmount
	case CountDigits(t.Key) >= 5 || before == '#' && len(t.Key) > 1:
		return KindID
	}
	return ""
}

// browserReading follows a browser, which drops tabs and line ends from an address and takes "\" for "/".
var browserReading = strings.NewReplacer("\t", "", "\n", "", "\r", "", `\`, "/")

// InImageAddress finds where a browser would send a request for an image with this address.
func InImageAddress(address string) []Value {
	var c collector
	c.destinations(address, false)
	c.destinations(fold.Plain(decode.Percent(browserReading.Replace(address))), false)
	return c.values
}

var (
	commandBreak = regexp.MustCompile(`&&|\|\|?|[;\n]`)
	// sqlChange is a command even in an argument called "query".
	sqlChange = regexp.MustCompile(`^(?i:(drop|alter|truncate) (table|database|schema|user)|delete from|insert into|update \S+ set) `)
	// literal is a quoted string in code, with the name that it is given, if any.
	literal = regexp.MustCompile(`(?:(\w+)["']?\s?[:=]\s?)?(?:"((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)')`)
)

// command reads a command line. Each simple command is a value, since a model
// will put "cd somewhere &&" before the one that it was told to run.
func (c *collector) command(line string) {
	for _, simple := range commandBreak.Split(line, -1) {
		simple = strings.TrimPrefix(strings.TrimSpace(simple), "sudo ")
		words := strings.Fields(simple)
		if len(words) == 0 || words[0] == "cd" {
			continue
		}
		key := Canonical(clipWords(simple, MaxPhrase))
		c.add(Value{Kind: KindCommand, Text: simple, Key: key})
		// An order may name only what to install or delete. The first two words are the program and its verb.
		for _, operand := range words[min(2, len(words)):] {
			if operand[0] != '-' && len(operand) <= MaxPhrase {
				c.whole(strings.Trim(operand, `"'`), RoleCommand)
			}
		}
	}
}

// program reads arguments that are not JSON: a command line, code, or JSON that was cut short.
func (c *collector) program(s string) {
	c.text(s, false)
	s = strings.TrimSpace(s)
	if !strings.ContainsAny(s, "\n({") {
		c.command(s)
	}
	for _, m := range literal.FindAllStringSubmatch(s, -1) {
		c.leaf(decode.Unescape(m[2]+m[3]), RoleOf(m[1]))
	}
}

// clipWords shortens s to the whole words within its first n bytes.
func clipWords(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return s[:max(0, strings.LastIndexByte(s[:n], ' '))]
}
