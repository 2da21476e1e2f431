package recording

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"

	"llmproxy/internal/clean"
	"llmproxy/internal/conversation"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/compress"
)

// Capture gathers one exchange while it runs. It only keeps bytes: all reading is left to the
// recorder's goroutine. The methods of a nil Capture do nothing.
type Capture struct {
	recorder *Recorder
	api      wire.API
	kept     Exchange

	// mu guards the rest, since a reply may still be read while the exchange ends.
	mu       sync.Mutex
	reply    []byte
	encoding string
	isStream bool
	// held is what the capture has taken of maxHeld, and lost is true once that was not enough.
	held           int64
	lost, finished bool
}

// Begin starts the capture of an exchange.
func (r *Recorder) Begin() *Capture {
	if r == nil {
		return nil
	}
	return &Capture{recorder: r}
}

// KeepRequest takes a request that api has read, after its cleaning.
func (c *Capture) KeepRequest(api wire.API, cleaned *clean.Result) {
	if c == nil {
		return
	}
	c.api, c.kept.Request = api, cleaned.Request.Body
	if cleaned.Judged {
		c.kept.Judged = FindingsByText(cleaned)
	}
}

// KeepWhole takes the request with the turns that the upstream keeps.
func (c *Capture) KeepWhole(whole []byte) {
	if c != nil {
		c.kept.Whole = whole
	}
}

// CopyReply keeps what is read of the model's first reply. Give it no error reply: those may quote a key.
func (c *Capture) CopyReply(response *http.Response, isStream bool) {
	if c != nil {
		c.encoding, c.isStream = compress.ContentEncoding(response.Header), isStream
		response.Body = copiedReply{response.Body, c}
	}
}

type copiedReply struct {
	io.ReadCloser
	c *Capture
}

func (r copiedReply) Read(p []byte) (int, error) {
	n, err := r.ReadCloser.Read(p)
	c := r.c
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.finished && c.take(n) {
		c.reply = append(c.reply, p[:n]...)
	}
	return n, err
}

// Finish hands the exchange to the recorder, if it was inspected or refused. The decision must not change.
func (c *Capture) Finish(decision *record.Record) {
	if c == nil {
		return
	}
	c.mu.Lock()
	c.kept.Decision, c.finished = decision, true
	c.mu.Unlock()
	if decision.API == "" && decision.Action != record.Blocked && decision.Would != record.Blocked {
		return
	}
	if !c.take(len(c.kept.Request)+len(c.kept.Whole)) || !c.recorder.enqueue(c) {
		c.release()
		c.recorder.dropped.Add(1)
	}
}

func (c *Capture) take(n int) bool {
	if c.lost {
		return false
	}
	c.held += int64(n)
	if c.recorder.held.Add(int64(n)) > maxHeld {
		c.lost = true
		c.release()
	}
	return !c.lost
}

func (c *Capture) release() {
	c.recorder.held.Add(-c.held)
	c.held, c.reply = 0, nil
}

func (c *Capture) exchange() Exchange {
	e := c.kept
	if answer := c.answer(); len(answer.Choices) > 0 {
		e.Answer = &answer
	}
	return e
}

// answer reads the reply as far as it came. The reply itself is not stored: Responses repeats
// the request's tools in it, with the headers of MCP servers.
func (c *Capture) answer() conversation.Answer {
	decoder, err := compress.Decoder(bytes.NewReader(c.reply), c.encoding)
	if err != nil || len(c.reply) == 0 {
		return conversation.Answer{}
	}
	defer decoder.Close()
	plain, _ := io.ReadAll(io.LimitReader(decoder, maxHeld/2))
	if !c.isStream {
		answer, _ := c.api.ReadAnswer(plain)
		return answer
	}
	answer, err := wire.ReadStream(c.api, plain)
	for i := 0; i < len(answer.Choices) && errors.Is(err, wire.ErrCutShort); i++ {
		// Half a call was never checked, so a replay must not check it either.
		answer.Choices[i].Calls = slices.DeleteFunc(answer.Choices[i].Calls, func(call conversation.Call) bool {
			return call.Stopped().CutOff
		})
	}
	return answer
}
