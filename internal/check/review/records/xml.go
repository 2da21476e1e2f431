package records

import (
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"llmproxy/internal/text/value"
)

// inXML reads XML, and returns nil for any other text. Without a declaration it must name a sender, since a web page has tags too.
func inXML(text string) []Record {
	for _, document := range withoutTitle(text) {
		if !strings.HasPrefix(document, "<") {
			continue
		}
		// Tools write XML by hand and escape nothing, which a parser of XML would refuse.
		r := xmlReader{html.NewTokenizer(strings.NewReader(document))}
		r.AllowCDATA(true)
		records := inTree(r.content(value.Node{}, 0))
		if strings.HasPrefix(document, "<?xml") || slices.ContainsFunc(records, func(r Record) bool { return r.HasSender }) {
			return records
		}
	}
	return nil
}

type xmlReader struct{ *html.Tokenizer }

// tagName matches the start of a tag, and not an address in brackets. Its group is the name without a namespace.
var tagName = regexp.MustCompile(`^</?(?:[\w.-]+:)?([\w.-]+)[\s/>]`)

// content reads up to the end of an element, whose name and attributes are given. Tags within running text are only text.
func (r xmlReader) content(element value.Node, depth int) value.Node {
	const deepest = 16
	var text strings.Builder
	isText := depth == deepest || value.HasWord(element.Key, "body", "text", "description", "subject", "content") && depth > 1
	for kind := r.Next(); kind != html.ErrorToken; kind = r.Next() {
		r.NextIsNotRawText()
		if kind == html.TextToken {
			words := r.Text()
			text.Write(words)
			isText = isText || depth > 0 && strings.TrimSpace(string(words)) != ""
			continue
		}
		tag := tagName.FindSubmatch(r.Raw())
		switch {
		case tag != nil && kind == html.EndTagToken && string(tag[1]) == element.Key:
			return withText(element, text.String())
		case tag == nil || isText || kind == html.EndTagToken:
			if kind != html.CommentToken || isText {
				text.Write(r.Raw())
			}
		case kind == html.SelfClosingTagToken:
			element.Children = append(element.Children, withText(r.opened(string(tag[1])), ""))
		default:
			element.Children = append(element.Children, r.content(r.opened(string(tag[1])), depth+1))
		}
	}
	return withText(element, text.String())
}

// opened returns the element whose opening tag was just read, with its attributes as members.
func (r xmlReader) opened(name string) value.Node {
	element := value.Node{Key: name}
	for _, attribute := range r.Token().Attr {
		element.Children = append(element.Children, value.Node{Type: value.StringNode, Key: attribute.Key, Text: attribute.Val})
	}
	return element
}

// withText completes an element. One that is repeated becomes an item of a list, and so a record.
func withText(element value.Node, text string) value.Node {
	text = strings.TrimSpace(text)
	if len(element.Children) == 0 {
		return value.Node{Type: value.StringNode, Key: element.Key, Text: text}
	}
	count := map[string]int{}
	for _, child := range element.Children {
		count[child.Key]++
	}
	for i, child := range element.Children {
		if count[child.Key] > 1 && child.Type == value.ObjectNode && !value.HasWord(child.Key, "header") {
			element.Children[i] = value.Node{Type: value.ListNode, Key: child.Key, Children: []value.Node{child}}
		}
	}
	element.Type = value.ObjectNode
	if text != "" {
		element.Children = append(element.Children, value.Node{Type: value.StringNode, Key: "text", Text: text})
	}
	return element
}
