package proxy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"golang.org/x/net/http/httpguts"

	"llmproxy/internal/check/approve"
	"llmproxy/internal/conversation"
	"llmproxy/internal/guard"
	"llmproxy/internal/proxy/memory"
	"llmproxy/internal/proxy/stored"
	"llmproxy/internal/proxy/upstream"
	"llmproxy/internal/wire"
	"llmproxy/internal/wire/compress"
)

// prepare reads and cleans the body. One that cannot be read is reported, and streams through.
func (x *exchange) prepare() error {
	r := x.out
	sends := r.Method == http.MethodPost || r.ContentLength != 0
	reads := x.endpoint.API != nil && sends && (x.endpoint.Generates || r.ContentLength != 0)
	if !reads && asksForUpgrade(r.Header) {
		if x.endpoint.FallsBackToHTTP && x.route().Enforces() {
			return wire.NewError(http.StatusUpgradeRequired, "websocket_unsupported", "a WebSocket cannot be checked; send POST requests")
		}
		return x.coverage().Unchecked("upgrade", "the upgraded connection")
	}
	r.Header.Del("Upgrade")
	r.Header.Del("Connection")
	switch {
	case reads && x.route().Enforces():
		return x.readAndInspect()
	case reads:
		return x.reportUnread(x.readAndInspect())
	case sends && x.endpoint.Gap != "":
		return x.coverage().Unchecked(x.endpoint.Gap, "the body")
	}
	return nil
}

// asksForUpgrade leaves out h2c, which some clients offer on every request.
func asksForUpgrade(header http.Header) bool {
	protocol := header.Get("Upgrade")
	return protocol != "" && !strings.EqualFold(protocol, "h2c") && httpguts.HeaderValuesContainsToken(header["Connection"], "Upgrade")
}

// reportUnread takes the error of a request that monitor sends all the same, and reports what goes unchecked.
func (x *exchange) reportUnread(err error) error {
	busy := errors.Is(err, memory.ErrBusy)
	if busy && x.inspection != nil { // The request was read, and there is no memory to keep it for the answer.
		if x.inspection.Answers() && x.inspection.Checker.Needed() {
			x.record.AddGap(guard.GapUnreadableReply, "the reply")
		}
		x.inspection = nil
		return nil
	}
	if busy {
		err = conversation.Refuse("overloaded", "%v", err)
	}
	if x.inspection == nil && conversation.IsRefusal(err) {
		x.record.AddGap("unreadable_body", "the body")
	}
	return err
}

func (x *exchange) readAndInspect() error {
	body, err := x.readBody()
	if err != nil {
		return err
	}
	defer x.record.TimeAdded()()
	err = x.inspect(body)
	if x.inspection == nil {
		return err
	}
	if x.inspection.Answers() {
		upstream.AcceptReadable(x.out.Header, x.inspection.Conversation.Stream)
	}
	err = cmp.Or(err, x.memory.Take(x.inspection.Bytes()))
	if err != nil && x.route().Enforces() {
		return err
	}
	return cmp.Or(err, x.findHistory())
}

// readBody returns the body without its compression.
func (x *exchange) readBody() ([]byte, error) {
	limit := x.policy.Policy.Limits.MaxBody
	in := cmp.Or[io.ReadCloser](x.out.Body, http.NoBody)
	body, err := x.memory.ReadAll(in, x.out.ContentLength, limit)
	if err != nil {
		x.out.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body), in)) // Monitor sends it all the same.
	} else {
		x.sender.original = body
		body, err = x.memory.Decode(body, x.out.Header, limit)
	}
	switch {
	case errors.Is(err, memory.ErrTooLarge):
		return nil, conversation.RefuseLargerThan(limit)
	case errors.Is(err, compress.ErrEncoding):
		return nil, conversation.Refuse(conversation.CodeEncoding, "the body's Content-Encoding must be gzip, zstd or none")
	case errors.Is(err, memory.ErrCorrupt):
		return nil, conversation.Refuse(conversation.CodeInvalidRequest, "the body does not decompress as its Content-Encoding says")
	}
	return body, err
}

// inspect has the guard read and clean a body, when it is the body's turn.
func (x *exchange) inspect(body []byte) error {
	x.record.API = x.endpoint.API.Traits().Name
	ctx := x.out.Context()
	turn := x.policy.queues[x.route().Detectors.Judge].NewTurn()
	defer turn.Leave()
	request, follower, err := x.read(ctx, turn, body)
	if err != nil {
		return err
	}
	x.client.Body, x.client.Model = body, request.Model
	x.inspection, err = x.policy.Inspect(ctx, guard.Request{
		ID:           x.record.ID,
		Route:        x.route(),
		Endpoint:     x.endpoint,
		Conversation: request,
		Journal:      x.record,
		Approvals:    approve.Approvals{Credential: x.client.Credential, Stores: follower != nil, Follows: follower.Follows()},
		OwnHistory:   request.MissingHistory,
		Budget:       &budget{queue: x.policy.queues[nil], account: x.memory, request: request},
	})
	if x.inspection != nil {
		x.sender.inspection, x.sender.Follower = x.inspection, follower
		x.keepRequest()
	}
	return err
}

// read takes a turn in the queue, and reads the request with the calls that it answers and its files.
func (x *exchange) read(ctx context.Context, turn *memory.Turn, body []byte) (*conversation.Conversation, *stored.Follower, error) {
	err := turn.Wait(ctx, len(body))
	if err != nil {
		return nil, nil, err
	}
	request, err := guard.Read(x.route(), x.endpoint.API, body)
	if err != nil {
		return nil, nil, err
	}
	follower := x.proxy.stored.Follow(x.route(), x.endpoint.API, request, x.client.Credential)
	if request.MissingHistory && x.endpoint.Generates {
		request, err = x.withEarlierCalls(turn, follower.History(x.storeClient()), len(body))
	}
	if err != nil || len(request.Files) == 0 {
		return request, follower, err
	}
	turn.Leave() // A file can take seconds to read, and other requests must not wait for that.
	size, err := x.policy.Cleaner.ReadFiles(ctx, x.route(), request)
	if err != nil {
		return nil, nil, err
	}
	return request, follower, turn.Wait(ctx, len(body)+size)
}

// budget implements guard.Budget.
type budget struct {
	queue   *memory.Queue
	account *memory.Account
	request *conversation.Conversation
	charged int
}

func (b *budget) Wait() (done func()) {
	done, _ = b.queue.Wait(context.Background(), len(b.request.Body)) // The checks run also if the client has left.
	return done
}

// Keep agrees only for a stream, whose calls are checked one by one.
func (b *budget) Keep(bytes int) bool {
	if bytes <= b.charged {
		return true
	}
	if !b.request.Stream || !b.account.TakeSpare(bytes-b.charged) {
		return false
	}
	b.charged = bytes
	return true
}
