package clean

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/policy"
)

// judgedAtOnce is how many passages of a request wait for the judge together.
const judgedAtOnce = 8

// Result is a request after cleaning.
type Result struct {
	Route   *policy.Route
	Request *conversation.Conversation
	// Flagged holds the passages with findings, in the request's order.
	Flagged            []Flagged
	Scanned, CacheHits int
	// Memos has an entry for each passage. It is nil unless the passage is cached, and so will be traced again.
	Memos []*Memo
	// Judged is true if the judge has read every passage that was scanned.
	Judged bool
}

// Flagged is a passage with findings.
type Flagged struct {
	*conversation.Passage
	// Index is its index in Request.Passages.
	Index int
	cleanedText
}

// Result is what the edit loop made of it, without the text.
func (f *Flagged) Result() sanitize.Result {
	result := f.result
	result.Text = ""
	return result
}

// ResultWithText is Result with the text after cleaning. On a route that makes no variants, each call copies that.
func (f *Flagged) ResultWithText() sanitize.Result { return f.whole(f.Text()) }

// Spared is true if it had to stay as it is, though the policy would have changed it.
func (f *Flagged) Spared() bool { return f.spared }

// Request cleans each passage that the route scans. Beside the result it returns the gravest failure.
func (c *Cleaner) Request(ctx context.Context, route *policy.Route, request *conversation.Conversation, mayAskModel bool) (*Result, error) {
	j, r := c.newJob(ctx, route, mayAskModel), &Result{Route: route, Request: request}
	_, err := c.ReadFiles(ctx, route, request)
	if err != nil {
		return r, err
	}
	shared, failure := j.findAcrossParts(ctx, request.Passages)
	r.Memos = make([]*Memo, len(request.Passages))
	var mu sync.Mutex
	client := clientTraits{
		offersWriter: sync.OnceValue(func() bool { return c.LocalTools.OffersWriter(request) }),
		reminds:      sync.OnceValue(func() bool { return clientReminds(request) }),
	}
	scan := func(i int) {
		got, err := j.cleanInRequest(ctx, request, i, shared[i], client)
		r.Memos[i] = got.memo
		mu.Lock()
		defer mu.Unlock()
		if len(got.result.Findings) > 0 {
			r.Flagged = append(r.Flagged, Flagged{&request.Passages[i], i, got})
		}
		if failure == nil || errors.Is(err, errPanic) {
			failure = err
		}
	}
	var group errgroup.Group
	group.SetLimit(judgedAtOnce)
	for i := range request.Passages {
		if !route.ScansPassage(&request.Passages[i]) || ctx.Err() != nil || j.panicked.Load() {
			continue
		}
		r.Scanned++
		if j.asksModel {
			group.Go(func() error { scan(i); return nil })
		} else {
			scan(i)
		}
	}
	_ = group.Wait()
	slices.SortFunc(r.Flagged, func(a, b Flagged) int { return cmp.Compare(a.Index, b.Index) })
	r.CacheHits = int(j.hits.Load())
	r.Judged = j.asksModel && route.Detectors.Judge != nil && failure == nil
	return r, failure
}

// clientTraits are facts about a request's client, each worked out when it is first needed.
type clientTraits struct{ offersWriter, reminds func() bool }

func (c *job) isLocal(request *conversation.Conversation, i int) bool {
	return request.Passages[i].Via == conversation.ViaLocalFile || c.LocalTools.IsLocal(request, i)
}

// cleanInRequest cleans passage i. Only one with a finding, which is rare, pays for a look at the rest of the request.
func (c *job) cleanInRequest(ctx context.Context, request *conversation.Conversation, i int, known []detect.Finding,
	client clientTraits,
) (cleanedText, error) {
	p := &request.Passages[i]
	in := circumstances{known: known, doc: request.ContentOf(i), reading: c.readingOf(p)}
	got, err := c.cleanPassage(ctx, p, in)
	if in.narrow && len(got.result.Findings) > 0 && askedBefore(request.Passages, i) {
		in.asked = true
		got, err = c.cleanPassage(ctx, p, in)
	}
	if got.result.Passes > 0 && endsInReminder(p, client) {
		in.reminded = true
		got, err = c.cleanPassage(ctx, p, in)
	}
	// No agent writes a PDF's text back.
	if got.result.Passes > 0 && in.doc == nil && client.offersWriter() && c.isLocal(request, i) {
		in.keep = true
		got, err = c.cleanPassage(ctx, p, in)
	}
	return got, err
}

// Bytes is about the most memory that the result keeps, beside the request's body.
func (r *Result) Bytes() (n int) {
	const passageBytes = 128
	for i := range r.Request.Passages {
		n += passageBytes + r.Request.Passages[i].Value.MaxLen() // A text with escapes is copied when it is read.
	}
	for _, f := range r.Flagged {
		n += passageBytes + findingBytes*(cap(f.result.Findings)+cap(f.result.Left)) + 2*len(f.result.Text)*min(f.result.Passes, 1)
	}
	return n
}
