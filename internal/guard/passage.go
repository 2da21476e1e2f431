package guard

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"

	"llmproxy/internal/check/ground"
	"llmproxy/internal/detect"
	"llmproxy/internal/detect/judge"
	"llmproxy/internal/policy"
	"llmproxy/internal/rules"
	"llmproxy/internal/sanitize"
	"llmproxy/internal/wire"
)

const (
	// minCachedBytes is the length below which the rules are quicker than the cache.
	minCachedBytes = 48
	// maxJudged bounds the passages of one request that go to the judge. Those
	// judged before do not count.
	maxJudged = 512
)

var (
	errJudge = errors.New("the judge failed")
	errPanic = errors.New("a detector failed")
)

// CleanText treats text as route treats a result of tool ("" for none in
// particular), whatever its mode. The result's slices are shared: do not change them.
func (g *Guard) CleanText(ctx context.Context, route *policy.Route, tool, text string) (sanitize.Result, error) {
	c := cleaner{guard: g, route: route, judge: g.judges[route.Judge]}
	got, err := c.clean(ctx, tool, text, nil)
	got.result.Text = got.kept.Around(got.result.Text, text)
	return got.result, err
}

// cleanedText is what became of one passage.
type cleanedText struct {
	result sanitize.Result
	// kept are the ends of the passage that result.Text leaves out. They are empty
	// on a route that makes variants.
	kept wire.Ends
	// memo is set where the findings are cached, and so will be traced again.
	memo *ground.Memo
	// spared is true where a passage had to stay as it is, though the policy would have changed it.
	spared bool
}

// cleaner cleans the passages of one request, side by side if need be.
type cleaner struct {
	guard *Guard
	route *policy.Route
	// judge is nil where the rules work alone.
	judge *judge.Judge

	hits, judged atomic.Int64
	panicked     atomic.Bool
}

// cleanPassage takes known, the passage's share of the findings that span several parts.
func (c *cleaner) cleanPassage(ctx context.Context, p *wire.Passage, known []detect.Finding) (cleanedText, error) {
	got, err := c.clean(ctx, c.settingsOf(p), p.Text, known)
	if p.Verbatim && (got.edits(p.Text) || got.result.Status != sanitize.Clean) {
		findings := slices.Clone(got.result.Findings)
		for i := range findings {
			findings[i].Action = sanitize.Allow
		}
		got = cleanedText{result: sanitize.Result{Text: p.Text, Findings: findings, Status: sanitize.Clean}, memo: got.memo, spared: true}
	}
	return got, err
}

// settingsOf is resultOf, but for a passage that is scanned only as part of a user's message.
func (c *cleaner) settingsOf(p *wire.Passage) (tool string) {
	if p.InUserText && !c.route.Scans(p.Origin, p.Tool) {
		return ""
	}
	return resultOf(p)
}

// failOnPanic, deferred, turns a detector's panic into errPanic.
func (c *cleaner) failOnPanic(err *error) {
	if cause := recover(); cause != nil {
		c.guard.log.Error("a detector panicked", "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
		c.panicked.Store(true)
		*err = errPanic
	}
}

// clean returns the rules' own result beside an errJudge.
func (c *cleaner) clean(ctx context.Context, tool, text string, known []detect.Finding) (got cleanedText, err error) {
	defer c.failOnPanic(&err)
	got.result.Text = text
	if len(known) > 0 { // The cache knows a passage by its own text alone.
		got.result, err = c.cleanFresh(ctx, tool, text, known)
		return got, err
	}
	// What the rules found without the route's judge must not pass for its verdict.
	if c.judge == nil && (len(text) < minCachedBytes || c.route.Judge != nil) {
		got.result, err = c.sanitize(ctx, tool, text, nil, ruleDetector{c.route.Rules})
		return got, err
	}
	key := keyOf(c.route, tool, text)
	if got, ok := c.guard.cache.get(key, text); ok {
		c.hits.Add(1)
		return got, nil
	}
	if got.result, err = c.cleanFresh(ctx, tool, text, nil); err == nil {
		if c.route.Perturb == 0 {
			got.shorten(text)
		}
		got.memo = c.guard.cache.put(key, text, got)
	}
	return got, err
}

// edits reports whether text, the passage as it came, is changed.
func (c *cleanedText) edits(text string) bool { return c.result.Text != c.kept.Inside(text) }

// shorten keeps of an edited text only the part that differs, which is mostly nothing.
func (c *cleanedText) shorten(text string) {
	if !c.edits(text) {
		return
	}
	kept := wire.SharedEnds(text, c.result.Text)
	if inside := kept.Inside(c.result.Text); len(inside) < len(text)/2 {
		c.kept, c.result.Text = kept, strings.Clone(inside)
	}
}

func (c *cleaner) cleanFresh(ctx context.Context, tool, text string, known []detect.Finding) (sanitize.Result, error) {
	var cause error
	if c.judge != nil {
		if c.judged.Add(1) > maxJudged {
			cause = fmt.Errorf("the request has more than %d new passages", maxJudged)
		} else {
			result, err := c.sanitize(ctx, tool, text, known, judgeDetector{c.route.Rules, c.judge})
			if cause = err; cause == nil {
				return result, nil
			}
		}
	}
	result, err := c.sanitize(ctx, tool, text, known, ruleDetector{c.route.Rules})
	if cause != nil {
		err = fmt.Errorf("%w: %w", errJudge, cause)
	}
	return result, err
}

func (c *cleaner) sanitize(ctx context.Context, tool, text string, known []detect.Finding, detector sanitize.Detector) (sanitize.Result, error) {
	options := sanitize.Options{OnInjection: c.route.OnInjection, OnSuspect: c.route.OnSuspect, MaxPasses: c.route.MaxPasses, Known: known}
	if tool != "" {
		settings := c.route.Tool(tool)
		options.OnInjection, options.OnSuspect = settings.OnInjection, settings.OnSuspect
	}
	if len(c.route.Exceptions) > 0 {
		options.Except = func(rule, found string) bool { return c.route.Excepts(tool, rule, found) }
	}
	return sanitize.Text(ctx, detector, text, options)
}

type ruleDetector struct{ rules *rules.Set }

func (d ruleDetector) Detect(_ context.Context, text string) ([]detect.Finding, error) {
	return d.rules.Find(text), nil
}

type judgeDetector struct {
	rules *rules.Set
	judge *judge.Judge
}

func (d judgeDetector) Detect(ctx context.Context, text string) ([]detect.Finding, error) {
	judged, err := d.judge.Detect(ctx, text)
	return append(d.rules.Find(text), judged...), err
}
