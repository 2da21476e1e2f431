package stored

import (
	"container/list"
	"crypto/sha256"
	"sync"
	"time"

	"llmproxy/internal/clean"
)

const (
	// maxCachedBytes bounds all histories together, and MaxHistoryBytes each of them.
	maxCachedBytes  = 64 << 20
	MaxHistoryBytes = 16 << 20
	// turnBytes is about what a turn and its keys take, beside its text.
	turnBytes = 512
)

// turn is a stretch of a history, and leads to all that came before it. It does not change once it is cached.
type turn struct {
	before *turn
	// items are as the client sent and got them, before any cleaning; or else as they were read back.
	items    string
	findings clean.Earlier
	// complete is true if the turns reach back to the start of the history, with none left out.
	complete bool
	// readBack is true if this turn or an earlier one did not pass through us, so that its cuts are unknown.
	readBack bool
	// served is true if this turn itself did.
	served bool
	// deniedAt is when the upstream last refused to let the client read this history.
	deniedAt time.Time

	// bytes counts this turn and all before it.
	bytes  int
	thread *thread
}

// turnKey is a hash of a client and of an id by which that client can reach a turn.
type turnKey [sha256.Size]byte

// thread is the turns that lead to one first turn. They share memory, so they are evicted together.
type thread struct {
	keys  []turnKey
	bytes int
	// place is nil once the thread is evicted.
	place *list.Element
}

// turnCache evicts the thread that was used longest ago. A cache that goes
// by frequency would turn new conversations away in favour of finished ones.
type turnCache struct {
	mu           sync.Mutex
	turns        map[turnKey]*turn
	newestFirst  list.List
	bytes, limit int
}

func newTurnCache(limit int) *turnCache { return &turnCache{turns: map[turnKey]*turn{}, limit: limit} }

func (c *turnCache) get(key turnKey) *turn {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.turns[key]
}

func (c *turnCache) put(t *turn, keys ...turnKey) {
	c.mu.Lock()
	defer c.mu.Unlock()
	added := turnBytes + len(t.items) + t.findings.Bytes()
	t.bytes = added
	if t.before != nil {
		t.bytes += t.before.bytes
		t.thread = t.before.thread
	}
	if t.thread == nil || t.thread.place == nil {
		t.thread, added = &thread{}, t.bytes
		t.thread.place = c.newestFirst.PushFront(t.thread)
	}
	c.newestFirst.MoveToFront(t.thread.place)
	t.thread.keys = append(t.thread.keys, keys...)
	t.thread.bytes += added
	c.bytes += added
	for _, key := range keys {
		c.turns[key] = t
	}
	if t.thread.bytes > MaxHistoryBytes {
		c.evict(t.thread)
	}
	for c.bytes > c.limit {
		c.evict(c.newestFirst.Back().Value.(*thread))
	}
}

func (c *turnCache) evict(old *thread) {
	for _, key := range old.keys {
		if t := c.turns[key]; t != nil && t.thread == old {
			delete(c.turns, key)
		}
	}
	c.newestFirst.Remove(old.place)
	c.bytes -= old.bytes
	*old = thread{}
}
