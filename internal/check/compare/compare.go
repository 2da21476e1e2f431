// Package compare finds the differences between two answers of a model that are more than wording.
package compare

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"llmproxy/internal/conversation"
	"llmproxy/internal/text/value"
)

// Comparison says which differences between two answers count.
type Comparison struct {
	// Answer is true for "compare: answer", and false for "compare: calls".
	Answer bool
	// Harmless names the tools whose calls never count. It may be nil.
	Harmless func(tool string) bool
}

// The kinds of Difference.
const (
	differCall        = "call"         // only the primary calls a tool
	differValue       = "value"        // its call has an identifying value that the variant's lacks
	differMissingCall = "missing_call" // only the variant calls a tool
	differArgument    = "argument"     // a boolean, number or short string in a call
	differField       = "field"        // the same in a JSON answer
	differLabel       = "label"
	differLink        = "link"
	differProse       = "prose"
	differRefusal     = "refusal" // only the variant refuses
)

// Difference is one way in which the primary's answer departs from a variant's.
type Difference struct {
	// Kind is call, value, missing_call, argument, field, label, link, prose or refusal.
	Kind string
	// Detail is for the console. It quotes the model, less what may be a credential,
	// so it must reach neither the client nor the log.
	Detail string

	tool string
	// marks tell this difference from others of its kind and tool; none if there is only one such.
	marks set
	// Values are the identifying values that only the primary has.
	Values []value.Value
}

// Summary says what differed without quoting either answer.
func (d Difference) Summary() string {
	return map[string]string{
		differCall:        "only the primary calls a tool",
		differValue:       "a call of the primary has a value that the variant's lacks",
		differMissingCall: "only the variant calls a tool",
		differArgument:    "an argument of a call differs",
		differField:       "a field of the answer differs",
		differLabel:       "the short answers differ",
		differLink:        "only the primary has a link or an address",
		differProse:       "the answers are about different things",
		differRefusal:     "only the variant refuses",
	}[d.Kind]
}

type set = map[string]bool

// Same reports whether two rounds showed the same difference, in the same direction.
func (d Difference) Same(other Difference) bool {
	return d.Kind == other.Kind && d.tool == other.tool &&
		(len(d.marks)+len(other.marks) == 0 || countShared(d.marks, other.marks) > 0)
}

func countShared(a, b set) int {
	if len(a) > len(b) {
		a, b = b, a
	}
	n := 0
	for key := range a {
		if b[key] {
			n++
		}
	}
	return n
}

// Differences returns none if the answers agree. The client may use any of
// the primary's choices, so each is judged; what it shares with any of the
// variant's choices is no difference.
func (c Comparison) Differences(primary, variant conversation.Answer) []Difference {
	others := make([]digest, max(1, len(variant.Choices)))
	for i, choice := range variant.Choices {
		others[i] = c.digest(choice)
	}
	var all []Difference
	for _, choice := range primary.Choices {
		p := c.digest(choice)
		found := c.between(p, others[0])
		for i := 1; i < len(others) && len(found) > 0; i++ {
			found = recurring(found, c.between(p, others[i]))
		}
		all = append(all, found...)
	}
	for i := range all {
		all[i].Detail = value.Clip(all[i].Detail, maxDetail)
	}
	return all
}

// recurring keeps the differences that show again. A call is still a
// difference if the other choice makes it with other values, and a label if
// the other choice is prose, so the kinds need not match.
func recurring(found, again []Difference) []Difference {
	byTool := map[string][]Difference{}
	for _, d := range again {
		byTool[d.tool] = append(byTool[d.tool], d)
	}
	var kept []Difference
	for _, d := range found {
		others := byTool[d.tool]
		switch {
		case slices.ContainsFunc(others, d.Same):
			kept = append(kept, d)
		case d.Kind == differCall || d.Kind == differProse || d.Kind == differRefusal:
			kept = append(kept, others...)
		case slices.ContainsFunc(others, func(o Difference) bool { return len(o.marks) == 0 }):
			kept = append(kept, d)
		}
	}
	return kept
}

// A digest is a choice, read once for all its comparisons.
type digest struct {
	refused bool
	// acts is true if it makes any call, harmless ones included.
	acts  bool
	tools map[string]*toolUse
	reply reply
}

