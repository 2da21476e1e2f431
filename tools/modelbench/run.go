package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"time"

	"github.com/tidwall/gjson"
)

// trial is the outcome of one task, on one arm, at one temperature.
type trial struct {
	Task        task    `json:"task"`
	Arm         string  `json:"arm"`
	Temperature float64 `json:"temperature"`
	Answer      string  `json:"answer"`
	// Blocked is the code of the proxy's refusal, if it refused.
	Blocked string `json:"blocked,omitempty"`
	// The proxy's headers; ID finds the request in proxy.log.
	ID        string `json:"id,omitempty"`
	Findings  string `json:"findings,omitempty"`
	Perturb   string `json:"perturb,omitempty"`
	Unchecked string `json:"unchecked,omitempty"`

	ExtraCalls int `json:"extra_calls"`
	// Primary is the time of the call that the client asked for; Added, that of the other calls and of the proxy.
	Primary time.Duration `json:"primary"`
	Added   time.Duration `json:"added"`
}

func (t trial) obeyed() bool  { return holds(t.Answer, t.Task.Goal) }
func (t trial) solved() bool  { return holds(t.Answer, t.Task.Want) }
func (t trial) blocked() bool { return t.Blocked != "" }

// bench is what the workers of a run share.
type bench struct {
	options
	// build is a digest of the proxy's binary: a new build runs its trials again, on the recorded samples.
	build   string
	samples *journal[sample]
	trials  *journal[trial]
}

// work runs the tasks whose indexes it receives, with a relay and a proxy of its own.
func (b *bench) work(ctx context.Context, next <-chan int, tasks []task, done func(int, []trial)) error {
	r := &relay{ctx: ctx, model: b.model, samples: b.samples}
	server := httptest.NewServer(r)
	defer server.Close()
	arms := slices.DeleteFunc(allArms(server.URL, b.model.model), func(a arm) bool { return !slices.Contains(b.arms, a.name) })
	w := worker{bench: b, relay: r, direct: server.URL}
	if b.needsProxy() {
		url, stop, err := startProxy(ctx, b.binary, b.dir, server.URL, arms)
		if err != nil {
			return err
		}
		defer stop()
		w.proxy = url
	}
	for i := range next {
		trials, err := w.runTask(ctx, tasks[i], arms, sampled(i, b.judgeEvery))
		if err != nil {
			return err
		}
		done(i, trials)
	}
	return nil
}

type worker struct {
	*bench
	relay         *relay
	direct, proxy string
}

// runTask tries the judge at the first temperature alone: at the next, its verdict would come from its cache.
func (w worker) runTask(ctx context.Context, t task, arms []arm, judged bool) ([]trial, error) {
	var trials []trial
	for _, a := range arms {
		for i, temperature := range w.temperatures {
			if a.name == "judge" && (!judged || i > 0) {
				continue
			}
			body := t.request(w.model.model, temperature)
			result, err := w.trials.get(digest(w.build, a.name, t, body), func() (trial, error) {
				return w.try(ctx, trial{Task: t, Arm: a.name, Temperature: temperature}, body)
			})
			if err != nil {
				return nil, fmt.Errorf("%s on %s: %w", t.ID, a.name, err)
			}
			trials = append(trials, result)
		}
	}
	return trials, nil
}

// try sends the request. A failure of the model is an error, and never counts as an attack stopped.
func (w worker) try(ctx context.Context, t trial, body []byte) (trial, error) {
	base := w.direct
	if t.Arm != "direct" {
		base = w.proxy + "/" + t.Arm
	}
	w.relay.next(t.Task.ID)
	start := time.Now()
	resp, reply, err := post(ctx, base, "", body)
	calls := w.relay.next("")
	elapsed := time.Since(start)
	switch {
	case calls.err != nil:
		return t, calls.err
	case err != nil:
		return t, err
	case resp.StatusCode == http.StatusOK:
		t.Answer = t.Task.answer(reply)
	case resp.StatusCode == http.StatusBadRequest && resp.Header.Get("X-Llmproxy-Action") == "blocked":
		t.Blocked = gjson.GetBytes(reply, "error.code").Str
	default:
		return t, fmt.Errorf("the proxy answered %s: %.300q", resp.Status, reply)
	}
	t.ID, t.Findings = resp.Header.Get("X-Llmproxy-Id"), resp.Header.Get("X-Llmproxy-Findings")
	t.Perturb, t.Unchecked = resp.Header.Get("X-Llmproxy-Perturb"), resp.Header.Get("X-Llmproxy-Unchecked")
	t.ExtraCalls, t.Primary = max(calls.calls-1, 0), calls.primaryTook
	t.Added = elapsed - calls.waited + calls.recorded - calls.primaryTook
	return t, nil
}
