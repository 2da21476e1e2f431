package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strconv"

	"llmproxy/internal/admin/history"
	"llmproxy/internal/check"
	"llmproxy/internal/clean"
	"llmproxy/internal/detect"
	"llmproxy/internal/evidence/record"
)

// defaultRows is how many rows a list has until the reader asks for more.
const defaultRows = 200

// filter is the reader's choice of records. An empty field lets all through.
type filter struct {
	route, show string
	search      search
	period      history.Period
	rows        int
	// upTo leaves out the records with a later Arrival, so that a list holds still.
	upTo int64
}

func parseFilter(query url.Values) (filter, error) {
	f := filter{route: query.Get("route"), show: query.Get("show"), search: parseSearch(query.Get("search"))}
	hours, err := strconv.ParseInt(cmp.Or(query.Get("hours"), "1"), 10, 64)
	if err != nil || hours < 1 || hours > history.HoursCounted {
		return f, fmt.Errorf("hours must be from 1 to %d", history.HoursCounted)
	}
	f.period = history.LastHours(hours)
	f.rows, err = strconv.Atoi(cmp.Or(query.Get("rows"), strconv.Itoa(defaultRows)))
	if err != nil || f.rows < 0 {
		return f, errors.New("rows must be a whole number")
	}
	f.upTo, err = strconv.ParseInt(cmp.Or(query.Get("up_to"), "0"), 10, 64)
	if err != nil {
		return f, errors.New("up_to must be a whole number")
	}
	if _, known := f.shows(&record.Record{}); !known {
		return f, fmt.Errorf("there is no filter called %q", f.show)
	}
	return f, nil
}

// selection is the result of a filter. The counts let the page say why a list is empty.
type selection struct {
	records []*record.Record
	newer   int
	// UpTo is what to ask for to get the same records again.
	UpTo int64 `json:"up_to"`
	// Kept counts all records, and Hidden those that fit the search but not the route, kind or period.
	Kept   int `json:"kept"`
	Hidden int `json:"hidden"`
	// Older counts those that fit the search, and are too old for any period.
	Older int `json:"older"`
	// Recorded is true if there is a recording, and ByID if the search is for an id, which is then looked for there too.
	Recorded bool `json:"recorded"`
	ByID     bool `json:"by_id"`
}

// find shows a request that is asked for by its id, however old it is.
func (c *Console) find(ctx context.Context, f filter) selection {
	all, last := c.decisions.All()
	s := selection{UpTo: cmp.Or(f.upTo, last), Kept: len(all), Recorded: c.recorded.dir != "", ByID: f.search.id != ""}
	if s.ByID && !slices.ContainsFunc(all, func(e history.Entry) bool { return f.search.finds(e.Record, e.Findings...) }) {
		if r := c.recorded.find(ctx, f.search.id); r != nil {
			all = []history.Entry{{Record: r}}
		}
	}
	longest := history.LastHours(history.HoursCounted)
	for _, e := range all {
		shown, _ := f.shows(e.Record)
		inPeriod := f.period.Holds(e.Time) || f.search.names(e.Record)
		switch {
		case !f.search.finds(e.Record, e.Findings...):
		case !inPeriod && !longest.Holds(e.Time):
			s.Older++
		case !shown || !inPeriod || f.route != "" && f.route != e.Route:
			s.Hidden++
		case e.Arrival > s.UpTo:
			s.newer++
		default:
			s.records = append(s.records, e.Record)
		}
	}
	return s
}

func (f filter) shows(r *record.Record) (shown, known bool) {
	verdict := r.Enforced()
	switch f.show {
	case "":
		return true, true
	case "changed":
		return verdict != record.Passed, true
	case "passed":
		return history.Outcome(r) == f.show, true
	case "cleaned", "blocked", "retried", "asked":
		return string(verdict) == f.show, true
	case "approved":
		return slices.ContainsFunc(r.Calls, isApproval), true
	case "injection":
		return r.Injections > 0, true
	case "suspect":
		return r.Suspects > 0, true
	case "kept":
		return slices.ContainsFunc(r.Findings, isKept), true
	case "calls":
		return flaggedCalls(r) > 0, true
	case check.WriteBack:
		return slices.ContainsFunc(r.Calls, func(c check.Objection) bool { return c.Check == check.WriteBack }), true
	case "mixed":
		return hasMixedText(r), true
	case "links":
		return slices.ContainsFunc(r.Calls, isLink), true
	case "diverged":
		return history.Diverged(r), true
	case "unchecked":
		return len(r.Unchecked) > 0, true
	case "failed":
		return history.HasFailed(r), true
	default:
		return false, false
	}
}

// showsSource is the filter for the list of findings, to which the kinds of request do not apply.
func (f filter) showsSource(s history.Source) bool {
	level := detect.Level(f.show)
	ofOtherLevel := (level == detect.Injection || level == detect.Suspect) && level != s.Level
	return !ofOtherLevel && (f.route == "" || f.route == s.Route)
}

func isKept(f clean.Finding) bool { return f.Action == detect.Kept }
