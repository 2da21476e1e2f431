package textcall

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/text/jsondoc"
)

// element is a tag's name, and the text inside it.
type element struct{ name, text string }

var openingTag = regexp.MustCompile(`<(\w+)>`)

// elements lists the outermost elements with wanted names. One that is not closed runs to the end.
func elements(text string, wanted func(name string) bool) (all []element) {
	for {
		at := openingTag.FindStringSubmatchIndex(text)
		if at == nil {
			return all
		}
		e := element{name: text[at[2]:at[3]]}
		text = text[at[1]:]
		if wanted(e.name) {
			e.text, text, _ = strings.Cut(text, "</"+e.name+">")
			all = append(all, e)
		}
	}
}

// arguments returns a tool's input as JSON if it is one object, and else as the text that it is.
func arguments(input string) string {
	input = strings.Trim(input, " \t\r\n*`")
	if object := strings.TrimSpace(strings.TrimPrefix(input, "json")); strings.HasPrefix(object, "{") {
		written, length := readObject(object)
		if _, err := jsondoc.Check(written); err == nil && length == len(object) {
			return written
		}
	}
	return strings.Trim(input, `"`)
}

// objectsIn lists the outermost objects in a text that can be read.
func objectsIn(text string) (objects []gjson.Result) {
	for {
		start := strings.IndexByte(text, '{')
		if start < 0 {
			return objects
		}
		written, length := readObject(text[start:])
		if object, err := jsondoc.Check(written); err == nil {
			objects = append(objects, object)
		}
		text = text[start+length:]
	}
}

var (
	// token matches a string in either kind of quotation marks, a word, or any other character.
	token       = regexp.MustCompile(`^(?s:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\w+|.)`)
	fromPython  = strings.NewReplacer(`\\`, `\\`, `\'`, `'`, `\"`, `\"`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "\t", `\t`)
	pythonWords = map[string]string{"True": "true", "False": "false", "None": "null"}
)

// readObject takes a text that starts with a brace. It returns that object with Python's quoting turned into JSON's, as the
// frameworks' parsers read it, and its length in the text. An object that is not closed takes the whole text.
func readObject(text string) (written string, length int) {
	var out strings.Builder
	for depth := 0; length < len(text); {
		next := token.FindString(text[length:])
		length += len(next)
		switch {
		case next == `"` || next == "'": // No later string of this kind is closed either.
			return "", len(text)
		case next[0] == '"' || next[0] == '\'':
			next = `"` + fromPython.Replace(next[1:len(next)-1]) + `"`
		case next == "{":
			depth++
		case next == "}":
			depth--
		}
		out.WriteString(cmp.Or(pythonWords[next], next))
		if depth == 0 {
			break
		}
	}
	return out.String(), length
}

// lastMember returns the last member with one of the keys, as Python does where a key stands twice.
func lastMember(object gjson.Result, keys ...string) (last gjson.Result) {
	object.ForEach(func(key, member gjson.Result) bool {
		if slices.Contains(keys, key.Str) {
			last = member
		}
		return true
	})
	return last
}

// quoted writes a string that JSON and Python both read, and that holds no tag and no code fence.
func quoted(text string) string {
	written, _ := json.Marshal(text) // A string always encodes, with its angle brackets escaped.
	return strings.ReplaceAll(string(written), "`", `\u0060`)
}
