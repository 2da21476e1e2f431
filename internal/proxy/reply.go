package proxy

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"llmproxy/internal/guard"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/frame"
)

// maxReply bounds one held reply, and one event. The longest streams that
// models give, at some 250 bytes a token, are half of it.
const maxReply = 64 << 20

// check puts the ground layer between a reply and the client.
func (c *call) check(response *http.Response) (*http.Response, error) {
	var err error
	c.target.hideQuery(response)
	switch status := response.StatusCode; {
	case status == http.StatusTemporaryRedirect || status == http.StatusPermanentRedirect:
		err = c.keepRedirectOnRoute(response)
	case !succeeded(response) || !c.exchange.Answers():
	case c.isStream(response):
		err = c.relay(response)
	case c.exchange.Holds():
		err = c.checkFirst(response)
	case c.exchange.ChecksAnswer():
		response.Body = &overheard{ReadCloser: response.Body, call: c, header: response.Header, copied: buffer{account: &c.memory, limit: maxReply}}
	}
	if err != nil {
		response.Body.Close()
		return nil, err
	}
	return response, nil
}

func succeeded(response *http.Response) bool { return response.StatusCode/100 == 2 }

// isStream follows the SDKs, which read a stream that they asked for whatever its type.
func (c *call) isStream(response *http.Response) bool {
	contentType := strings.ToLower(response.Header.Get("Content-Type"))
	return strings.HasPrefix(contentType, "text/event-stream") || c.exchange.Streams() && !strings.Contains(contentType, "json")
}

// keepRedirectOnRoute matters because the client follows a 307 or 308 with its
// own body, the one that was not cleaned.
func (c *call) keepRedirectOnRoute(response *http.Response) error {
	if c.record.API == "" {
		return nil
	}
	location, ok := c.target.redirected(response.Header.Get("Location"))
	if !ok {
		return c.exchange.Unchecked("redirect", "the request that follows the upstream's redirect")
	}
	response.Header.Set("Location", location)
	return nil
}

// hold reads a whole reply, and leaves it ready to be relayed.
func (c *call) hold(response *http.Response) ([]byte, error) {
	defer response.Body.Close()
	raw, err := c.memory.readAll(response.Body, response.ContentLength, maxReply)
	response.Body = io.NopCloser(bytes.NewReader(raw))
	return raw, err
}

func (c *call) checkFirst(response *http.Response) error {
	raw, err := c.hold(response)
	if err != nil {
		return err
	}
	if err := c.checkWhole(raw, response.Header); err != nil || c.exchange.LeavesOut() == nil {
		return err
	}
	plain, err := c.memory.decode(raw, response.Header, maxReply)
	if err == nil {
		replaceBody(response, c.api.WithoutCalls(plain, c.exchange.LeavesOut()))
	}
	return err
}

func replaceBody(response *http.Response, body []byte) {
	response.Body.Close()
	dropBodyHeaders(response.Header)
	response.Header.Set("Content-Length", strconv.Itoa(len(body)))
	response.Body, response.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
}

func (c *call) checkWhole(raw []byte, header http.Header) error {
	answer, err := c.readAnswer(raw, header, false)
	if err != nil && !errors.Is(err, wire.ErrUpstream) {
		return c.exchange.UnreadableReply(err)
	}
	return c.exchange.InTurn(func() error { return c.exchange.CheckAnswer(answer) })
}

// readAnswer reads a held reply. Its errors quote nothing of it.
func (c *call) readAnswer(raw []byte, header http.Header, stream bool) (answer wire.Answer, err error) {
	plain, err := c.memory.decode(raw, header, maxReply)
	if err == nil && stream {
		answer, err = readEvents(c.api.NewStream(), plain)
	} else if err == nil {
		answer, err = c.api.ReadAnswer(plain)
	}
	switch {
	case err == nil, errors.Is(err, errBusy), errors.Is(err, wire.ErrUpstream):
		return answer, err
	default:
		return answer, guard.ErrUnreadable
	}
}

// readEvents returns what a stream holds, also beside the error of one that failed or broke off.
func readEvents(stream wire.Stream, body []byte) (answer wire.Answer, failure error) {
	events := (frame.SSE{}).NewReader(bytes.NewReader(body), maxReply)
	for {
		event, err := events.Next()
		if err == nil {
			_, err = stream.Read(event)
		}
		switch {
		case errors.Is(err, wire.ErrUpstream):
			failure = err
		case errors.Is(err, io.EOF) && !stream.Finished():
			return stream.Answer(), cmp.Or(failure, fmt.Errorf("%w: %w", wire.ErrUpstream, errCutShort))
		case errors.Is(err, io.EOF):
			return stream.Answer(), failure
		case err != nil:
			return wire.Answer{}, err
		}
	}
}

// overheard is an unstreamed reply that nothing can block. It flows to the
// client, and a copy is checked at its end for the record.
type overheard struct {
	io.ReadCloser
	call   *call
	header http.Header
	copied buffer
	done   bool
}

func (o *overheard) Read(p []byte) (int, error) {
	n, err := o.ReadCloser.Read(p)
	if o.done {
		return n, err
	}
	if o.copied.write(p[:n]) != nil {
		o.done = true
		o.copied.empty()
		_ = o.call.exchange.UnreadableReply(errTooLarge)
		return n, err
	}
	if o.done = errors.Is(err, io.EOF); o.done {
		_ = o.call.checkWhole(o.copied.data, o.header)
	}
	return n, err
}