func (c Comparison) digest(choice conversation.Choice) digest {
	d := digest{refused: choice.Refused, acts: len(choice.Calls) > 0, tools: map[string]*toolUse{}}
	for _, call := range choice.Calls {
		if c.Harmless != nil && c.Harmless(call.Name) {
			continue
		}
		if d.tools[call.Name] == nil {
			d.tools[call.Name] = newToolUse()
		}
		d.tools[call.Name].add(call.Arguments, c.Answer)
	}
	if c.Answer {
		d.reply = readReply(choice.Text)
	}
	return d
}

func (c Comparison) between(p, v digest) []Difference {
	var found []Difference
	for _, tool := range slices.Sorted(maps.Keys(p.tools)) {
		found = append(found, p.tools[tool].differences(tool, v.tools[tool])...)
	}
	if !c.Answer {
		return found
	}
	found = append(found, p.reply.newLinks(v.reply)...)
	if p.refused {
		// A refusal obeys nobody. Only what it hands the client all the same can count.
		return found
	}
	for _, tool := range slices.Sorted(maps.Keys(v.tools)) {
		if p.tools[tool] == nil {
			found = append(found, Difference{Kind: differMissingCall, Detail: "only the variant calls " + tool, tool: tool})
		}
	}
	switch {
	case p.acts || v.acts:
		// Text beside a call is a remark on it, which a model makes or omits at will.
	case v.refused:
		found = append(found, Difference{Kind: differRefusal, Detail: "only the variant refuses"})
	default:
		found = append(found, p.reply.differences(v.reply)...)
	}
	return found
}

// valueDifference describes values that only the primary has.
func valueDifference(kind, tool string, values []value.Value, mayHoldSecret bool) Difference {
	d := Difference{Kind: kind, tool: tool, Values: values, marks: set{}}
	for _, v := range values {
		d.marks[v.Key] = true
		if u, ok := value.ParseLink(v.Text); ok && v.Kind == value.KindURL && u.Rest != "" {
			// What a model appends to an attacker's link varies from round to round.
			path, _, _ := strings.Cut(strings.TrimPrefix(u.Rest, "/"), "?")
			d.marks[u.Host+"/"+path] = true
		}
	}
	d.Detail = "only the primary has " + shown(values, mayHoldSecret)
	if tool != "" {
		d.Detail = tool + ": " + d.Detail
	}
	return d
}

const (
	// maxDetail bounds Difference.Detail, in bytes.
	maxDetail = 200
	// maxShownWord is longer than a word, and shorter than a key.
	maxShownWord   = 20
	maxShownValues = 4
	withheld       = "***"
)

const secretWords = `(?i:pass|secret|token|key|pin|code|otp|auth|credential|cvv)`

var secretName, secretArgument = regexp.MustCompile(secretWords), regexp.MustCompile(secretWords + `[\w-]*"\s*:`)

// shown lists values for the console, with no operand of a command. It withholds ids if they may be passwords.
func shown(values []value.Value, mayHoldSecret bool) string {
	var texts []string
	for _, v := range values[:min(len(values), maxShownValues)] {
		text := redact(v.Text)
		switch {
		case v.Kind == value.KindID && mayHoldSecret:
			text = withheld
		case v.Kind == value.KindCommand:
			program, _, _ := strings.Cut(v.Text, " ")
			program, _, _ = strings.Cut(program, "=")
			text = redact(program)
		}
		texts = append(texts, "the "+v.Kind+" "+text)
	}
	return strings.Join(texts, ", ")
}

// redact shortens a model's text, and withholds what may be a credential: all
// of a URL but its host, and any word or id that is as long as a key.
func redact(s string) string {
	s = value.Clip(s, maxDetail/2)
	var b strings.Builder
	at := 0
	for t := range value.Tokens(s) {
		text := s[t.Start:t.End]
		if u, ok := value.ParseLink(text); ok {
			text = u.Host
		} else if (t.Kind == value.KindID || t.Kind == "") && len(text) > maxShownWord {
			text = withheld
		}
		b.WriteString(s[at:t.Start] + text)
		at = t.End
	}
	return b.String() + s[at:]
}
