// Package history keeps what the console shows: the newest decisions, the distinct findings, and counts of all requests.
package history

import (
	"slices"
	"sync"
	"time"

	"llmproxy/internal/evidence/record"
)

// Decisions keeps the newest records, within 16 MiB. It has three queues, so that
// a flood of ordinary requests cannot push out the few that matter.
type Decisions struct {
	mu                  sync.Mutex
	acted, noted, plain queue
	last                int64
}

// Entry is a kept record.
type Entry struct {
	*record.Record
	// Arrival grows with each record that is added, also across restarts. Record.Time
	// does not, since it is when the request began.
	Arrival int64
	size    int
}

// NewDecisions returns an empty history.
func NewDecisions() *Decisions {
	return &Decisions{acted: queue{limit: 11 << 20}, noted: queue{limit: 4 << 20}, plain: queue{limit: 1 << 20}}
}

// Add keeps the record of a request that has just ended, and drops the oldest of its kind if they take too much memory.
func (d *Decisions) Add(r *record.Record) {
	e := entryOf(r)
	now := time.Now().UnixMicro()
	d.mu.Lock()
	defer d.mu.Unlock()
	d.last = max(d.last+1, now)
	e.Arrival = d.last
	d.queueFor(r).add(e)
}

// Restore is Add for a recorded request. It arrives when it ended, so a page that has shown it does not take it for new.
func (d *Decisions) Restore(r *record.Record) {
	e := entryOf(r)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.last = max(d.last, e.Arrival)
	d.queueFor(r).add(e)
}

// RestoreEarlier is Restore for a request that is older than those that are kept. It only takes room that is free.
func (d *Decisions) RestoreEarlier(r *record.Record) {
	e := entryOf(r)
	d.mu.Lock()
	defer d.mu.Unlock()
	if q := d.queueFor(r); q.bytes+e.size <= q.limit {
		q.entries = slices.Insert(q.entries, 0, e)
		q.bytes += e.size
	}
}

// entryOf leaves out the record's long list of findings, which Findings keeps once for all requests.
func entryOf(r *record.Record) Entry {
	if r.Flagged != nil {
		short := *r
		short.Flagged = nil
		r = &short
	}
	return Entry{r, r.Time.Add(r.Duration).UnixMicro(), sizeOf(r)}
}

func (d *Decisions) queueFor(r *record.Record) *queue {
	switch {
	case r.Enforced() != record.Passed, r.Injections > 0, len(r.Calls) > 0, Diverged(r), r.Review == record.ReviewFailed:
		return &d.acted
	case r.Suspects > 0, len(r.Unchecked) > 0, HasFailed(r):
		return &d.noted
	default:
		return &d.plain
	}
}

// All returns the kept records, newest first, and the latest Arrival.
func (d *Decisions) All() (all []Entry, last int64) {
	d.mu.Lock()
	all, last = slices.Concat(d.acted.entries, d.noted.entries, d.plain.entries), d.last
	d.mu.Unlock()
	slices.SortStableFunc(all, func(a, b Entry) int { return b.Time.Compare(a.Time) })
	return all, last
}

// queue holds at most limit bytes.
type queue struct {
	entries      []Entry
	bytes, limit int
}

func (q *queue) add(e Entry) {
	if e.size > q.limit {
		return
	}
	q.entries, q.bytes = append(q.entries, e), q.bytes+e.size
	for q.bytes > q.limit {
		q.bytes -= q.entries[0].size
		q.entries[0], q.entries = Entry{}, q.entries[1:]
	}
}
