// Package record holds the decision on one request, and writes its line in the log.
package record

import (
	"bytes"
	"crypto/rand"
	"encoding/hex"
	"net/http"
	"slices"
	"strings"
	"time"

	"llmproxy/internal/check"
	"llmproxy/internal/check/perturb"
	"llmproxy/internal/clean"
	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/policy"
	"llmproxy/internal/wire"
)

const (
	// MaxListed bounds each list in a Record, whose counts stay exact.
	MaxListed = 50
	// maxListedSuspects is lower, since an honest history holds dozens and comes again on every turn.
	maxListedSuspects = 10
)

// Action is what happened to a request.
type Action string

// The actions.
const (
	Passed  Action = "passed"
	Cleaned Action = "cleaned"
	Blocked Action = "blocked"
	// Retried means that a call was refused, and the client got an answer without it.
	Retried Action = "retried"
	// Asked means that the client got a notice in place of a call, for the user to approve.
	Asked Action = "asked"
)

// Record is the decision on one request. It is bounded in size, holds no credential or query, and shares
// no memory with the request. Its JSON is the format of a recording, and holds users' text. The log does not: see Log.
type Record struct {
	Identity
	// Sent is true if the upstream answered the request.
	Sent   bool   `json:"sent,omitzero"`
	Status int    `json:"status,omitzero"`
	Action Action `json:"action,omitzero"`
	// Would is what enforce would have done, where monitor let the request pass.
	Would Action `json:"would,omitzero"`
	// Code and Reason say why the request was, or would have been, stopped, or why it failed.
	Code   string `json:"code,omitzero"`
	Reason string `json:"reason,omitzero"`

	Cleaning
	Checks
	// Extra counts the calls that we made ourselves, by their purpose.
	Extra map[wire.Purpose]wire.Spent `json:"extra,omitzero"`
	// Added is the time spent on cleaning and on waiting for extra calls.
	Added    time.Duration `json:"added,omitzero"`
	Duration time.Duration `json:"duration,omitzero"`
}

// Identity says which request a record is of.
type Identity struct {
	ID     string    `json:"id,omitzero"`
	Time   time.Time `json:"time,omitzero"`
	Method string    `json:"method,omitzero"`
	Path   string    `json:"path,omitzero"`
	// Route is "" where no route matched, and API where the body was not read.
	Route string      `json:"route,omitzero"`
	Mode  policy.Mode `json:"mode,omitzero"`
	API   string      `json:"api,omitzero"`
	// Upstream is the host and port of the route's upstream.
	Upstream string `json:"upstream,omitzero"`
	// Model, TraceID and RequestID join the record to the application's own. The client chooses them.
	Model     string `json:"model,omitzero"`
	TraceID   string `json:"trace_id,omitzero"`
	RequestID string `json:"request_id,omitzero"`
}

// HasID reports whether an id is that of the record, of its trace or of the client's request. Letter case does not count.
func (i *Identity) HasID(id string) bool {
	return id != "" && (strings.EqualFold(id, i.ID) || strings.EqualFold(id, i.TraceID) || strings.EqualFold(id, i.RequestID))
}

// Cleaning is what was found in a request, and what could not be read.
type Cleaning struct {
	Passages   int `json:"passages,omitzero"`
	CacheHits  int `json:"cache_hits,omitzero"`
	Injections int `json:"injections,omitzero"`
	Suspects   int `json:"suspects,omitzero"`
	// ByRule counts all findings, and Findings lists the newest of each level and those that a call was traced to.
	ByRule   map[RuleLevel]int `json:"by_rule,omitzero"`
	Findings []clean.Finding   `json:"findings,omitzero"`
	// Flagged has every distinct finding, up to a bound that ordinary requests do not reach.
	Flagged []Flagged `json:"flagged,omitzero"`
	Edits   []Edit    `json:"edits,omitzero"`
	// Stretches says who wrote the parts of the newest messages.
	Stretches []Stretch `json:"stretches,omitzero"`
	// Unchecked has every kind of gap once, and Gaps the first places.
	Unchecked []string `json:"unchecked,omitzero"`
	Gaps      []Gap    `json:"gaps,omitzero"`
}

// Checks is what the checks of the answers said.
type Checks struct {
	// Perturb is nil on a route with perturb: 0.
	Perturb *perturb.Report `json:"perturb,omitzero"`
	// Review is "" on a route without review.
	Review ReviewOutcome `json:"review,omitzero"`
	// Calls lists the objections and approvals, and Reviewed every verdict of the reviewer.
	Calls    []check.Objection `json:"calls,omitzero"`
	Reviewed []Verdict         `json:"reviewed,omitzero"`
	// UserRequest holds the user's latest words, and EarlierMessages those before them, where Calls is not empty.
	UserRequest     string   `json:"user_request,omitzero"`
	EarlierMessages []string `json:"earlier_messages,omitzero"`
}

// RuleLevel is the kind of a finding.
type RuleLevel struct {
	Rule  string
	Level detect.Level
}

// MarshalText writes "rule:level", so that a RuleLevel can be a key in JSON.
func (k RuleLevel) MarshalText() ([]byte, error) { return []byte(k.Rule + ":" + string(k.Level)), nil }

// UnmarshalText reads what MarshalText wrote.
func (k *RuleLevel) UnmarshalText(text []byte) error {
	colon := bytes.LastIndexByte(text, ':')
	k.Rule, k.Level = string(text[:max(0, colon)]), detect.Level(text[colon+1:])
	return nil
}

// Edit is how the edit loop ended for one passage. A finding's Pass says which pass met it.
type Edit struct {
	Place  string          `json:"place"`
	Passes int             `json:"passes"`
	Status sanitize.Status `json:"status"`
}

// Gap is content that was not checked.
type Gap struct {
	Kind  string `json:"kind"`
	Place string `json:"place"`
}

// New starts the record of a request.
func New(method, path string) *Record {
	var id [12]byte
	_, _ = rand.Read(id[:]) // It never fails.
	identity := Identity{ID: hex.EncodeToString(id[:]), Time: time.Now()}
	identity.Method, identity.Path = conversation.Clip(method, conversation.MaxName), conversation.Clip(path, conversation.MaxValue)
	return &Record{Identity: identity, Action: Passed}
}

// Identify notes the ids that the client gave its request.
func (r *Record) Identify(header http.Header) {
	if ids := header["X-Request-Id"]; len(ids) > 0 {
		r.RequestID = conversation.Clip(ids[0], conversation.MaxName)
	}
	if parents := header["Traceparent"]; len(parents) > 0 {
		r.TraceID = traceIDOf(parents[0])
	}
}

// traceIDOf reads a W3C traceparent, "version-trace-parent-flags". It returns "" if that has no valid trace id.
func traceIDOf(traceparent string) string {
	fields := strings.SplitN(traceparent, "-", 4)
	if len(fields) < 4 || len(fields[1]) != 32 || strings.Trim(fields[1], "0123456789abcdef") != "" || strings.Trim(fields[1], "0") == "" {
		return ""
	}
	return strings.Clone(fields[1])
}

// AddGap notes content that was not checked.
func (r *Record) AddGap(kind, place string) {
	if !slices.Contains(r.Unchecked, kind) {
		r.Unchecked = append(r.Unchecked, kind)
	}
	r.Gaps = AppendNew(r.Gaps, Gap{kind, place})
}

// AppendNew adds an item to one of a record's lists, unless it is there already or the list is full.
func AppendNew[T comparable](list []T, item T) []T {
	if len(list) >= MaxListed || slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}
