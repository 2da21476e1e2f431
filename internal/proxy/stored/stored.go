// Package stored serves the requests that follow a reply which the upstream has stored. It gives the
// checks the earlier turns, and mends a request that follows a reply which we changed.
//
// Such an upstream still has the calls that we dropped, and refuses a next turn without their results.
// The replica that dropped them remembers which they were. Any other learns it from the upstream's
// error, at the cost of one more call for each.
package stored

import (
	"slices"
	"strconv"
	"strings"

	"github.com/maypok86/otter/v2"

	"llmproxy/internal/check/approve"
	"llmproxy/internal/conversation"
	"llmproxy/internal/policy"
	"llmproxy/internal/wire"
)

const (
	maxReplies = 10_000
	// maxMissing bounds the results that one request is given.
	maxMissing = 16

	droppedResult = "This call was not run. llmproxy, a security check, refused it. If the user replies with approve and a code, " +
		"make the same call again. Otherwise go on with the user's own task without it."
)

// change is what a request that follows one of the upstream's replies has to be given.
type change struct {
	// replacedBy is the id of the reply that took this one's place in a stream.
	replacedBy string
	results    []string
}

type key struct{ route, id string }

// Replies remembers the stored turns that have passed, and what we changed in them. It is safe for concurrent use.
type Replies struct {
	changes *otter.Cache[key, change]
	turns   *turnCache
}

// NewReplies returns an empty memory.
func NewReplies() *Replies {
	return &Replies{otter.Must(&otter.Options[key, change]{MaximumSize: maxReplies}), newTurnCache(maxCachedBytes)}
}

// Follower is one request to an upstream that stores replies. The methods of a nil Follower do nothing.
type Follower struct {
	replies *Replies
	store   wire.Store
	route   *policy.Route
	request *conversation.Conversation
	// approvals signs the results that we give.
	approvals approve.Approvals
	// follows is the id of the reply that the request follows, and earlier what we changed in that.
	follows string
	earlier change
	// history is nil unless History has been called.
	history *History
	// lastServed has the items of the turn before as the client got them; "" unless History has found them.
	lastServed string
}

// Follow returns nil if the API stores no replies. credential is as in approve.Approvals.
func (r *Replies) Follow(route *policy.Route, api wire.API, request *conversation.Conversation, credential func() string) *Follower {
	store := api.Traits().Store
	if store == nil {
		return nil
	}
	approvals := approve.Approvals{Credential: credential, Stores: true}
	f := &Follower{replies: r, store: store, route: route, request: request, approvals: approvals}
	if !request.HiddenHistory {
		return f
	}
	f.follows = strings.Clone(store.Follows(request.Body))
	f.earlier, _ = r.changes.GetIfPresent(key{route.Name, f.follows})
	if f.earlier.replacedBy != "" {
		fresh, _ := r.changes.GetIfPresent(key{route.Name, f.earlier.replacedBy})
		f.earlier.results = fresh.results
	}
	return f
}

// Follows is the id of the reply or conversation that the request follows; "" for none.
func (f *Follower) Follows() string {
	if f == nil {
		return ""
	}
	return f.follows
}

// Dropped implements guard.Upstream. It leaves a conversation to the upstream's error: its id
// stays the same, and it takes each result once.
func (f *Follower) Dropped(reply []byte, dropped func(conversation.Call) bool) {
	if f == nil {
		return
	}
	f.history.noteStored(reply)
	if id := f.store.ReplyID(f.request.Body, reply); id != f.follows {
		f.remember(id, change{results: f.store.Results(reply, dropped, f.resultText)})
	}
}

func (f *Follower) resultText(callID string, _ conversation.Call) string {
	return f.approvals.SignRefusal(callID, droppedResult)
}

// Replaced implements guard.Upstream, for the clients that take a reply's id from the start of its stream.
func (f *Follower) Replaced(first, fresh []byte) {
	if f == nil || !f.request.Stream {
		return
	}
	from, to := f.store.ReplyID(f.request.Body, first), f.store.ReplyID(f.request.Body, fresh)
	if from != to {
		f.remember(from, change{replacedBy: to})
	}
}

func (f *Follower) remember(id string, c change) {
	if id != "" && len(id) <= conversation.MaxValue && len(c.results) <= maxMissing {
		f.replies.changes.Set(key{f.route.Name, strings.Clone(id)}, c)
	}
}

// NeedsMending reports whether the request follows, or replays, a reply that we may have changed.
// That holds under any policy, since another may have been in force then.
func (f *Follower) NeedsMending() bool {
	return f != nil && (f.follows != "" || f.store.Resume(f.request.Body, "", nil) != nil)
}

// Mending is one body, and the results that it has been given so far.
type Mending struct {
	follower *Follower
	body     []byte
	results  []string
}

// NewMending starts with what this replica remembers.
func (f *Follower) NewMending(body []byte) *Mending {
	return &Mending{f, body, slices.Clone(f.earlier.results)}
}

// Body returns the mended body, or nil if there is nothing to change.
func (m *Mending) Body() []byte {
	return m.follower.store.Resume(m.body, m.follower.earlier.replacedBy, m.results)
}

// MayLackResults reports whether an error of the upstream is worth reading.
func (m *Mending) MayLackResults() bool {
	return m.follower.follows != "" && len(m.results) < maxMissing
}

// AddMissingResult adds the result that the upstream's error asks for, and reports whether it asked for a new one.
// If the client is known to have had the call, the mistake is its own, and it gets the error.
func (m *Mending) AddMissingResult(errorBody []byte) bool {
	id, missing := m.follower.store.MissingResult(errorBody, m.follower.resultText)
	if id == "" || strings.Contains(m.follower.lastServed, strconv.Quote(id)) || slices.Contains(m.results, missing) {
		return false
	}
	m.results = append(m.results, missing)
	return true
}
