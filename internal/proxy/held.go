package proxy

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"net/http"

	"llmproxy/internal/check/perturb"
	"llmproxy/internal/conversation"
	"llmproxy/internal/proxy/memory"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// heldReply is a whole reply in memory, as the upstream sent it.
type heldReply struct {
	sender   *sender
	response *http.Response
	raw      []byte
}

// hold reads a whole reply, and leaves the response ready to be relayed.
func (s *sender) hold(response *http.Response) (*heldReply, error) {
	defer response.Body.Close()
	raw, err := s.memory.ReadAll(response.Body, response.ContentLength, memory.MaxReply)
	response.Body = io.NopCloser(bytes.NewReader(raw))
	return &heldReply{s, response, raw}, err
}

// plain is the reply without its compression.
func (h *heldReply) plain() ([]byte, error) {
	return h.sender.memory.Decode(h.raw, h.response.Header, memory.MaxReply)
}

// Whole implements perturb.Held.
func (h *heldReply) Whole() ([]byte, error) {
	plain, err := h.plain()
	if err == nil && h.sender.isStream(h.response) {
		api := h.sender.inspection.Endpoint.API
		plain = api.Assemble(frame.Split(api.Traits().Framing, plain))
	}
	return wire.TrimMark(plain), err
}

// answer reads the reply. Its errors quote nothing of it.
func (h *heldReply) answer() (answer conversation.Answer, err error) {
	api := h.sender.inspection.Endpoint.API
	plain, err := h.plain()
	if err == nil && h.sender.isStream(h.response) {
		answer, err = wire.ReadStream(api, plain)
	} else if err == nil {
		answer, err = api.ReadAnswer(plain)
	}
	if err != nil && !errors.Is(err, memory.ErrBusy) && !errors.Is(err, wire.ErrUpstream) {
		err = perturb.ErrUnreadable
	}
	return answer, err
}

// copiedBody gives atEnd a copy of what was read, or the reason why there is none.
type copiedBody struct {
	io.ReadCloser
	copy  memory.Buffer
	atEnd func([]byte, error)
}

func (b *copiedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if b.atEnd == nil {
		return n, err
	}
	full := b.copy.Write(p[:n])
	if full != nil || errors.Is(err, io.EOF) {
		atEnd := b.atEnd
		b.atEnd = nil
		atEnd(b.copy.Empty(), full)
	}
	return n, err
}

// replayedBody is a body of which some has been read already.
type replayedBody struct {
	io.Reader
	io.Closer
}

// relabelJSON mends the type of a whole reply that calls itself a stream, where the client asked for none.
// The SDKs read it as JSON whatever its type, so the checks must too.
func (s *sender) relabelJSON(response *http.Response) {
	if s.inspection.Conversation.Stream || !s.isStream(response) || s.inspection.Endpoint.API.Traits().Framing != (frame.SSE{}) {
		return
	}
	const enough = 64
	body := bufio.NewReader(response.Body)
	start, _ := body.Peek(enough)
	response.Body = replayedBody{body, response.Body}
	if wire.StartsObject(start) {
		response.Header.Set("Content-Type", "application/json")
	}
}
