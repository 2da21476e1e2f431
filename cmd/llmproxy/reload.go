package main

import (
	"context"
	"errors"
	"maps"
	"os"
	"os/signal"
	"syscall"
	"time"

	"llmproxy/internal/policy"
	"llmproxy/internal/proxy"
)

// pollEvery is how often the policy's files are looked at. Polling the paths sees
// every way to change a file alike: a write, an editor's rename, the swap of a
// symbolic link (a ConfigMap), and mounts that send no events.
const pollEvery = 500 * time.Millisecond

// reloader gives the proxy a new policy on SIGHUP, and when its files change.
type reloader struct {
	loader loader
	proxy  *proxy.Proxy
	// done is told of each reload, with nil if the new policy is in force.
	done    func(error)
	hangUps chan os.Signal
	// tried is the state of the files at the last attempt, good or bad.
	tried policy.Files
}

// newReloader catches SIGHUP from here on, so call it before announcing that we serve.
func newReloader(l loader, p *proxy.Proxy, done func(error)) *reloader {
	r := &reloader{loader: l, proxy: p, done: done, hangUps: make(chan os.Signal, 1)}
	signal.Notify(r.hangUps, syscall.SIGHUP)
	r.tried = p.Guard().Policy.Files
	return r
}

func (r *reloader) run(ctx context.Context) {
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	previous := r.tried
	for {
		select {
		case <-ctx.Done():
			return
		case <-r.hangUps:
			r.reload()
		case <-ticker.C:
			// A change must stand still for one tick: half a file can be a valid, weaker policy.
			current := r.tried.Now()
			if !maps.Equal(current, r.tried) && maps.Equal(current, previous) {
				r.reload()
			}
			previous = current
		}
	}
}

func (r *reloader) reload() {
	r.tried = r.tried.Now()
	g, err := r.loader.load()
	if err == nil {
		r.tried = g.Policy.Files
		r.proxy.SetGuard(g)
	} else if refused, ok := errors.AsType[policy.LoadError](err); ok {
		maps.Copy(r.tried, refused.Files) // It may name a rule file that the policy in force does not.
	}
	r.done(err)
}
