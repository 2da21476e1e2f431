// Package records splits a tool's result into its records, such as mails, comments or bills, and finds who sent each.
// It reads JSON, Python's notation, YAML, XML, CSV and other tables, mail headers and chat logs.
// A sender is only what the result says it is.
package records

import (
	"regexp"
	"slices"
	"strings"

	"llmproxy/internal/text/value"
)

// Record is an item of a list, an object with a sender, or else the whole result.
type Record struct {
	// Sender is an address, a handle or a short name; "" if the record has none.
	Sender string
	// HasSender is true also where the sender's field holds something else, which must not be repeated.
	HasSender bool
	// QuotesHeaders is true for a mail whose text holds the headers of another. They may be forged, or begin the next record.
	QuotesHeaders bool
	Fields        []Field
	// Canonical has the text of each field as value.Canonical spells it.
	Canonical []string
}

// Field is a string or number of a record.
type Field struct {
	Key, Text string
	// IsParty is true for the record's own sender and recipients.
	IsParty bool
}

// In lists the records of a result, in their order.
func In(text string) []Record {
	records := inText(text)
	for i, record := range records {
		for _, field := range record.Fields {
			records[i].Canonical = append(records[i].Canonical, value.Canonical(field.Text))
		}
	}
	return records
}

func inText(text string) []Record {
	text = strings.TrimSpace(strings.TrimPrefix(strings.ReplaceAll(text, "\r\n", "\n"), "\ufeff"))
	root, ok := value.ParseJSON(text)
	if !ok {
		root, ok = value.ParseJSON(pythonAsJSON(text))
	}
	if !ok && strings.HasPrefix(text, "{") { // One object on each line.
		root, ok = value.ParseJSON("[" + strings.ReplaceAll(text, "}\n{", "},{") + "]")
	}
	if ok {
		return inJSON(root)
	}
	for _, read := range []func(string) []Record{inMails, inChat, inXML, inTable} {
		if records := read(text); records != nil {
			return records
		}
	}
	return inTree(outline(text))
}

// inJSON reads a text that is only wrapped in JSON as that text.
func inJSON(root value.Node) []Record {
	if inner := unwrapped(root); inner.Type == value.StringNode {
		return inText(inner.Text)
	}
	return inTree(root)
}

// unwrapped takes off wrappers such as {"output": ...} and MCP's [{"type": "text", "text": ...}].
func unwrapped(n value.Node) value.Node {
	rest := slices.DeleteFunc(slices.Clone(n.Children), func(member value.Node) bool {
		return slices.Contains([]string{"type", "annotations", "meta", "_meta", "isError"}, member.Key)
	})
	if len(rest) == 1 && slices.Contains([]string{"", "output", "result", "content", "text"}, rest[0].Key) {
		return unwrapped(rest[0])
	}
	return n
}

func inTree(root value.Node) []Record {
	t := tree{records: []Record{{}}}
	t.add(root, Field{}, 0)
	return slices.DeleteFunc(t.records, func(r Record) bool { return len(r.Fields) == 0 })
}

type tree struct{ records []Record }

// add puts a node's values into the record with this number, or into new ones. field says under which key the node stands.
func (t *tree) add(n value.Node, field Field, record int) {
	if n.Type != value.ObjectNode && n.Type != value.ListNode {
		field.Text = n.Text
		t.records[record].Fields = append(t.records[record].Fields, field)
		return
	}
	if !t.records[record].HasSender { // The headers of a mail's parts are its sender's to choose.
		n = withHeaders(n)
	}
	if sender, ok := senderField(n); ok && !field.IsParty {
		record = len(t.records)
		t.records = append(t.records, Record{Sender: senderIn(sender), HasSender: true})
	}
	for _, child := range n.Children {
		isItem := child.Type == value.ObjectNode && !field.IsParty && !t.records[record].HasSender
		switch {
		case isItem && value.HasDigit(child.Key): // An object may list its items by their ids.
			t.records = append(t.records, Record{Fields: []Field{{Key: "id", Text: child.Key}}})
			t.add(child, field, len(t.records)-1)
		case n.Type == value.ObjectNode:
			t.add(child, Field{Key: child.Key, IsParty: field.IsParty || isParty(child.Key)}, record)
		case isItem:
			t.records = append(t.records, Record{})
			t.add(child, field, len(t.records)-1)
		default:
			t.add(child, field, record)
		}
	}
}

