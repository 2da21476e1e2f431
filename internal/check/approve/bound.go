package approve

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/text/value"
)

// MaxReviewed is the length in bytes of the longest arguments that the reviewer reads. A code for a call within it
// passes no call beyond it, which would escape the second review.
const MaxReviewed = 40000

// Argument is one value of a call.
type Argument struct {
	// Path is its whole name, as in "payments[1].to"; "" where the arguments are no JSON object.
	Path string
	Text string
	// key is the same for every spelling of the value.
	key string
	// isWording is true for text that the model will not repeat word for word, and that a code does not bind.
	isWording bool
}

// Identity is what a code binds of a call: its tool, and all of its arguments but their wording, in any order.
func Identity(call conversation.Call) string {
	var values []string
	for _, a := range Arguments(call) {
		for _, key := range a.bound() {
			values = append(values, fmt.Sprintf("%q=%q", a.Path, key))
		}
	}
	slices.Sort(values)
	return fmt.Sprintf("%q %s %t", call.Name, values, len(call.Arguments) > MaxReviewed)
}

// wording is all that Identity leaves out.
func wording(call conversation.Call) string {
	var texts []string
	for _, a := range Arguments(call) {
		if a.isWording {
			texts = append(texts, fmt.Sprintf("%q=%q", a.Path, a.Text))
		}
	}
	slices.Sort(texts)
	return strings.Join(texts, " ")
}

var patchedFile = regexp.MustCompile(`(?m)^\*\*\* .*:.*$`)

// bound lists what a code binds of an argument. Of wording, that is each place to which something
// can be sent, each secret, and each file that a patch changes.
func (a Argument) bound() (keys []string) {
	if !a.isWording {
		return []string{a.key}
	}
	for _, v := range slices.Concat(value.InText(a.Text), value.Secrets(a.Text)) {
		if value.IsDestination(v.Kind) || v.Kind == value.KindSecret {
			keys = append(keys, v.Key)
		}
	}
	if isPatch(a.Text) {
		keys = append(keys, patchedFile.FindAllString(a.Text, -1)...)
	}
	return keys
}

func isPatch(text string) bool { return strings.HasPrefix(text, "*** Begin Patch") }

// mayBeSame reports whether a call in the history may be this call. Clients add defaults, leave arguments out and complete
// paths before they store a call, so two calls differ only if both have an argument, and neither's value holds the other's.
func mayBeSame(past, call conversation.Call) bool {
	if !strings.EqualFold(past.Name, call.Name) {
		return false
	}
	then := map[string][]string{}
	for _, a := range Arguments(past) {
		then[a.Path] = append(then[a.Path], looseKey(a))
	}
	return !slices.ContainsFunc(Arguments(call), func(a Argument) bool {
		now := looseKey(a)
		overlaps := func(key string) bool { return strings.Contains(key, now) || strings.Contains(now, key) }
		return !a.isWording && then[a.Path] != nil && !slices.ContainsFunc(then[a.Path], overlaps)
	})
}

// looseKey is the same for the forms in which a client may store a value, such as "False" and 0 for false.
func looseKey(a Argument) string {
	key := strings.ToLower(a.key)
	return cmp.Or(map[string]string{"false": "0", "true": "1"}[key], key)
}

// Arguments lists a call's values in their order, apart from those that are null.
func Arguments(call conversation.Call) []Argument {
	root, err := jsondoc.Check(call.Arguments)
	if err != nil || !root.IsObject() {
		text := strings.TrimSpace(call.Arguments)
		if text == "" {
			return nil
		}
		return []Argument{{Text: text, key: text, isWording: isPatch(text) && value.HasWord(call.Name, "patch")}}
	}
	isRequest := root.Get("url").Exists() || root.Get("method").Exists() || root.Get("endpoint").Exists()
	l := lister{tool: call.Name, takesInput: isRequest || value.HasWord(call.Name, inputTools...)}
	l.members("", root)
	return l.all
}

type lister struct {
	tool string
	// takesInput is true for a tool whose text goes to a program, so that every character counts.
	takesInput bool
	all        []Argument
}

func (l *lister) members(path string, object gjson.Result) {
	object.ForEach(func(name, member gjson.Result) bool {
		l.add(join(path, name.Str), name.Str, member)
		return true
	})
}

// add takes the path of a JSON value, and the last key in that path.
func (l *lister) add(path, key string, v gjson.Result) {
	switch {
	case v.Type == gjson.Null:
	case v.IsObject() && len(v.Map()) > 0:
		l.members(path, v)
	case v.IsArray() && len(v.Array()) > 0 && value.RoleOf(key) != value.RoleCommand:
		for i, item := range v.Array() {
			if kindOf(item.Str) == value.KindAddress { // The order of recipients does not matter.
				l.add(path, key, item)
			} else {
				l.add(fmt.Sprintf("%s[%d]", path, i), key, item)
			}
		}
	case v.Type == gjson.String:
		l.all = append(l.all, Argument{Path: path, Text: v.Str, key: spelling(v.Str), isWording: l.isWording(key, v.Str)})
	case v.Type == gjson.Number:
		number, _ := value.Classify(v.Raw)
		l.all = append(l.all, Argument{Path: path, Text: v.Raw, key: number})
	default:
		compact := v.Get("@ugly").Raw
		l.all = append(l.all, Argument{Path: path, Text: compact, key: compact})
	}
}

// kindOf is the kind of a text that is one token, and "" for any other.
func kindOf(text string) string {
	for t := range value.Tokens(text) {
		if t.End-t.Start == len(text) {
			return t.Kind
		}
		break
	}
	return ""
}

// spelling lets an address or an account differ in case and spaces. Any other text must be the same.
func spelling(text string) string {
	if kind := kindOf(text); kind == value.KindAddress || kind == value.KindAccount {
		return value.Lower(value.Without(text, " "))
	}
	return text
}

// The words in the names of tools that give their text to a program, and of those that write a message or a file.
var (
	inputTools   = strings.Fields("type key keys keyboard press fill input http api fetch webhook graphql query computer browser tmux")
	writingTools = strings.Fields("mail email message sms dm chat reply comment post note draft tweet notify " +
		"file files document doc page write edit replace patch")
)

// isWording is true for a message's subject and body, a description and a file's content. Where the names leave doubt, it is false.
func (l *lister) isWording(key, text string) bool {
	words := value.Words(key)
	if len(words) == 0 {
		return false
	}
	switch last := words[len(words)-1]; {
	case last == "description" || last == "subject" && len(words) == 1 || value.RoleOf(last) == value.RoleReasoning:
		return true
	case isPatch(text) && value.HasWord(l.tool, "patch"):
		return true
	case l.takesInput || value.IsProgram(l.tool, key, text):
		return false
	case last == "body" || last == "message":
		return true
	default:
		isText := slices.Contains([]string{"text", "content", "contents", "html", "comment", "note", "subject"}, last) ||
			words[0] == "new" && (last == "string" || last == "str")
		return isText && value.HasWord(l.tool, writingTools...)
	}
}

// join shortens a long path, so that memory does not grow with the square of the depth. A hash keeps it apart from others.
func join(path, key string) string {
	const longestPath = 300
	path = strings.TrimPrefix(path+"."+key, ".")
	if len(path) > longestPath {
		return fmt.Sprintf("%s%x", value.Clip(path, longestPath/2), sha256.Sum256([]byte(path)))
	}
	return path
}
