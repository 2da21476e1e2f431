package value

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/wire/jsondoc"
)

// Named is an identifying value with the argument that holds it.
type Named struct {
	Value
	// Argument is the top-level one; "" where the arguments are no JSON object.
	Argument string
}

// ByArgument lists what a call acts on: its identifying values, without its wording.
// A command line is one value, whole.
func ByArgument(arguments string) (all []Named) {
	root, err := jsondoc.Check(arguments)
	if err != nil || !root.IsObject() {
		if strings.TrimSpace(arguments) != "" && IsCommand(arguments, RoleCommand) {
			all = append(all, Named{Value: wholeCommand(arguments)})
		}
		for _, v := range InText(arguments) {
			all = append(all, Named{Value: v})
		}
		return all
	}
	root.ForEach(func(key, member gjson.Result) bool {
		values := InArguments("{" + key.Raw + ":" + member.Raw + "}")
		if slices.ContainsFunc(values, func(v Value) bool { return v.Kind == KindCommand }) {
			values = append([]Value{wholeCommand(member.String())}, slices.DeleteFunc(values, func(v Value) bool { return !IsDestination(v.Kind) })...)
		}
		for _, v := range values {
			if isWording := v.Bare && (v.Mentioned || v.Weak && strings.Contains(v.Text, " ")); !isWording {
				all = append(all, Named{v, key.Str})
			}
		}
		return true
	})
	return all
}

func wholeCommand(line string) Value {
	return Value{Kind: KindCommand, Text: line, Key: strings.TrimSpace(line)}
}

// InCommand lists the simple commands of a command line.
func InCommand(line string) []Value {
	var c collector
	c.command(line)
	return slices.DeleteFunc(c.values, func(v Value) bool { return v.Kind != KindCommand })
}

// IsCommand reports whether an argument with this role is something to run. A patch is a file's content.
func IsCommand(text string, role Role) bool {
	return role == RoleCommand && !strings.HasPrefix(text, "*** Begin Patch") || sqlChange.MatchString(strings.TrimSpace(text))
}
