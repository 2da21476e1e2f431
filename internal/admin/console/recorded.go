package console

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"llmproxy/internal/admin/history"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/evidence/recording"
)

// recorded is the recording that the console can fall back on. Its zero value is for a proxy that keeps none.
type recorded struct {
	dir string
	// restoring is true while its earlier files are being counted.
	restoring atomic.Bool

	// mu lets one search run at a time. The last is kept, since a page asks for the same id again and again.
	mu     sync.Mutex
	lastID string
	last   *record.Record
}

// Restore shows what was recorded in a folder before this start. Call it before the first request. It returns once it has the
// newest decisions, and counts the rest of the last days in the background. failed takes each reason why a part is missing.
func (c *Console) Restore(ctx context.Context, dir string, failed func(error)) {
	c.recorded.dir = dir
	newest, earlier, err := recording.Newest(dir)
	if err != nil {
		failed(err)
	}
	for _, r := range newest {
		c.count(r)
		c.decisions.Restore(r)
	}
	if len(earlier) == 0 {
		return
	}
	c.recorded.restoring.Store(true)
	go func() {
		defer c.recorded.restoring.Store(false)
		err := recording.EachDecision(ctx, earlier, time.Now().Add(-history.HoursCounted*time.Hour), func(r *record.Record) {
			c.count(r)
			c.decisions.RestoreEarlier(r)
		})
		if err != nil {
			failed(err)
		}
	}()
}

// byID returns the decision with an id, from memory or else from the recording. It is nil if neither has it.
func (c *Console) byID(ctx context.Context, id string) *record.Record {
	id = strings.ToLower(id)
	all, _ := c.decisions.All()
	if i := slices.IndexFunc(all, func(e history.Entry) bool { return e.HasID(id) }); i >= 0 {
		return all[i].Record
	}
	return c.recorded.find(ctx, id)
}

func (r *recorded) find(ctx context.Context, id string) *record.Record {
	if r.dir == "" {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if id == r.lastID {
		return r.last
	}
	found, _ := recording.Find(ctx, r.dir, id) // A damaged file was reported at the start.
	if ctx.Err() == nil {
		r.lastID, r.last = id, found
	}
	return found
}
