package admin

import (
	"embed"
	"encoding/json"
	"io/fs"
	"net/http"
	"slices"
	"sync/atomic"
	"time"

	"llmproxy/internal/policy"
	"llmproxy/internal/record"
)

//go:embed web
var web embed.FS

// maxRows bounds each list that the console sends.
const maxRows = 200

// console serves the page, and under /api the JSON that only the page reads.
type console struct {
	proxy   Proxy
	version string
	origin  string
	history *history
	traffic traffic
	reload  atomic.Pointer[reload]
}

// reload is the last attempt to reload the policy. Error is "" if it succeeded.
type reload struct {
	Time  time.Time `json:"time"`
	Error string    `json:"error"`
}

func newConsole(p Proxy, version string) *console {
	c := &console{proxy: p, version: version, history: newHistory()}
	c.traffic.routes = map[string]*[minutesKept]tally{}
	c.reload.Store(&reload{})
	return c
}

func (c *console) observe(r *record.Record) {
	c.traffic.add(r)
	c.history.add(r)
}

func (c *console) reloaded(err error) {
	if err != nil {
		c.reload.Store(&reload{time.Now(), err.Error()})
		return
	}
	c.reload.Store(&reload{Time: time.Now()})
	c.traffic.forget(func(name string) bool { return name != "" && c.route(name) == nil })
}

// route is nil where the policy in force has none of this name.
func (c *console) route(name string) *policy.Route {
	routes := c.proxy.Guard().Policy.Routes
	if i := slices.IndexFunc(routes, func(r *policy.Route) bool { return r.Name == name }); i >= 0 {
		return routes[i]
	}
	return nil
}

func (c *console) handler() http.Handler {
	files, _ := fs.Sub(web, "web") // It fails only for an invalid name.
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(files))
	mux.Handle("GET /api/overview", filtered(c.overview))
	mux.Handle("GET /api/decisions", filtered(c.decisions))
	mux.Handle("GET /api/findings", filtered(c.distinctFindings))
	mux.HandleFunc("GET /api/decisions/{id}", c.decision)
	mux.HandleFunc("POST /api/try", c.try)
	return mux
}

func filtered[T any](view func(filter) T) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		f, err := parseFilter(r.URL.Query())
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		sendJSON(w, view(f))
	}
}

func sendJSON(w http.ResponseWriter, value any) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value)
}

type overview struct {
	Version string      `json:"version"`
	Reload  *reload     `json:"reload"`
	Routes  []routeView `json:"routes"`
	Chart   []tally     `json:"chart"`
}

type routeView struct {
	Name string      `json:"name"`
	Mode policy.Mode `json:"mode"`
	Does string      `json:"does"`
	// Unscanned is the number of requests, if none of them had a scanned passage.
	Unscanned int `json:"unscanned"`
}

func (c *console) overview(f filter) overview {
	bars, sums := c.traffic.chart(f)
	o := overview{Version: c.version, Reload: c.reload.Load(), Chart: bars}
	for _, route := range c.proxy.Guard().Policy.Routes {
		view := routeView{Name: route.Name, Mode: route.Mode, Does: route.Summary()}
		if sum := sums[route.Name]; sum.Passages == 0 {
			view.Unscanned = sum.Passed + sum.Cleaned + sum.Blocked
		}
		o.Routes = append(o.Routes, view)
	}
	return o
}

// list is the first rows of Total.
type list[T any] struct {
	Rows  []T `json:"rows"`
	Total int `json:"total"`
}

func listOf[S, T any](all []S, view func(S) T) list[T] {
	return list[T]{each(all[:min(len(all), maxRows)], view), len(all)}
}

// each never returns nil, so that the page gets [] and not null.
func each[S, T any](all []S, view func(S) T) []T {
	views := make([]T, len(all))
	for i, item := range all {
		views[i] = view(item)
	}
	return views
}
