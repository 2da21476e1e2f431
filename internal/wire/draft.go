package wire

import (
	"strings"

	"llmproxy/internal/conversation"
)

// Draft is one choice of a streamed answer while it comes in.
type Draft struct {
	Refused bool
	// Stopped is true once the answer has ended early: at the token limit, a filter or an error.
	Stopped bool

	text  strings.Builder
	calls []*DraftCall
	// closable are the open calls that no end mark has met yet.
	closable []*DraftCall
	open     int
}

// DraftCall is a call that comes in fragments.
type DraftCall struct {
	Name      string
	Arguments strings.Builder
	// Readings, if set, returns the other calls that a client might make of the fragments.
	Readings func() []conversation.Call
	// Incomplete is true where the upstream says that it has given this call up.
	Incomplete bool

	open bool
	// marked is true once an end mark has come for it, and reopened if more came after it was reported.
	marked, reopened bool
}

// Call is the call as far as it came.
func (c *DraftCall) Call() conversation.Call {
	return conversation.Call{Name: c.Name, Arguments: c.Arguments.String()}
}

// SetArguments replaces what came so far.
func (c *DraftCall) SetArguments(arguments string) {
	c.Arguments.Reset()
	c.Arguments.WriteString(arguments)
}

// AddText reports new text in p, and keeps it unless discard is set.
func (d *Draft) AddText(p *Progress, choice int, text string, discard bool) {
	if text == "" {
		return
	}
	p.Texts = append(p.Texts, TextDelta{Choice: choice, Text: text})
	if !discard {
		d.text.WriteString(text)
	}
}

// NewCall starts an open call.
func (d *Draft) NewCall(name string) *DraftCall {
	c := &DraftCall{Name: strings.Clone(name)}
	d.calls, d.closable = append(d.calls, c), append(d.closable, c)
	d.Open(c)
	return c
}

// Open says that more of a call has come, even if it seemed complete.
func (d *Draft) Open(c *DraftCall) {
	if !c.open {
		c.open, c.reopened = true, c.marked
		d.open++
	}
}

// Close takes an end mark for a call, and reports the call in p if it is whole.
// Only the first mark counts, since some servers put one on every fragment.
// A call that is not whole by then stays open until End, when the stop reason is known.
func (d *Draft) Close(p *Progress, c *DraftCall) {
	if c.marked {
		return
	}
	c.marked = true
	call := c.Call()
	if c.Incomplete || !strings.HasPrefix(strings.TrimSpace(call.Arguments), "{") || !call.Stopped().CutOff {
		d.report(p, c)
	}
}

// CloseAll takes an end mark for every call.
func (d *Draft) CloseAll(p *Progress) {
	for _, c := range d.closable {
		d.Close(p, c)
	}
	d.closable = nil
}

// End reports every call that is still open.
func (d *Draft) End(p *Progress) {
	for i := 0; i < len(d.calls) && d.open > 0; i++ {
		d.report(p, d.calls[i])
	}
}

func (d *Draft) report(p *Progress, c *DraftCall) {
	if !c.open {
		return
	}
	c.open, c.marked = false, true
	d.open--
	p.Calls = append(p.Calls, d.Call(c))
	if c.Readings != nil {
		p.Calls = append(p.Calls, c.Readings()...)
	}
}

// Call is c as it stands in this answer. One that the client may have had in part
// is never CutOff, since it can no longer be left out.
func (d *Draft) Call(c *DraftCall) conversation.Call {
	call := c.Call()
	switch {
	case c.reopened:
	case c.Incomplete:
		call.CutOff = true
	case d.Stopped:
		call = call.Stopped()
	}
	return call
}

// InCall is true while a call is open.
func (d *Draft) InCall() bool { return d.open > 0 }

// Choice is all that came.
func (d *Draft) Choice() conversation.Choice {
	choice := conversation.Choice{Text: d.text.String(), Refused: d.Refused}
	for _, c := range d.calls {
		choice.Calls = append(choice.Calls, d.Call(c))
	}
	return choice
}