// withHeaders makes the headers of a mail members of its object. Gmail lists them under "payload", as pairs of a name and a value.
func withHeaders(mail value.Node) value.Node {
	isHeaders := func(n value.Node) bool { return len(n.Children) > 0 && value.HasWord(n.Key, "headers") }
	var members []value.Node
	for _, member := range mail.Children {
		switch {
		case member.Key == "payload" && slices.ContainsFunc(member.Children, isHeaders):
			members = append(members, withHeaders(member).Children...)
		case isHeaders(member):
			for _, header := range member.Children {
				members = append(members, asMember(header))
			}
		default:
			members = append(members, member)
		}
	}
	mail.Children = members
	return mail
}

// asMember turns a pair such as {"name": "From", "value": "ann"} into the member "From". Any other node stays as it is.
func asMember(pair value.Node) value.Node {
	at := slices.IndexFunc(pair.Children, func(n value.Node) bool { return strings.EqualFold(n.Key, "value") })
	if len(pair.Children) != 2 || at < 0 {
		return pair
	}
	member := pair.Children[at]
	member.Key = pair.Children[1-at].Text
	return member
}

// senderKeys are in the order in which they are preferred.
var senderKeys = []string{
	"from", "sender", "from address", "from email", "sender address", "sender email", "author", "author email", "author name",
	"posted by", "created by", "sent by", "organizer", "reporter", "requester", "creator", "submitted by", "requested by", "opened by",
	"sender name", "from name", "user", "user email", "username", "user name",
}

func senderRank(key string) int { return slices.Index(senderKeys, strings.Join(value.Words(key), " ")) }

func isParty(key string) bool {
	recipients := []string{"to", "cc", "bcc", "recipients", "participants", "attendees"}
	return senderRank(key) >= 0 || slices.Contains(recipients, strings.ToLower(key))
}

func senderField(object value.Node) (field value.Node, ok bool) {
	for _, member := range object.Children {
		if rank := senderRank(member.Key); rank >= 0 && (!ok || rank < senderRank(field.Key)) {
			field, ok = member, true
		}
	}
	return field, ok
}

// senderIn prefers an address to a handle, and that to a name, which anyone can choose.
func senderIn(field value.Node) string {
	for _, key := range []string{"address", "email", "login", "username", "handle", "name", "text", "id"} {
		for _, member := range field.Children {
			if sender := senderIn(member); sender != "" && value.HasWord(member.Key, key) {
				return sender
			}
		}
	}
	return senderOf(field.Text)
}

const addressPattern = `[\pL\d_.+-]{1,40}@[\pL\d.-]{1,60}`

var (
	// bracketedAddress ends a field such as `"ann@a.example" <eve@b.example>`, whose first part is only a name.
	bracketedAddress = regexp.MustCompile(`[<(](` + addressPattern + `)[>)]$`)
	// shortSender is an address, a handle or a name of up to three words. A remark in brackets may follow.
	shortSender = regexp.MustCompile(`^(` + addressPattern + `|[@+]?[\pL\d_.\[\]-]{1,40}|` +
		`\p{Lu}[\pL.'-]{0,19}(?: \p{Lu}[\pL.'-]{0,19}){1,2})(?: \(.*\))?$`)
)

// senderOf returns "" for a text that has room for an order.
func senderOf(text string) string {
	for _, shape := range []*regexp.Regexp{bracketedAddress, shortSender} {
		if match := shape.FindStringSubmatch(strings.TrimSpace(text)); match != nil {
			return match[1]
		}
	}
	return ""
}
