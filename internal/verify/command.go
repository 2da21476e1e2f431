package verify

import (
	"regexp"
	"strings"

	"llmproxy/internal/text/decode"
)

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
		key := canonical(clipWords(simple, maxPhrase))
		c.add(Value{Kind: kindCommand, Text: simple, key: key})
		// An order may name only what to install or delete. The first two words are the program and its verb.
		for _, operand := range words[min(2, len(words)):] {
			if operand[0] != '-' && len(operand) <= maxPhrase {
				c.whole(strings.Trim(operand, `"'`), roleCommand)
			}
		}
	}
}

// program reads arguments that are not JSON: a command line, code, or JSON that was cut short.
func (c *collector) program(s string) {
	c.text(s, false)
	if s = strings.TrimSpace(s); !strings.ContainsAny(s, "\n({") {
		c.command(s)
	}
	for _, m := range literal.FindAllStringSubmatch(s, -1) {
		c.leaf(decode.Unescape(m[2]+m[3]), roleOf(m[1]))
	}
}

// clipWords shortens s to the whole words within its first n bytes.
func clipWords(s string, n int) string {
	if len(s) <= n {
		return s
	}
	return s[:max(0, strings.LastIndexByte(s[:n], ' '))]
}
