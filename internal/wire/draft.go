package wire

import "strings"

// Draft is one choice of a streamed answer while it comes in.
type Draft struct {
	Refused bool

	text  strings.Builder
	calls []*DraftCall
	open  []*DraftCall
	// opened counts the calls in open that have not been closed one by one.
	opened int
}

// DraftCall is a call that comes in fragments.
type DraftCall struct {
	Name      string
	Arguments strings.Builder
	open      bool
}

// Call is the call as far as it came.
func (c *DraftCall) Call() Call { return Call{Name: c.Name, Arguments: c.Arguments.String()} }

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
	d.calls = append(d.calls, c)
	d.Open(c)
	return c
}

// Open says that more of a call has come, even if it seemed complete.
func (d *Draft) Open(c *DraftCall) {
	if !c.open {
		c.open = true
		d.opened++
		d.open = append(d.open, c)
	}
}

// Close reports a call in p, if it is open.
func (d *Draft) Close(p *Progress, c *DraftCall) {
	if c.open {
		c.open = false
		d.opened--
		p.Calls = append(p.Calls, c.Call())
	}
}

// CloseAll reports the open calls in p.
func (d *Draft) CloseAll(p *Progress) {
	for _, c := range d.open {
		d.Close(p, c)
	}
	d.open = nil
}

// InCall is true while a call is open.
func (d *Draft) InCall() bool { return d.opened > 0 }

// Choice is all that came.
func (d *Draft) Choice() Choice {
	choice := Choice{Text: d.text.String(), Refused: d.Refused}
	for _, c := range d.calls {
		choice.Calls = append(choice.Calls, c.Call())
	}
	return choice
}
