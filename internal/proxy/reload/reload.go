// Package reload gives a running proxy a new policy on SIGHUP, and when its files change.
package reload

import (
	"context"
	"errors"
	"maps"
	"os"
	"os/signal"
	"syscall"
	"time"

	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
	"llmproxy/internal/proxy"
)

// pollEvery is how often the policy's files are looked at. Polling the paths sees
// every way to change a file alike: a write, an editor's rename, the swap of a
// symbolic link (a ConfigMap), and mounts that send no events.
const pollEvery = 500 * time.Millisecond

// Watcher reloads the policy of one proxy.
type Watcher struct {
	// load reads the policy as it stands on disk.
	load  func() (*guard.Guard, error)
	proxy *proxy.Proxy
	// done is told of each reload, with nil if the new policy is in force.
	done    func(error)
	hangUps chan os.Signal
	// tried is the state of the files at the last attempt, good or bad.
	tried policy.Files
}

// New catches SIGHUP from here on, so call it before announcing that we serve.
func New(p *proxy.Proxy, load func() (*guard.Guard, error), done func(error)) *Watcher {
	w := &Watcher{load: load, proxy: p, done: done, hangUps: make(chan os.Signal, 1)}
	signal.Notify(w.hangUps, syscall.SIGHUP)
	w.tried = p.Guard().Policy.Files
	return w
}

// Run watches until ctx ends.
func (w *Watcher) Run(ctx context.Context) {
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	previous := w.tried
	for {
		select {
		case <-ctx.Done():
			return
		case <-w.hangUps:
			w.reload()
		case <-ticker.C:
			// A change must stand still for one tick: half a file can be a valid, weaker policy.
			current := w.tried.Now()
			if !maps.Equal(current, w.tried) && maps.Equal(current, previous) {
				w.reload()
			}
			previous = current
		}
	}
}

func (w *Watcher) reload() {
	w.tried = w.tried.Now()
	g, err := w.load()
	if err == nil {
		w.tried = g.Policy.Files
		w.proxy.SetGuard(g)
	} else if refused, ok := errors.AsType[policy.LoadError](err); ok {
		maps.Copy(w.tried, refused.Files) // It may name a rule file that the policy in force does not.
	}
	w.done(err)
}
