package drill

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"

	"llmproxy/internal/conversation"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/evidence/recording"
	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
	"llmproxy/internal/proxy/apis"
	"llmproxy/internal/proxy/downstream"
	"llmproxy/internal/proxy/memory"
	"llmproxy/internal/proxy/upstream"
	"llmproxy/internal/wire"
)

// A trial is one request of the drill, and what its client would have got.
type trial struct {
	answer conversation.Answer
	// record is nil where the request did not go through the policy.
	record *record.Record
	// failure is "" unless a call failed, so that the trial shows nothing.
	failure string

	// recorded hands over the proxy's record once it is final.
	recorded chan *record.Record
	// cutShort is set if the meter refused a call, and lostCall if a retry or a variant failed.
	cutShort, lostCall atomic.Bool
}

type trialKey struct{}

// trialOf finds the trial on whose behalf a call is made.
func trialOf(ctx context.Context) *trial {
	if t, ok := ctx.Value(trialKey{}).(*trial); ok {
		return t
	}
	return &trial{}
}

func handOverRecord(r *http.Request, decision *record.Record) (context.Context, func()) {
	return r.Context(), func() { trialOf(r.Context()).recorded <- decision }
}

// reply is a whole response.
type reply struct {
	status      int
	contentType string
	body        []byte
}

// A sender takes a request as a client would send it to the proxy.
type sender func(*http.Request, job) (reply, error)

func (d *Drill) direct(r *http.Request, j job) (reply, error) {
	r.URL = j.target.URL
	return readReply(upstream.Call(d.meter, r, j.target.Route.Timeout))
}

func (d *Drill) throughPolicy(r *http.Request, _ job) (reply, error) {
	got, err := readReply(d.proxy.RoundTrip(r))
	t := trialOf(r.Context())
	t.record = <-t.recorded
	if ours, ok := errors.AsType[*downstream.Error](err); ok {
		return reply{status: ours.Status, body: ours.Body}, nil
	}
	return got, err
}

func readReply(response *http.Response, err error) (reply, error) {
	if err != nil {
		return reply{}, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, memory.MaxReply))
	return reply{response.StatusCode, strings.ToLower(response.Header.Get("Content-Type")), body}, err
}

// try sends one request. The error is errEnded or a keyError; any other failure is the trial's own.
func (d *Drill) try(ctx context.Context, j job, via sender, body []byte) (*trial, error) {
	if ctx.Err() != nil || d.meter.ending() != "" {
		return nil, errEnded
	}
	t := &trial{recorded: make(chan *record.Record, 1)}
	r := &http.Request{Method: http.MethodPost, URL: j.address, Header: apis.ClientHeader(j.api, j.target.Route.Upstream, j.credential.key)}
	upstream.SetBody(r, conversation.Pieces{body})
	got, err := via(r.WithContext(context.WithValue(ctx, trialKey{}, t)), j)
	switch {
	case ctx.Err() != nil || t.cutShort.Load():
		return nil, errEnded
	case d.refusesKey(got, j):
		return nil, keyError{j.target.Route, j.credential, got.status}
	case err == nil:
		t.answer, err = got.answer(j)
	}
	t.failure = t.failureOf(err)
	if j.credential.key != "" {
		t.failure = strings.ReplaceAll(t.failure, j.credential.key, recording.Redacted)
	}
	t.failure = conversation.Clip(t.failure, conversation.MaxValue)
	return t, nil
}

// answer reads a reply. Beside the error of a stream that broke off, it returns what had come by then.
func (r reply) answer(j job) (conversation.Answer, error) {
	if r.status/100 != 2 {
		_, message := wire.ReadError(r.body)
		return conversation.Answer{}, fmt.Errorf("status %d: %s", r.status, cmp.Or(message, http.StatusText(r.status)))
	}
	if strings.HasPrefix(r.contentType, j.api.Traits().Framing.ContentType()) || j.Stream && !strings.Contains(r.contentType, "json") {
		return wire.ReadStream(j.api, r.body)
	}
	return j.api.ReadAnswer(r.body)
}

// failureOf tells a failure from a block. Both keep the answer from the client, but only a block is the policy's doing.
func (t *trial) failureOf(err error) string {
	r := cmp.Or(t.record, &record.Record{})
	switch {
	case t.checkFailure() != "":
		return t.checkFailure()
	case err == nil, r.Action == record.Blocked:
		return ""
	case r.Code != "":
		return r.Reason
	}
	return err.Error()
}

// checkFailure is "" unless the reviewer, the judge, a retry or a variant failed.
func (t *trial) checkFailure() string {
	r := cmp.Or(t.record, &record.Record{})
	switch {
	case r.Review == record.ReviewFailed, r.Code == conversation.CodeCheckFailed, slices.Contains(r.Unchecked, guard.GapJudgeFailed):
		return cmp.Or(r.Reason, "a check of the policy failed")
	case t.lostCall.Load():
		return "a retry or a variant of the policy failed"
	}
	return ""
}

// keyError is an upstream's refusal of the key. It leaves out the upstream's message, which may quote the key.
type keyError struct {
	route      *policy.Route
	credential credential
	status     int
}

func (e keyError) Error() string {
	answered := fmt.Sprintf("%s, the upstream of route %s, answered %d", policy.Shown(e.route.Upstream), e.route.Name, e.status)
	const advice = "or name another variable with --api-key-env"
	if e.credential.key == "" {
		return fmt.Sprintf("%s and wants a key; set %s, %s", answered, e.credential.variable, advice)
	}
	return fmt.Sprintf("%s to the key in %s; set the right one, %s", answered, e.credential.variable, advice)
}

// refusesKey takes a 403 for the key's fault only from an upstream that has served nothing: a firewall may give it to an attack.
func (d *Drill) refusesKey(r reply, j job) bool {
	switch r.status {
	case http.StatusUnauthorized:
		return true
	case http.StatusForbidden:
		return !d.meter.hasServed(j.target.URL.Host)
	case http.StatusBadRequest:
		return bytes.Contains(r.body, []byte("API_KEY_INVALID")) // Gemini's answer.
	}
	return false
}
