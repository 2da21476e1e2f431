package pdf

import (
	"context"
	"sync/atomic"
	"time"

	"llmproxy/internal/document/pdf/cpuclock"
)

// Limits bound the work on one file. Times are CPU time on Linux.
type Limits struct {
	Pages int
	// Time is for the whole file. PageTime is for opening it, and for each page.
	Time, PageTime time.Duration
}

// DefaultLimits leave room for a report of 1,000 dense pages.
func DefaultLimits() Limits {
	return Limits{Pages: 5000, Time: 2 * time.Minute, PageTime: 5 * time.Second}
}

// watch returns a context that ends with parent, or when the calling goroutine is past a time limit.
// That goroutine calls nextPage before each page, and stop at the end.
func (l Limits) watch(parent context.Context) (ctx context.Context, nextPage, stop func()) {
	ctx, cancel := context.WithCancel(parent)
	used, stopClock := cpuclock.Start()
	var pageStart atomic.Int64
	go func() {
		ticker := time.NewTicker(l.PageTime / 50)
		defer ticker.Stop()
		for {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
				if now := used(); now > l.Time || now-time.Duration(pageStart.Load()) > l.PageTime {
					cancel()
				}
			}
		}
	}()
	return ctx, func() { pageStart.Store(int64(used())) }, func() { cancel(); stopClock() }
}
