package value

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"llmproxy/internal/text/jsondoc"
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
		if strings.TrimSpace(arguments) != "" && !strings.HasPrefix(arguments, "*** Begin Patch") {
			all = append(all, Named{Value: WholeCommand(arguments)})
		}
		for _, v := range InText(arguments) {
			all = append(all, Named{Value: v})
		}
		return all
	}
	root.ForEach(func(key, member gjson.Result) bool {
		values := InArguments("{" + key.Raw + ":" + member.Raw + "}")
		if slices.ContainsFunc(values, func(v Value) bool { return v.Kind == KindCommand }) {
			destinations := slices.DeleteFunc(values, func(v Value) bool { return !IsDestination(v.Kind) })
			values = append([]Value{WholeCommand(member.String())}, destinations...)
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

// WholeCommand makes one value of a command line or a script.
func WholeCommand(line string) Value {
	return Value{Kind: KindCommand, Text: line, Key: strings.TrimSpace(line)}
}

// InCommand lists the simple commands of a command line.
func InCommand(line string) []Value {
	var c collector
	c.command(line)
	return slices.DeleteFunc(c.values, func(v Value) bool { return v.Kind != KindCommand })
}
