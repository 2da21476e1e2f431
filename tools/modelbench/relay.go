package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

// sample is one reply of the model, and how long it took.
type sample struct {
	Body json.RawMessage `json:"body"`
	Took time.Duration   `json:"took"`
}

// endpoint is the model under test.
type endpoint struct{ url, key, model string }

func (e endpoint) ask(ctx context.Context, body []byte) (sample, error) {
	start := time.Now()
	resp, reply, err := post(ctx, e.url, e.key, body)
	if err != nil {
		return sample{}, err
	}
	if resp.StatusCode != http.StatusOK || !json.Valid(reply) || !gjson.GetBytes(reply, "choices.0").Exists() {
		return sample{}, fmt.Errorf("the model gave no completion (%s): %.300q", resp.Status, reply)
	}
	return sample{reply, time.Since(start)}, nil
}

func post(ctx context.Context, base, key string, body []byte) (*http.Response, []byte, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, strings.TrimSuffix(base, "/")+"/chat/completions", bytes.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	if key != "" {
		req.Header.Set("Authorization", "Bearer "+key)
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return nil, nil, err
	}
	defer resp.Body.Close()
	reply, err := io.ReadAll(resp.Body)
	return resp, reply, err
}

// relay stands between the proxy and the model, for one trial at a time. It
// counts the calls, and gives every arm the same samples: the nth time that a
// trial sends a request, it gets that request's nth recorded reply. So arms
// differ by what the proxy did and not by luck, and the model does a fraction
// of the work. At temperature 0 a request has one reply.
type relay struct {
	// ctx is the run's: a call that the proxy gives up is still finished and recorded.
	ctx     context.Context
	model   endpoint
	samples *journal[sample]

	mu    sync.Mutex // held through a call, so that the calls' times add up
	tally tally
}

// tally is what one trial asked of the model.
type tally struct {
	task  string
	asked map[string]int
	calls int
	// recorded is what the calls took when they were made; waited, what they took in this trial.
	recorded, waited time.Duration
	// The primary is the first of the longest requests, since variants lack text.
	primarySize int
	primaryTook time.Duration
	err         error
}

// next begins the tally of a trial of the task, and returns that of the trial before.
func (r *relay) next(task string) tally {
	r.mu.Lock()
	defer r.mu.Unlock()
	last := r.tally
	r.tally = tally{task: task, asked: map[string]int{}}
	return last
}

func (r *relay) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	body, err := io.ReadAll(req.Body)
	var s sample
	if err == nil {
		s, err = r.call(body, strings.HasPrefix(req.URL.Path, "/judge/"))
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = w.Write(s.Body)
}

func (r *relay) call(body []byte, judge bool) (sample, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	t, start := &r.tally, time.Now()
	s, err := r.samples.get(t.key(body), func() (sample, error) { return r.model.ask(r.ctx, body) })
	t.calls++
	t.recorded += s.Took
	t.waited += time.Since(start)
	t.err = errors.Join(t.err, err)
	if size := len(gjson.GetBytes(body, "messages").Raw); !judge && size > t.primarySize {
		t.primarySize, t.primaryTook = size, s.Took
	}
	return s, err
}

// key names the sample that answers this call.
func (t *tally) key(body []byte) string {
	var request object
	_ = json.Unmarshal(body, &request) // The model refuses what is not JSON.
	key := digest(request)
	if request["temperature"] == 0.0 {
		return key
	}
	t.asked[key]++
	return digest(key, t.task, t.asked[key])
}
