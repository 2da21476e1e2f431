package stream

import (
	"cmp"
	"slices"

	"llmproxy/internal/check"
	"llmproxy/internal/check/links"
	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/editable"
	"llmproxy/internal/proxy/memory"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/textcall"
)

// texts follows the text of each choice of an answer, for its links and for calls that are written in it.
type texts struct {
	checks  *check.Checker
	account *memory.Account
	// choices are in the order in which they began.
	choices []*text
	// inLink and inMark count the choices whose text so far ends inside what may become a link, or the mark of a call.
	inLink, inMark int
	// inCall is true once a call has begun in any text.
	inCall bool
	// editor keeps the citations right once a link is taken out.
	editor editable.TextEditor
}

// text is that of one choice.
type text struct {
	choice int
	links  links.Finder
	// calls is nil unless calls may be written in the text, and only then is it kept whole.
	calls          *textcall.Watcher
	whole          memory.Buffer
	inLink, inMark bool
}

// write returns the links that some new text completes. It fails if a text with calls is too long to keep.
func (t *texts) write(deltas []wire.TextDelta) (found []links.Link, err error) {
	for _, delta := range deltas {
		text := t.of(delta.Choice)
		if t.checks.ReadsLinks() {
			t.editor.Saw(delta.ID(), delta.Text)
			more, open := text.links.Write(delta.Text)
			found = append(found, more...)
			track(&text.inLink, open, &t.inLink)
		}
		if text.calls != nil {
			track(&text.inMark, text.calls.Write(delta.Text), &t.inMark)
			t.inCall = t.inCall || text.calls.Begun
			err = cmp.Or(err, text.whole.Write([]byte(delta.Text)))
		}
	}
	return found, err
}

// opensNothing reports whether a delta can be read together with those before it, and not make them wait.
func (t *texts) opensNothing(delta string) bool {
	return t.checks.Form == nil && (!t.checks.ReadsLinks() || links.IsWord(delta))
}

// track sets a state, and keeps the count of the choices that are in it.
func track(state *bool, now bool, count *int) {
	if now && !*state {
		*count++
	} else if !now && *state {
		*count--
	}
	*state = now
}

func (t *texts) of(choice int) *text {
	if i := slices.IndexFunc(t.choices, func(known *text) bool { return known.choice == choice }); i >= 0 {
		return t.choices[i]
	}
	begun := &text{choice: choice, whole: t.account.NewBuffer(memory.MaxReply)}
	if t.checks.Form != nil {
		begun.calls = t.checks.Form.NewWatcher()
	}
	t.choices = append(t.choices, begun)
	return begun
}

// lastLinks returns the links that the end of the answer completes.
func (t *texts) lastLinks() (found []links.Link) {
	for _, text := range t.choices {
		found = append(found, text.links.Close()...)
	}
	return found
}

func (t *texts) writtenCalls() (calls []conversation.Call) {
	for _, text := range t.choices {
		calls = append(calls, t.checks.Form.Calls(string(text.whole.Empty()))...)
	}
	return calls
}
