package admin

import (
	"maps"
	"sync"
	"time"

	"llmproxy/internal/record"
)

const (
	// minutesKept is the longest period that the chart shows.
	minutesKept = 24 * 60
	chartBars   = 60
)

// traffic counts every request by route and minute, whether or not history keeps it.
type traffic struct {
	mu     sync.Mutex
	routes map[string]*[minutesKept]tally
}

// tally counts the verdicts of the period that begins at Minute, in Unix time.
type tally struct {
	Minute   int64 `json:"minute"`
	Passed   int   `json:"passed"`
	Cleaned  int   `json:"cleaned"`
	Blocked  int   `json:"blocked"`
	Passages int   `json:"passages"`
}

func (t *tally) add(other tally) {
	t.Passed += other.Passed
	t.Cleaned += other.Cleaned
	t.Blocked += other.Blocked
	t.Passages += other.Passages
}

func minuteOf(t time.Time) int64 { return t.Unix() / 60 }

func (t *traffic) add(r *record.Record) {
	minute := minuteOf(r.Time)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.routes[r.Route] == nil {
		t.routes[r.Route] = new([minutesKept]tally)
	}
	slot := &t.routes[r.Route][minute%minutesKept]
	if slot.Minute > minute {
		return
	}
	if slot.Minute < minute {
		*slot = tally{Minute: minute}
	}
	slot.Passages += r.Passages
	switch verdict(r) {
	case record.Blocked:
		slot.Blocked++
	case record.Cleaned:
		slot.Cleaned++
	default:
		slot.Passed++
	}
}

// chart returns the bars of the filter's route and period, and each route's sum
// over that period.
func (t *traffic) chart(f filter) ([]tally, map[string]tally) {
	bars, sums, width := make([]tally, chartBars), map[string]tally{}, f.minutes/chartBars
	for i := range bars {
		bars[i].Minute = f.firstMinute + int64(i)*width
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for route, slots := range t.routes {
		var sum tally
		for _, slot := range slots {
			if age := slot.Minute - f.firstMinute; age >= 0 && age < f.minutes {
				sum.add(slot)
				if f.route == "" || f.route == route {
					bars[age/width].add(slot)
				}
			}
		}
		sums[route] = sum
	}
	return bars, sums
}

func (t *traffic) forget(gone func(route string) bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.routes, func(route string, _ *[minutesKept]tally) bool { return gone(route) })
}
