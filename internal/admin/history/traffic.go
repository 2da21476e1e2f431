package history

import (
	"maps"
	"slices"
	"sync"
	"time"

	"llmproxy/internal/evidence/record"
)

const (
	// HoursCounted is the longest period that Traffic knows.
	HoursCounted   = 7 * 24
	minutesCounted = HoursCounted * 60
	chartBars      = 60
)

// A recording holds no request whose body was not read. Those are counted apart, so that a restart changes no other total.
const (
	uninspected       = "not inspected"
	failedUninspected = "not inspected and failed"
)

// Traffic counts every request by route and minute, whether or not Decisions keeps it.
// Its zero value is ready for use.
type Traffic struct {
	mu     sync.Mutex
	routes map[string]*[minutesCounted]*Tally
}

// Tally counts the requests of the period that begins at Minute, in Unix time.
type Tally struct {
	Minute   int64   `json:"minute"`
	Outcomes []Count `json:"outcomes"`
	// Failed also counts the requests whose outcome is another, such as "cleaned".
	Failed   int `json:"failed"`
	Passages int `json:"-"`
	// Parsed counts the requests whose body was read.
	Parsed int `json:"-"`
}

// Count is the number of requests with one Outcome.
type Count struct {
	Outcome  string `json:"outcome"`
	Requests int    `json:"requests"`
}

func (t *Tally) count(c Count) {
	if i := slices.IndexFunc(t.Outcomes, func(known Count) bool { return known.Outcome == c.Outcome }); i >= 0 {
		t.Outcomes[i].Requests += c.Requests
	} else {
		t.Outcomes = append(t.Outcomes, c)
	}
}

func (t *Tally) add(other *Tally) {
	for _, c := range other.Outcomes {
		t.count(c)
	}
	t.Failed += other.Failed
	t.Passages += other.Passages
	t.Parsed += other.Parsed
}

// Period is a number of whole minutes, which end with the current one.
type Period struct{ first, minutes int64 }

// LastHours returns the period of so many hours, from 1 to HoursCounted.
func LastHours(hours int64) Period { return Period{minuteOf(time.Now()) - hours*60 + 1, hours * 60} }

// Holds reports whether t is not before the period.
func (p Period) Holds(t time.Time) bool { return minuteOf(t) >= p.first }

func minuteOf(t time.Time) int64 { return max(t.Unix(), 0) / 60 }

// Add counts a request.
func (t *Traffic) Add(r *record.Record) {
	minute := minuteOf(r.Time)
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.routes == nil {
		t.routes = map[string]*[minutesCounted]*Tally{}
	}
	if t.routes[r.Route] == nil {
		t.routes[r.Route] = new([minutesCounted]*Tally)
	}
	slot := &t.routes[r.Route][minute%minutesCounted]
	if *slot == nil || (*slot).Minute < minute {
		*slot = &Tally{Minute: minute}
	}
	switch tally := *slot; {
	case tally.Minute != minute:
	case r.API == "" && r.Enforced() == record.Passed && HasFailed(r):
		tally.count(Count{failedUninspected, 1})
	case r.API == "" && r.Enforced() == record.Passed:
		tally.count(Count{uninspected, 1})
	default:
		tally.count(Count{Outcome(r), 1})
		tally.Passages += r.Passages
		if HasFailed(r) {
			tally.Failed++
		}
		if r.API != "" {
			tally.Parsed++
		}
	}
}

// Chart returns the bars of one route ("" for all) over a period, and each route's sum over that period.
func (t *Traffic) Chart(route string, p Period) (bars []Tally, sums map[string]Tally) {
	bars, sums = make([]Tally, chartBars), map[string]Tally{}
	width := p.minutes / chartBars
	for i := range bars {
		bars[i].Minute = p.first + int64(i)*width
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	for name, slots := range t.routes {
		var sum Tally
		for age := range p.minutes {
			if tally := slots[(p.first+age)%minutesCounted]; tally != nil && tally.Minute == p.first+age {
				sum.add(tally)
				if route == "" || route == name {
					bars[age/width].add(tally)
				}
			}
		}
		sums[name] = sum
	}
	return bars, sums
}

// Forget frees the routes that have had no request for HoursCounted. One that was renamed or removed stays until then.
func (t *Traffic) Forget() {
	first := LastHours(HoursCounted).first
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.routes, func(_ string, slots *[minutesCounted]*Tally) bool {
		return !slices.ContainsFunc(slots[:], func(tally *Tally) bool { return tally != nil && tally.Minute >= first })
	})
}

// HoursSinceLast returns the length of the shortest period that holds an inspected request; 0 if none does.
func (t *Traffic) HoursSinceLast() int64 {
	now := minuteOf(time.Now())
	t.mu.Lock()
	defer t.mu.Unlock()
	for age := range int64(minutesCounted) {
		for _, slots := range t.routes {
			if tally := slots[(now-age)%minutesCounted]; tally != nil && tally.Minute == now-age && tally.Parsed > 0 {
				return age/60 + 1
			}
		}
	}
	return 0
}
