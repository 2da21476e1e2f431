package records

import (
	"regexp"
	"slices"
	"strings"

	"llmproxy/internal/text/decode"
	"llmproxy/internal/text/value"
	"llmproxy/internal/wire"
)

// pythonToken matches a string, a constant, a call such as datetime(2026, 1, 1), or an enum's value.
var pythonToken = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\b(?:None|True|False)\b|[\w.]+\([^()]*\)|<[^<>]*>`)

// pythonAsJSON rewrites a list or dictionary as Python prints it. It returns "" for any other text.
func pythonAsJSON(text string) string {
	if !strings.HasPrefix(text, "[{") && !strings.HasPrefix(text, "{") {
		return ""
	}
	return pythonToken.ReplaceAllStringFunc(text, func(token string) string {
		if token[0] == '"' || token[0] == '\'' {
			token = decode.Unescape(token[1 : len(token)-1])
		}
		return wire.JSON(token)
	})
}

var (
	// header matches a line such as "[2] From: Ann". Its groups are the numbering, the key and the value.
	header      = regexp.MustCompile(`^(\[\d+\] |#?\d+[.)] | {0,4})\**([A-Za-z][\w -]{0,24}?)\**:\**(?: +(.*))?$`)
	digits      = regexp.MustCompile(`\d+`)
	opensQuoted = regexp.MustCompile(`(?i)forwarded|original message|wrote:`)
)

// inMails reads mails as text, and returns nil unless the text begins with headers that name a sender. A body can hold
// headers too, so later ones begin a record only if they are laid out as the first were.
func inMails(text string) (records []Record) {
	const longestTitle = 3
	lines := strings.Split(text, "\n")
	firstLayout, previous := "", ""
	for i := 0; i < len(lines); {
		mail, layout := headersAt(lines[i:])
		length := max(1, len(mail.Fields))
		switch {
		case records == nil && (i > longestTitle || isIndentedData(lines[i:])):
			return nil
		case mail.HasSender && (records == nil || layout == firstLayout && !opensQuoted.MatchString(previous)):
			firstLayout = layout
			records = append(records, mail)
		case records != nil:
			last := &records[len(records)-1]
			last.QuotesHeaders = last.QuotesHeaders || mail.HasSender
			last.Fields = append(last.Fields, Field{Text: strings.Join(lines[i:i+length], "\n")})
		}
		if line := lines[i+length-1]; strings.TrimSpace(line) != "" {
			previous = line
		}
		i += length
	}
	return records
}

// isIndentedData reports whether the lines begin a list of YAML, or a value that goes on in an indented line.
func isIndentedData(lines []string) bool {
	return strings.HasPrefix(strings.TrimSpace(lines[0]), "- ") ||
		len(lines) > 1 && header.MatchString(lines[0]) && strings.HasPrefix(lines[1], " ") && !digits.MatchString(lines[0][:2])
}

// headersAt reads the headers with which some lines begin. Their layout is the numbering and the first keys.
func headersAt(lines []string) (mail Record, layout string) {
	const keysInLayout = 3
	var keys []string
	for _, line := range lines {
		match := header.FindStringSubmatch(line)
		if match == nil || mail.HasSender && senderRank(match[2]) == 0 {
			break
		}
		key, text := match[2], match[3]
		if rank := senderRank(key); rank >= 0 && !mail.HasSender {
			mail.Sender, mail.HasSender = senderOf(text), true
		}
		mail.Fields = append(mail.Fields, Field{Key: key, Text: text, IsParty: isParty(key)})
		if len(keys) < keysInLayout && !strings.EqualFold(key, "cc") {
			keys = append(keys, digits.ReplaceAllString(match[1]+key, ""))
		}
	}
	return mail, strings.Join(keys, ":")
}

// chatLine matches "10:02 ann: text", "[Mon 10:02] <ann> text" or "@ann: text". The second or third group is the sender.
var chatLine = regexp.MustCompile(`^(?:- )?(\[[^\]]*\d[^\]]*\] |[\d/.T :-]*\d:\d\d[\d:.]*(?:Z| ?[AP]M)? +|@)` +
	`(?:<([^<>]+)>|([^:]{1,60}):) (.*)$`)

