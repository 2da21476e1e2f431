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

// Record is the decision on one request. It is bounded in size, holds no credential
// or query, and shares no memory with the request. Fields without a JSON name
// hold users' text: the console shows them, the log does not. A recording stores
// each field under its Go name, so to rename one changes that format.
type Record struct {
	ID     string
	Time   time.Time
	Method string
	Path   string
	// Route is "" where no route matched, and API where the body was not read.
	Route string
	Mode  policy.Mode
	API   string
	// Model, TraceID and RequestID join the record to the application's own. The client chooses them.
	Model, TraceID, RequestID string

	Status int
	Action Action
	// Would is what enforce would have done, where monitor let the request pass.
	Would Action
	// Code and Reason say why the request was, or would have been, stopped, or why it failed.
	Code, Reason string

	Passages, CacheHits  int
	Injections, Suspects int
	// ByRule counts all findings, and Findings lists the newest of each level.
	ByRule   map[RuleLevel]int
	Findings []clean.Finding
	Edits    []Edit

	// Unchecked has every kind of gap once, and Gaps the first places.
	Unchecked []string
	Gaps      []Gap

	// Perturb is nil on a route with perturb: 0.
	Perturb *perturb.Report
	// Review is "" on a route without review.
	Review ReviewOutcome
	// Calls lists the calls that failed a check or that the user approved, and Reviewed every verdict of the reviewer.
	Calls    []check.Objection
	Reviewed []Verdict
	// UserRequest holds the user's latest words, where Calls is not empty.
	UserRequest string
	// Extra counts the calls that we made ourselves, by their purpose.
	Extra map[wire.Purpose]wire.Spent

	// Added is the time spent on cleaning and on waiting for extra calls.
	Added, Duration time.Duration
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
	return &Record{ID: hex.EncodeToString(id[:]), Time: time.Now(), Method: conversation.Clip(method, conversation.MaxName), Path: conversation.Clip(path, conversation.MaxValue), Action: Passed}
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
