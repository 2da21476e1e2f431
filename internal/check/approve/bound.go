package approve

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/conversation"
	"llmproxy/internal/text/jsondoc"
	"llmproxy/internal/text/value"
	"llmproxy/internal/wire"
)

// Identity is what a code binds of a call: its tool and its Bound values, in any order.
func Identity(call conversation.Call) string {
	var values []string
	for _, v := range Bound(call) {
		values = append(values, fmt.Sprintf("%q=%q", v.Argument, v.Key))
	}
	slices.Sort(values)
	return fmt.Sprintf("%q %s", call.Name, values)
}

// Bound lists all of a call's values but its wording, which the model will not repeat word for word.
// The notice shows the same values, so the model can copy them. Each is named by its whole path, as in "payments[1].to".
func Bound(call conversation.Call) []value.Named {
	root, err := jsondoc.Check(call.Arguments)
	if err != nil || !root.IsObject() {
		return actedOn(call.Arguments)
	}
	return appendBound(nil, call.Name, "", "", root)
}

// appendBound takes the path of a JSON value, and the last key in that path.
func appendBound(all []value.Named, tool, path, key string, v gjson.Result) []value.Named {
	switch {
	case v.IsArray() && value.RoleOf(key) == value.RoleCommand, v.Type == gjson.String && v.Str != "" && value.IsProgram(tool, key, v.Str):
		return append(all, value.Named{Value: value.WholeCommand(compact(v)), Argument: path})
	case v.IsObject():
		v.ForEach(func(name, member gjson.Result) bool {
			all = appendBound(all, tool, join(path, name.Str), name.Str, member)
			return true
		})
	case v.IsArray():
		for i, item := range v.Array() {
			place := path // The order of plain items, such as recipients, does not matter.
			if item.Type == gjson.JSON {
				place = fmt.Sprintf("%s[%d]", path, i)
			}
			all = appendBound(all, tool, place, key, item)
		}
	default:
		for _, bound := range inLeaf(key, v) {
			all = append(all, value.Named{Value: bound.Value, Argument: path})
		}
	}
	return all
}

// join shortens a long path, so that memory does not grow with the square of the depth. A hash keeps it apart from others.
func join(path, key string) string {
	path = strings.TrimPrefix(path+"."+key, ".")
	if len(path) > maxValueBytes {
		return fmt.Sprintf("%s%x", value.Clip(path, maxValueBytes/2), sha256.Sum256([]byte(path)))
	}
	return path
}

func compact(v gjson.Result) string {
	if v.IsArray() {
		return v.Get("@ugly").Raw
	}
	return v.Str
}

// inLeaf gives the identifying values of a string, number or flag. One that has none, such as
// a currency or a date, counts as a whole unless it is wording.
func inLeaf(key string, v gjson.Result) []value.Named {
	text, role := strings.TrimSpace(v.String()), value.RoleOf(key)
	values := actedOn("{" + wire.JSON(key) + ":" + v.Raw + "}")
	isWording := role.Free() || role == value.RoleEstimate || len(strings.Fields(text)) > maxSettingWords
	if len(values) > 0 || text == "" || isWording || value.HasWord(key, "timeout") {
		return values
	}
	return []value.Named{{Value: value.Value{Kind: value.KindID, Text: text, Key: value.Canonical(text), Weak: true}}}
}

// maxSettingWords is the most words in a value such as "2026-05-01 10:00" or "read only".
const maxSettingWords = 2

// actedOn leaves out the values that wording only mentions, unless something can be sent there.
func actedOn(arguments string) []value.Named {
	return slices.DeleteFunc(value.ByArgument(arguments), func(v value.Named) bool { return v.Mentioned && !value.IsDestination(v.Kind) })
}