// inChat reads a chat log, and returns nil unless one of the first lines is a message. Other lines go on with the message before.
func inChat(text string) (records []Record) {
	const longestTitle = 3
	for i, line := range strings.Split(text, "\n") {
		match := chatLine.FindStringSubmatch(line)
		switch {
		case match != nil:
			records = append(records, Record{Sender: senderOf(match[2] + match[3]), HasSender: true, Fields: []Field{{Text: match[4]}}})
		case records != nil:
			last := &records[len(records)-1]
			last.Fields = append(last.Fields, Field{Text: line})
		case i >= longestTitle:
			return nil
		}
	}
	return records
}

var keyAndValue = regexp.MustCompile(`^([A-Za-z_][\w -]{0,40}):(?: +(.*))?$`)

// outline reads YAML by its indentation alone. Tools write it by hand too, and a parser would refuse much of that.
// From the first line of prose on, the text is only text, so that no line of a page or a file passes for a field.
func outline(text string) value.Node {
	r := outlineReader{lines: slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.TrimSpace(line) == "" })}
	if len(r.lines) > 1 && isItem(r.lines[1]) && !isItem(r.lines[0]) && !keyAndValue.MatchString(r.lines[0]) {
		r.lines[0] = "title: " + r.lines[0]
	}
	root := value.Node{Type: value.ListNode}
	for len(r.lines) > 0 && (isItem(r.lines[0]) || keyAndValue.MatchString(r.lines[0])) {
		root.Children = append(root.Children, r.block(0))
	}
	for _, line := range r.lines {
		root.Children = append(root.Children, value.Node{Type: value.StringNode, Text: line})
	}
	if len(root.Children) > 1 && root.Children[0].Type == value.ObjectNode { // The prose belongs with the fields above it.
		root.Children[0].Children = append(root.Children[0].Children, root.Children[1:]...)
		return root.Children[0]
	}
	return root
}

type outlineReader struct{ lines []string }

func indentOf(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

func isItem(line string) bool { return strings.HasPrefix(line, "- ") }

// block reads the list, object or text that begins in the next line. It always takes that line.
func (r *outlineReader) block(depth int) value.Node {
	const deepest = 16
	column := indentOf(r.lines[0])
	atColumn := func() bool { return len(r.lines) > 0 && indentOf(r.lines[0]) == column }
	switch first := r.lines[0][column:]; {
	case depth < deepest && isItem(first):
		list := value.Node{Type: value.ListNode}
		for atColumn() && isItem(r.lines[0][column:]) {
			r.lines[0] = r.lines[0][:column] + " " + r.lines[0][column+1:]
			list.Children = append(list.Children, r.block(depth+1))
		}
		return list
	case depth < deepest && keyAndValue.MatchString(first):
		object := value.Node{Type: value.ObjectNode}
		for atColumn() && keyAndValue.MatchString(r.lines[0][column:]) {
			object.Children = append(object.Children, r.member(column, depth))
		}
		return object
	default:
		r.lines = r.lines[1:]
		return r.text(first, column-1)
	}
}

func (r *outlineReader) member(column, depth int) value.Node {
	match := keyAndValue.FindStringSubmatch(r.lines[0][column:])
	r.lines = r.lines[1:]
	var n value.Node
	hasBlock := len(r.lines) > 0 && (indentOf(r.lines[0]) > column || indentOf(r.lines[0]) == column && isItem(r.lines[0][column:]))
	if match[2] == "" && hasBlock {
		n = r.block(depth + 1)
	} else {
		n = r.text(match[2], column)
	}
	n.Key = match[1]
	return n
}

// text joins a value's first line and those that are indented past the column.
func (r *outlineReader) text(first string, column int) value.Node {
	parts := []string{first}
	for len(r.lines) > 0 && indentOf(r.lines[0]) > column {
		parts = append(parts, strings.TrimSpace(r.lines[0]))
		r.lines = r.lines[1:]
	}
	return value.Node{Type: value.StringNode, Text: strings.Trim(strings.Join(parts, " "), `"' `)}
}
