// Package wiretest holds the checks that every implementation of wire.API must pass.
package wiretest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"slices"
	"strings"
	"testing"

	"llmproxy/internal/conversation"
	"llmproxy/internal/conversation/editable"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

var origins = [...]string{"system", "user", "result", "document", "description"}

// Describe lists all that a request says, one line each, as in
// "result(search) old messages[2].content: text".
func Describe(r *conversation.Conversation) []string {
	var lines []string
	for _, p := range r.Passages {
		lines = append(lines, who(p.Author, p.Tool)+word(p.Old, " old")+word(p.Signed, " signed")+" "+p.Place+": "+p.Text())
	}
	for _, g := range r.Gaps {
		lines = append(lines, "gap "+g.Kind+" "+who(g.Author, g.Tool)+" "+g.Place)
	}
	for _, t := range r.Tools {
		lines = append(lines, strings.TrimSpace("tool "+t.Name+" "+t.Schema))
	}
	flags := word(r.Stream, " stream") + word(r.HiddenHistory, " hidden") + word(r.Stateful != "", " stateful="+r.Stateful)
	if flags != "" {
		lines = append(lines, flags[1:])
	}
	return lines
}

func who(o conversation.Author, tool string) string {
	return origins[o] + word(tool != "", "("+tool+")")
}

func word(present bool, s string) string {
	if present {
		return s
	}
	return ""
}

// Request is a body and what Describe must say of it, or "error: " and the start of the error.
type Request struct {
	Name, Body string
	Want       []string
}

// Requests runs each case.
func Requests(t *testing.T, api wire.API, cases []Request) {
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			r, err := api.ReadRequest([]byte(c.Body), nil)
			if err != nil {
				if len(c.Want) != 1 || !strings.HasPrefix("error: "+err.Error(), c.Want[0]) {
					t.Fatalf("got error %q, want %q", err, c.Want)
				}
				return
			}
			if got := Describe(r); !slices.Equal(got, c.Want) {
				t.Errorf("got\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(c.Want, "\n\t"))
			}
			checkRequest(t, api, []byte(c.Body))
		})
	}
}

// FuzzRequests checks that any body is refused, or read and edited without damage.
func FuzzRequests(f *testing.F, api wire.API, seeds []Request) {
	for _, c := range seeds {
		f.Add([]byte(c.Body))
	}
	f.Fuzz(func(t *testing.T, body []byte) { checkRequest(t, api, body) })
}

// checkRequest edits all untrusted passages at once; they must not overlap or break the JSON.
func checkRequest(t *testing.T, api wire.API, body []byte) {
	r, err := api.ReadRequest(body, nil)
	if err != nil {
		return
	}
	if !json.Valid(wire.TrimMark(body)) {
		t.Fatal("invalid JSON was read")
	}
	if !bytes.Equal(r.Splice(nil), body) {
		t.Fatal("the body changed without an edit")
	}
	var edits []conversation.Edit
	for i, p := range r.Passages {
		if p.Author != conversation.System && p.Author != conversation.User && !p.Verbatim {
			// Equal texts get equal edits, as they do from the cleaner: a label may stand twice if it agrees.
			edits = append(edits, conversation.Edit{Passage: i, Text: fmt.Sprintf("edit \"%x\"\n", crc32.ChecksumIEEE([]byte(p.Text())))})
		}
	}
	edited := r.Splice(edits)
	if _, err := api.ReadRequest(edited, nil); err != nil {
		t.Fatalf("%v in the edited body %s", err, edited)
	}
	repeated, err := api.Repeat(body, false)
	if err != nil || !json.Valid(wire.TrimMark(repeated)) {
		t.Fatalf("Repeat gave %s, %v", repeated, err)
	}
}

// Stream is the data of some events, what each must add, and the answer at the end.
type Stream struct {
	Name string
	// Steps alternate: an event's data, then its progress, as in `"Hi" f({}) open`.
	Steps    []string
	Want     conversation.Answer
	Finished bool
}

// Streams runs each case.
func Streams(t *testing.T, api wire.API, cases []Stream) {
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			s := api.NewStream()
			for step := range slices.Chunk(c.Steps, 2) {
				if got := describeProgress(s.Read(frame.Event{Data: []byte(step[0])})); got != step[1] {
					t.Errorf("%s\ngave %s\nwant %s", step[0], got, step[1])
				}
			}
			if got, want := fmt.Sprintf("%+v", s.Answer()), fmt.Sprintf("%+v", c.Want); got != want {
				t.Errorf("got %s\nwant %s", got, want)
			}
			if s.Finished() != c.Finished {
				t.Errorf("Finished() = %v", s.Finished())
			}
		})
	}
}

func describeProgress(p wire.Progress, err error) string {
	var out string
	for _, text := range p.Texts {
		out += fmt.Sprintf(" %s%q", word(text.Choice > 0, fmt.Sprint(text.Choice)), text.Text)
	}
	for _, call := range p.Calls {
		out += " " + call.Name + "(" + call.Arguments + ")"
	}
	upstream := errors.Is(err, wire.ErrUpstream)
	return strings.TrimSpace(out + word(p.InCall, " open") + word(upstream, " upstream") + word(err != nil && !upstream, " unreadable"))
}

// framed writes one event.
func framed(format frame.Format, data string) []byte {
	if _, sse := format.(frame.SSE); sse {
		return frame.Write("", []byte(data))
	}
	return []byte(data + "\n")
}

// FuzzStreams checks that no call gets into an answer without having been reported,
// since the proxy judges only those that are, and that no stream makes a writer panic.
func FuzzStreams(f *testing.F, api wire.API, seeds []Stream) {
	for _, c := range seeds {
		var raw, twice []byte
		for step := range slices.Chunk(c.Steps, 2) {
			event := framed(api.Traits().Framing, step[0])
			raw = append(raw, event...)
			twice = slices.Concat(twice, event, event)
		}
		f.Add(raw)
		f.Add(twice) // Only an event like the one before it is skimmed.
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		s, events := api.NewStream(), api.Traits().Framing.NewReader(bytes.NewReader(raw), 1<<20)
		skimmed := wire.Skim(api.NewStream())
		reported, open := map[conversation.Call]bool{}, false
		for e, err := events.Next(); !errors.Is(err, io.EOF); e, err = events.Next() {
			if err != nil {
				t.Skip(err)
			}
			_, _ = api.ReadAnswer(e.Data)
			p, failure := s.Read(e)
			if got, want := describeProgress(skimmed.Read(e)), describeProgress(p, failure); got != want {
				t.Fatalf("%s\nskimmed: %s\nparsed:  %s", e.Raw, got, want)
			}
			for _, call := range p.Calls {
				reported[call] = true
			}
			open = p.InCall
		}
		whole := frame.Split(api.Traits().Framing, raw)
		wire.EditEvents(api, whole, func(r *editable.Reply) {
			r.DropCalls(func(call conversation.Call) bool { return len(call.Name)%2 == 1 })
			shout(r)
		})
		api.Continue(whole, wire.Notice(api, api.Assemble(whole), "text"))
		for _, choice := range s.Answer().Choices {
			for _, call := range choice.Calls {
				if !open && !reported[call] {
					t.Fatalf("%v was never reported", call)
				}
			}
		}
	})
}
