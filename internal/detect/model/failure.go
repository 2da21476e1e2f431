package model

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/tidwall/gjson"

	"llmproxy/internal/wire"
)

// StatusError is an endpoint's refusal of a question. Its text has the status alone:
// providers quote the key and the prompt in their messages.
type StatusError struct {
	Status int
	Header http.Header
	// ClientsOwn is true where the client's own request would have been refused alike, for its key, model or quota.
	ClientsOwn bool
	// Code and Message are the provider's, and set only with ClientsOwn. They are for that client, and never for a log.
	Code, Message string
	// Filter is the provider's code where its own content filter refused the question, and else "". It may be logged.
	Filter string

	complaint complaint
}

// Filtered reports whether the provider's own content filter refused a question, and its code for that.
func Filtered(err error) (code string, ok bool) {
	if refusal, isRefusal := errors.AsType[*StatusError](err); isRefusal {
		code = refusal.Filter
	}
	return code, code != ""
}

// filterCode finds the code of a content filter in an error reply: Azure's, OpenAI's or Alibaba's.
func filterCode(body []byte) string {
	code, _ := wire.ReadError(body)
	inner := gjson.GetBytes(body, "error.innererror.code").Str
	for _, known := range [...]string{
		"content_filter", "ResponsibleAIPolicyViolation", "content_policy_violation", "invalid_prompt", "data_inspection_failed",
	} {
		if code == known || inner == known {
			return known
		}
	}
	return ""
}

func (e *StatusError) Error() string {
	if e.Filter != "" {
		return fmt.Sprintf("the provider's content filter refused the question (%s)", e.Filter)
	}
	return fmt.Sprintf("the endpoint answered %d %s", e.Status, http.StatusText(e.Status))
}

func hasStatus(err error, statuses ...int) bool {
	refusal, ok := errors.AsType[*StatusError](err)
	return ok && slices.Contains(statuses, refusal.Status)
}

// TransportError is a failure to reach the endpoint, or to read its reply. Its text can name internal addresses.
type TransportError struct{ error }

func (e TransportError) Unwrap() error { return e.error }

// transportError drops the URL that net/http puts in its errors: some endpoints take a key in the query.
func transportError(err error) error {
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	return TransportError{err}
}

const (
	maxTries = 3
	// firstPause doubles with each try. An endpoint that asks for more than maxPause is not tried again.
	firstPause, maxPause = 250 * time.Millisecond, 5 * time.Second
)

// pauseAfter says how long to wait after a failed try, the first being 1. again is false if another would be of no use.
func pauseAfter(err error, try int) (pause time.Duration, again bool) {
	pause = firstPause << (try - 1)
	pause -= rand.N(pause / 4) // The questions of one request fail together, and should not return together.
	refusal, ok := errors.AsType[*StatusError](err)
	if !ok {
		_, again = errors.AsType[TransportError](err)
		return pause, again && try < maxTries
	}
	if seconds, err := strconv.ParseFloat(refusal.Header.Get("Retry-After"), 64); err == nil {
		pause = time.Duration(min(seconds, time.Hour.Seconds()) * float64(time.Second))
	} else if date, err := http.ParseTime(refusal.Header.Get("Retry-After")); err == nil {
		pause = time.Until(date)
	}
	passing := refusal.Status >= http.StatusInternalServerError || hasStatus(err, http.StatusRequestTimeout, http.StatusTooManyRequests)
	return pause, passing && try < maxTries && pause <= maxPause && refusal.Header.Get("X-Should-Retry") != "false"
}

// wait reports whether it could wait that long, and ctx has time left.
func wait(ctx context.Context, pause time.Duration) bool {
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) <= pause {
		return false
	}
	select {
	case <-ctx.Done():
	case <-time.After(pause):
	}
	return ctx.Err() == nil
}
