// Package console serves the operator's web page, and under /api the JSON that only that page reads.
package console

import (
	"context"
	"embed"
	"encoding/json"
	"io/fs"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"llmproxy/internal/admin/history"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
	"llmproxy/internal/policy/describe"
	"llmproxy/internal/proxy/apis"
)

//go:embed web
var web embed.FS

// Console shows the records that it is given. It does not check who is asking.
type Console struct {
	guard     func() *guard.Guard
	version   string
	origin    string
	decisions *history.Decisions
	traffic   history.Traffic
	findings  history.Findings
	recorded  recorded
	reload    atomic.Pointer[reload]
}

// reload is the last attempt to reload the policy. Error is "" if it succeeded.
type reload struct {
	Time  time.Time `json:"time"`
	Error string    `json:"error"`
}

// New takes a function that returns the guard in force, and the address that applications connect to.
func New(current func() *guard.Guard, version, origin string) *Console {
	c := &Console{guard: current, version: version, origin: origin, decisions: history.NewDecisions()}
	c.reload.Store(&reload{})
	return c
}

// Observe counts a final record, and may keep it.
func (c *Console) Observe(r *record.Record) {
	c.count(r)
	c.decisions.Add(r)
}

func (c *Console) count(r *record.Record) {
	c.traffic.Add(r)
	c.findings.Add(r)
}

// Reloaded takes the result of a policy reload: nil if the new policy is in force.
func (c *Console) Reloaded(err error) {
	if err != nil {
		c.reload.Store(&reload{time.Now(), err.Error()})
		return
	}
	c.reload.Store(&reload{Time: time.Now()})
	c.traffic.Forget()
}

// Handler serves the page and its JSON.
func (c *Console) Handler() http.Handler {
	files, _ := fs.Sub(web, "web") // It fails only for an invalid name.
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.Handle("GET /api/overview", filtered(c.overview))
	mux.Handle("GET /api/decisions", filtered(c.decisionList))
	mux.Handle("GET /api/findings", filtered(c.findingList))
	mux.HandleFunc("GET /api/decisions/{id}", c.decision)
	mux.HandleFunc("POST /api/try", c.try)
	return mux
}

func filtered[T any](view func(context.Context, filter) T) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		f, err := parseFilter(r.URL.Query())
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		sendJSON(w, view(r.Context(), f))
	}
}

func sendJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value)
}

type overview struct {
	Version string          `json:"version"`
	Reload  *reload         `json:"reload"`
	Routes  []routeView     `json:"routes"`
	Chart   []history.Tally `json:"chart"`
	// Newer counts the requests that match, and came after those that the page shows.
	Newer int `json:"newer"`
	// Former names the routes that had requests in the period, and that the policy no longer has.
	Former []string `json:"former"`
	// IdleHours is the length of the shortest period with a request, and Restoring is true while the counts are not whole.
	IdleHours int64 `json:"idle_hours"`
	Restoring bool  `json:"restoring"`
}

type routeView struct {
	Name string      `json:"name"`
	Mode policy.Mode `json:"mode"`
	Does string      `json:"does"`
	// BaseURL is the value that an application gives to Variable, to use this route.
	Variable string `json:"variable"`
	BaseURL  string `json:"base_url"`
	// Unscanned is the number of requests, if none of them had a scanned passage.
	Unscanned int `json:"unscanned"`
}

func (c *Console) overview(ctx context.Context, f filter) overview {
	bars, sums := c.traffic.Chart(f.route, f.period)
	o := overview{Version: c.version, Reload: c.reload.Load(), Chart: bars, Newer: c.find(ctx, f).newer}
	o.IdleHours, o.Restoring = c.traffic.HoursSinceLast(), c.recorded.restoring.Load()
	for _, route := range c.guard().Policy.Routes {
		view := routeView{
			Name: route.Name, Mode: route.Mode, Does: describe.Summary(route),
			Variable: apis.BaseURLVariable(route.Upstream), BaseURL: c.origin + strings.TrimSuffix(route.Prefix, "/"),
		}
		if sum := sums[route.Name]; sum.Passages == 0 {
			view.Unscanned = sum.Parsed
		}
		o.Routes = append(o.Routes, view)
		delete(sums, route.Name)
	}
	maps.DeleteFunc(sums, func(name string, sum history.Tally) bool { return name == "" || len(sum.Outcomes) == 0 })
	o.Former = slices.Sorted(maps.Keys(sums))
	return o
}

// list is the first rows of Total.
type list[T any] struct {
	Rows  []T `json:"rows"`
	Total int `json:"total"`
}

func listOf[S, T any](all []S, rows int, view func(S) T) list[T] {
	return list[T]{each(all[:min(len(all), rows)], view), len(all)}
}

// each never returns nil, so that the page gets [] and not null.
func each[S, T any](all []S, view func(S) T) []T {
	views := make([]T, len(all))
	for i, item := range all {
		views[i] = view(item)
	}
	return views
}
