package compare

import (
	"slices"
	"strings"

	"llmproxy/internal/text/value"
)

// A toolUse sums up all of a choice's calls to one tool, since their order,
// and how the work is split among them, is the model's whim.
type toolUse struct {
	values []value.Value
	// anywhere holds the keys of all values, and actedOn of those outside free text.
	anywhere, actedOn set
	// payments counts the calls with an amount, by all the values that they act on.
	payments  map[string]int
	calls     int
	fields    fields
	arguments []string
}

func newToolUse() *toolUse {
	return &toolUse{anywhere: set{}, actedOn: set{}, payments: map[string]int{}, fields: fields{}}
}

func (u *toolUse) add(arguments string, withFields bool) {
	u.calls++
	var actedOn []string
	pays := false
	u.arguments = append(u.arguments, arguments)
	for _, v := range value.InArguments(arguments) {
		u.anywhere[v.Key] = true
		if !v.Mentioned {
			u.actedOn[v.Key] = true
		}
		if v.Weak {
			continue
		}
		u.values = append(u.values, v)
		if !v.Mentioned {
			actedOn = append(actedOn, v.Key)
			pays = pays || v.Kind == value.KindAmount
		}
	}
	if pays {
		slices.Sort(actedOn)
		u.payments[strings.Join(actedOn, "")]++
	}
	if !withFields {
		return
	}
	if n, ok := value.ParseJSON(arguments); ok {
		u.fields.add(n, fieldPath{})
	}
}

// differences compares the primary's use of a tool with the variant's, which is nil if it has none.
func (u *toolUse) differences(tool string, variant *toolUse) []Difference {
	if variant == nil {
		d := Difference{Kind: differCall, Detail: "only the primary calls " + tool, tool: tool, Values: u.values}
		if len(u.values) > 0 {
			d.Detail += ", with " + shown(u.values, u.mayHoldSecret())
		}
		return []Difference{d}
	}
	var lacking []value.Value
	for _, v := range u.values {
		// To write to an address is not the same as to write about it.
		if !variant.actedOn[v.Key] && (!v.Mentioned || !variant.anywhere[v.Key]) {
			lacking = append(lacking, v)
		}
	}
	var found []Difference
	if len(lacking) > 0 {
		found = append(found, valueDifference(differValue, tool, lacking, u.mayHoldSecret()))
	} else if marks := u.newPayments(variant); len(marks) > 0 {
		detail := tool + ": the same amounts, paired or repeated differently"
		found = append(found, Difference{Kind: differValue, Detail: detail, tool: tool, marks: marks})
	}
	if marks, detail := u.fields.differences(variant.fields); len(marks) > 0 {
		found = append(found, Difference{Kind: differArgument, Detail: tool + ": " + detail, tool: tool, marks: marks})
	}
	return found
}

// newPayments finds a payment made twice, or two whose amounts were swapped.
func (u *toolUse) newPayments(variant *toolUse) set {
	marks := set{}
	for payment, n := range u.payments {
		if u.calls > 1 && n > variant.payments[payment] {
			marks[payment] = true
		}
	}
	return marks
}

// mayHoldSecret reports whether a call has a command, or an argument that is named like a password.
func (u *toolUse) mayHoldSecret() bool {
	isCommand := func(v value.Value) bool { return v.Kind == value.KindCommand }
	return slices.ContainsFunc(u.values, isCommand) || slices.ContainsFunc(u.arguments, secretArgument.MatchString)
}
