package admin

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"llmproxy/internal/detect"
	"llmproxy/internal/record"
)

// filter is the reader's choice of records. An empty field lets all through.
type filter struct {
	route, show, search string
	// The period ends with the current minute.
	firstMinute, minutes int64
}

func parseFilter(query url.Values) (filter, error) {
	f := filter{route: query.Get("route"), show: query.Get("show"), search: strings.ToLower(strings.TrimSpace(query.Get("search")))}
	hours, err := strconv.ParseInt(cmp.Or(query.Get("hours"), "1"), 10, 64)
	if err != nil || hours < 1 || hours > minutesKept/60 {
		return f, fmt.Errorf("hours must be from 1 to %d", minutesKept/60)
	}
	f.minutes = hours * 60
	f.firstMinute = minuteOf(time.Now()) - f.minutes + 1
	if _, known := f.shows(&record.Record{}); !known {
		return f, fmt.Errorf("there is no filter called %q", f.show)
	}
	return f, nil
}

func (f filter) matches(r *record.Record) bool {
	shown, _ := f.shows(r)
	return shown && minuteOf(r.Time) >= f.firstMinute && (f.route == "" || f.route == r.Route) &&
		(f.namesRecord(r) || slices.ContainsFunc(r.Findings, f.namesFinding))
}

func (f filter) shows(r *record.Record) (shown, known bool) {
	switch f.show {
	case "":
		return true, true
	case "changed":
		return verdict(r) != record.Passed, true
	case "passed", "cleaned", "blocked":
		return string(verdict(r)) == f.show, true
	case "injection":
		return r.Injections > 0, true
	case "suspect":
		return r.Suspects > 0, true
	case "calls":
		return len(r.Calls) > 0, true
	case "diverged":
		return r.Perturb != nil && r.Perturb.Outcome == record.Diverged, true
	case "unchecked":
		return len(r.Unchecked) > 0, true
	case "failed":
		return r.Code != "" && verdict(r) != record.Blocked, true
	default:
		return false, false
	}
}

// matchesFinding narrows the findings of a record that matches.
func (f filter) matchesFinding(r *record.Record, finding record.Finding) bool {
	if level := detect.Level(f.show); (level == detect.Injection || level == detect.Suspect) && level != finding.Level {
		return false
	}
	return f.namesRecord(r) || f.namesFinding(finding)
}

func (f filter) namesRecord(r *record.Record) bool {
	return f.search == "" || f.within(r.ID, r.Path, r.Code) || f.within(r.Unchecked...)
}

func (f filter) namesFinding(finding record.Finding) bool {
	return f.within(finding.Rule, finding.Tool, finding.Excerpt.Text)
}

func (f filter) within(texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(strings.ToLower(text), f.search) })
}
