package guard

// An upstream that stores replies still has the calls that we dropped, and refuses a next turn
// without their results. The replica that dropped them remembers which they were. Any other
// learns it from the upstream's error, at the cost of one more call for each.

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"

	"llmproxy/internal/conversation"
	"llmproxy/internal/wire"
)

const (
	maxStored = 10_000
	// maxMissing bounds the results that one request is given.
	maxMissing = 16
)

// stored is what a request that follows one of the upstream's replies has to be given.
type stored struct {
	// replacedBy is the id of the reply that took this one's place in a stream.
	replacedBy string
	results    []string
}

func (x *exchange) replyID(request, reply []byte) string {
	if store, ok := x.api.(wire.Store); ok {
		return store.ReplyID(request, reply)
	}
	return ""
}

// rememberDropped leaves a conversation to the upstream's error: its id stays the same, and it takes each result once.
func (x *exchange) rememberDropped(request, reply []byte, dropped func(conversation.Call) bool) {
	if store, ok := x.api.(wire.Store); ok && store.ReplyID(request, reply) != store.Follows(request) {
		x.remember(store.ReplyID(request, reply), stored{results: store.Results(reply, dropped, droppedResult)})
	}
}

// rememberReplacement serves the clients that take a reply's id from the start of its stream.
func (x *exchange) rememberReplacement(request, first, fresh []byte) {
	if from, to := x.replyID(request, first), x.replyID(request, fresh); from != to && x.checker.Request.Stream {
		x.remember(from, stored{replacedBy: to})
	}
}

func (x *exchange) remember(id string, s stored) {
	if id != "" && len(id) <= conversation.MaxValue && len(s.results) <= maxMissing {
		x.stored.Set(x.route.Name+" "+id, s)
	}
}

// findStored notes what a request needs because it follows, or replays, a reply that we changed.
func (x *exchange) findStored(body []byte) {
	store, ok := x.api.(wire.Store)
	x.checker.Approvals.Stores = ok
	if !ok || !x.enforces {
		return
	}
	if x.checker.Request.HiddenHistory {
		follows := strings.Clone(store.Follows(body))
		if x.earlier, _ = x.stored.GetIfPresent(x.route.Name + " " + follows); x.earlier.replacedBy != "" {
			fresh, _ := x.stored.GetIfPresent(x.route.Name + " " + x.earlier.replacedBy)
			x.earlier.results = fresh.results
		}
		x.checker.Approvals.Follows = follows
	}
	x.resumes = store.Resume(body, x.earlier.replacedBy, x.earlier.results) != nil
	// Only where we may have dropped a call: otherwise the missing result is the client's own mistake.
	x.mayLackResults = x.checker.Approvals.Follows != "" && (x.route.CarriesOn() || x.checker.Approvals.HasCode())
}

// callResuming is callOnce for a request that findStored has noted. body is whole.
func (x *exchange) callResuming(ctx context.Context, body []byte, purpose wire.Purpose) (*http.Response, error) {
	store, results := x.api.(wire.Store), slices.Clone(x.earlier.results)
	for {
		resumed := store.Resume(body, x.earlier.replacedBy, results)
		if resumed == nil && purpose != "" {
			resumed = body
		}
		response, err := x.callOnce(ctx, resumed, purpose)
		if err != nil || response.StatusCode != http.StatusBadRequest || !x.mayLackResults || len(results) == maxMissing {
			return response, err
		}
		raw, err := x.hold(response)
		plain, _ := x.memory.Decode(raw, response.Header, maxReply)
		missing, ok := store.MissingResult(plain, droppedResult)
		if err != nil || !ok || slices.Contains(results, missing) {
			return response, err
		}
		results, purpose = append(results, missing), cmp.Or(purpose, wire.ForRetry)
		x.client.Spend(wire.ForRetry, 0)
	}
}
