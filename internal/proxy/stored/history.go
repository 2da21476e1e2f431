package stored

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"llmproxy/internal/clean"
	"llmproxy/internal/conversation"
	"llmproxy/internal/wire"
)

// deniedPause is how long a history is not asked for again, once the upstream has refused it.
const deniedPause = time.Minute

// History is what is known of the turns before one request. Use it from one goroutine at a time.
type History struct {
	*Follower
	// client is all that tells one user of the upstream's store from another.
	client  string
	keeping wire.Keeping
	// latest is the turn before the request; nil if none is known.
	latest *turn
	// complete is true if latest gives the whole history.
	complete bool
	deniedAt time.Time
	// asked is true once ReadBack has been called.
	asked bool
	// lastStored is the id of the reply's last item, where the client does not get all of them.
	lastStored string
}

// History looks up the turns that have passed for the same client.
func (f *Follower) History(client string) *History {
	if f.history != nil {
		return f.history
	}
	h := &History{Follower: f, client: client, keeping: f.store.Keeping(f.request.Body), complete: !f.request.MissingHistory}
	f.history = h
	if f.follows != "" {
		h.latest = f.replies.turns.get(h.key("reply", f.follows))
	}
	if h.latest != nil {
		// Another replica, or the client itself, may have added to a conversation since.
		h.complete = h.latest.complete && !h.Grows()
		h.deniedAt = h.latest.deniedAt
	}
	if h.latest != nil && h.latest.served {
		f.lastServed = h.latest.items
	}
	return h
}

// WithCalls returns the request, and in it the calls of the turn before, so that its results have their tools.
func (h *History) WithCalls() *conversation.Conversation {
	if h.latest == nil {
		return h.request
	}
	return h.store.WithCalls(h.request, h.route.Authors, h.latest.items)
}

func (h *History) key(kind, id string) turnKey {
	return sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q", h.route.Name, h.client, kind, id))
}

// itemKey leads to the turn that ends with an item.
func (h *History) itemKey(id string) turnKey {
	if h.Grows() {
		return h.key("item of "+h.follows, id)
	}
	return h.key("item", id)
}

// Grows reports whether the request itself adds to the history that it follows, which must then be read first.
func (h *History) Grows() bool { return h.keeping == wire.InConversation }

// Seen reports whether every earlier turn has passed through this process, so that all its cuts are known.
func (h *History) Seen() bool { return h.complete && (h.latest == nil || !h.latest.readBack) }

// NeedsReading reports whether turns are missing, and the upstream may give them.
func (h *History) NeedsReading() bool {
	return !h.complete && !h.asked && h.follows != "" && time.Since(h.deniedAt) > deniedPause
}

// ReadBack fetches the turns that are missing. After an error, the history is as it was.
func (h *History) ReadBack(reader *Reader) error {
	h.asked = true
	request := h.request.Body
	if resumed := h.store.Resume(request, h.earlier.replacedBy, nil); resumed != nil {
		request = resumed
	}
	from := &archive{history: h, reader: reader}
	items, err := h.store.ReadBack(request, from)
	if errors.Is(err, errDenied) {
		h.deniedAt = time.Now()
	}
	if err != nil {
		return err
	}
	h.latest, h.complete = from.known, true
	if items.JSON != "" {
		h.latest = &turn{before: from.known, items: items.JSON, complete: true, readBack: true}
		h.put(h.latest, h.store.Follows(request), items.Last)
	}
	return nil
}

// archive implements wire.Archive.
type archive struct {
	history *History
	reader  *Reader
	// known is the cached turn at which the reading ended.
	known *turn
}

func (a *archive) Get(path string, query url.Values) ([]byte, error) {
	return a.reader.get(path, query)
}

func (a *archive) Has(itemID string) bool {
	a.known = a.history.replies.turns.get(a.history.itemKey(itemID))
	return a.known != nil
}

func (h *History) put(t *turn, replyID, lastItem string) {
	keys := []turnKey{h.key("reply", replyID)}
	if t.complete && lastItem != "" {
		keys = append(keys, h.itemKey(lastItem))
	}
	h.replies.turns.put(t, keys...)
}

// Findings returns what was found in the earlier turns when they passed.
func (h *History) Findings() (all clean.Earlier) {
	for t := h.latest; t != nil; t = t.before {
		all = append(all, t.findings...)
	}
	return all
}

// Whole returns the request with the known turns before its input. It returns nil if it can add nothing to the request.
func (h *History) Whole() []byte {
	if h.follows == "" || h.latest == nil && !h.complete {
		return nil
	}
	var earlier []string
	for t := h.latest; t != nil; t = t.before {
		earlier = append(earlier, t.items)
	}
	slices.Reverse(earlier)
	return h.store.Whole(h.request.Body, earlier, h.complete)
}

// noteStored takes a reply as the upstream has stored it. It does nothing for a nil History.
func (h *History) noteStored(reply []byte) {
	if h != nil {
		stored, _ := h.store.Turn(nil, reply)
		h.lastStored = stored.Last
	}
}

// Continues reports whether a later request can follow this one's reply.
func (h *History) Continues() bool { return h.keeping != wire.NotKept }

// Remember adds the request, what was found in it, and the whole reply as the client gets it.
func (h *History) Remember(findings clean.Earlier, reply []byte) {
	items, finished := h.store.Turn(h.request.Body, reply)
	id := h.store.ReplyID(h.request.Body, reply)
	if !finished || id == "" {
		return
	}
	t := &turn{before: h.latest, items: items.JSON, findings: findings, served: true, complete: h.complete, deniedAt: h.deniedAt}
	t.readBack = h.latest != nil && h.latest.readBack
	h.put(t, id, cmp.Or(h.lastStored, items.Last))
}
