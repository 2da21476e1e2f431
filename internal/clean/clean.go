// Package clean runs a route's detectors over the passages of a request, and edits what they find.
package clean

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"

	"llmproxy/internal/clean/localtools"
	"llmproxy/internal/clean/sanitize"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/detect/judge"
	"llmproxy/internal/detect/model"
	"llmproxy/internal/document"
	"llmproxy/internal/document/content"
	"llmproxy/internal/policy"
	"llmproxy/internal/rules"
	"llmproxy/internal/text/jsondoc"
)

// Detectors is the one table of detectors. Those that call a model do so through transport.
func Detectors(transport http.RoundTripper) []detect.Builder {
	return []detect.Builder{
		rules.NewBuilder(),
		judge.NewBuilder(transport),
	}
}

// Cleaner cleans texts for the routes of one policy. It is safe for concurrent use.
type Cleaner struct {
	// LocalTools tells which results an agent may write back.
	LocalTools *localtools.Table

	byRoute   map[string]routeDetectors
	cache     *cache
	documents *document.Reader
	log       *slog.Logger
}

// routeDetectors are all of a route's detectors, and those of them that call no model.
type routeDetectors struct{ all, free detectors }

type detectors []detect.Detector

func (ds detectors) Detect(ctx context.Context, text string) (all []detect.Finding, err error) {
	for _, d := range ds {
		found, err := d.Detect(ctx, text)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// New builds each route's detectors. An error names the line of the policy that is at fault.
func New(p *policy.Policy, builders []detect.Builder, documents *document.Reader, log *slog.Logger) (*Cleaner, error) {
	c := &Cleaner{LocalTools: localtools.New(), byRoute: map[string]routeDetectors{}, cache: newCache(), documents: documents, log: log}
	for _, route := range p.Routes {
		var built routeDetectors
		var known []string
		for _, build := range builders {
			d, ruleIDs, err := build(route.Detectors)
			if err != nil {
				setting, _ := errors.AsType[detect.SettingError](err)
				return nil, route.ErrorAt(setting.Key, err)
			}
			known = append(known, ruleIDs...)
			if d != nil {
				built.all = append(built.all, d)
			}
		}
		if err := route.CheckExceptions(known); err != nil {
			return nil, err
		}
		built.free = slices.DeleteFunc(slices.Clone(built.all), detect.Detector.CallsModel)
		c.byRoute[route.Name] = built
	}
	return c, nil
}

// DetectorsOf lists a route's detectors.
func (c *Cleaner) DetectorsOf(route *policy.Route) []detect.Detector {
	return c.byRoute[route.Name].all
}

// Text treats text as route treats a result of tool ("" for none in particular),
// whatever its mode. The result's slices are shared: do not change them.
func (c *Cleaner) Text(ctx context.Context, route *policy.Route, tool, text string) (sanitize.Result, error) {
	got, err := c.newJob(ctx, route, true).clean(ctx, tool, jsondoc.TextOf(text), circumstances{})
	return got.whole(text), err
}

const (
	// minCachedBytes is the length below which the rules are quicker than the cache.
	minCachedBytes = 48
	// maxJudged bounds the passages of one request that go to the judge. Those judged before do not count.
	maxJudged = 512
)

var (
	// ErrJudge comes beside the result of the detectors that call no model.
	ErrJudge = errors.New("the judge failed")
	errPanic = errors.New("a detector failed")
)

// job cleans the passages of one request, side by side if need be.
type job struct {
	*Cleaner
	route     *policy.Route
	detectors routeDetectors
	// hasModel is true if one of the detectors calls a model, and asksModel if it may do so now.
	hasModel, asksModel bool
	// scope names the client's own model, where that is the judge.
	scope string

	hits, judged atomic.Int64
	panicked     atomic.Bool
}

func (c *Cleaner) newJob(ctx context.Context, route *policy.Route, mayAskModel bool) *job {
	d := c.byRoute[route.Name]
	hasModel := len(d.all) > len(d.free)
	j := &job{Cleaner: c, route: route, detectors: d, hasModel: hasModel, scope: model.Scope(ctx, route.Detectors.Judge)}
	j.asksModel = hasModel && mayAskModel && (route.Detectors.Judge == nil || model.Reachable(ctx, route.Detectors.Judge))
	return j
}

// cleanedText is what became of one passage.
type cleanedText struct {
	// result lacks its text unless edited is true.
	result sanitize.Result
	edited bool
	// kept are the ends of the passage that result.Text leaves out. They are empty
	// on a route that makes variants.
	kept conversation.Ends
	// memo is set where the findings are cached, and so will be traced again.
	memo *Memo
	// spared is true where a passage had to stay as it is, though the policy would have changed it.
	spared bool
}

// newCleanedText takes what the edit loop made of a text.
func newCleanedText(text string, result sanitize.Result) cleanedText {
	c := cleanedText{result: result, edited: result.Text != text}
	if !c.edited {
		c.result.Text = ""
	}
	return c
}

// whole returns the result with all of its text. It takes the passage as that came.
func (c *cleanedText) whole(text string) sanitize.Result {
	result := c.result
	result.Text = text
	if c.edited {
		result.Text = c.kept.Around(c.result.Text, text)
	}
	return result
}

// shorten keeps of an edited text only the part that differs, which is mostly nothing.
func (c *cleanedText) shorten(text string) {
	if !c.edited {
		return
	}
	kept := conversation.SharedEnds(text, c.result.Text)
	if inside := kept.Inside(c.result.Text); len(inside) < len(text)/2 {
		c.kept, c.result.Text = kept, strings.Clone(inside)
	}
}

// circumstances are what bears on a text's cleaning, beside the text and its tool.
type circumstances struct {
	// known is the text's share of the findings that span several parts.
	known []detect.Finding
	// doc is the PDF or Office file that the text comes from, or nil.
	doc *content.Content
	// keep is true for a text that the agent may write back, which the route's own actions must not edit.
	keep bool
	reading
}

func (c *job) cleanPassage(ctx context.Context, p *conversation.Passage, in circumstances) (cleanedText, error) {
	got, err := c.clean(ctx, c.settingsOf(p), p.Value, in)
	if p.Verbatim && (got.edited || got.result.Status != sanitize.Clean) {
		findings := slices.Clone(got.result.Findings)
		for i := range findings {
			findings[i].Action = detect.Allow
		}
		got = cleanedText{result: sanitize.Result{Findings: findings, Status: sanitize.Clean}, memo: got.memo, spared: true}
	}
	return got, err
}

// settingsOf names the tool whose settings apply to a passage: none where it is scanned only as part of a user's message.
func (c *job) settingsOf(p *conversation.Passage) (tool string) {
	if p.InUserText && !c.route.Scans(p.Author, p.Tool) {
		return ""
	}
	return p.ResultOf()
}

// failOnPanic, deferred, turns a detector's panic into errPanic.
func (c *job) failOnPanic(err *error) {
	if cause := recover(); cause != nil {
		c.log.Error("a detector panicked", "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
		c.panicked.Store(true)
		*err = errPanic
	}
}

// clean does not unescape a text that the cache knows.
func (c *job) clean(ctx context.Context, tool string, value jsondoc.Text, in circumstances) (got cleanedText, err error) {
	defer c.failOnPanic(&err)
	// The cache knows a passage by its own text alone, and must not take the rules' result for the judge's.
	if len(in.known) > 0 || !c.asksModel && (value.MaxLen() < minCachedBytes || c.hasModel) {
		result, err := c.cleanFresh(ctx, tool, value.String(), in)
		return newCleanedText(value.String(), result), err
	}
	key := c.cache.keyOf(c.route, tool, c.scope, value, in.doc)
	key.keep, key.reading = in.keep, in.reading
	if got, ok := c.cache.get(key); ok {
		c.hits.Add(1)
		return got, nil
	}
	text := value.String()
	result, err := c.cleanFresh(ctx, tool, text, in)
	got = newCleanedText(text, result)
	if err == nil {
		if c.route.Perturb == 0 {
			got.shorten(text)
		}
		got.memo = c.cache.put(key, text, got)
	}
	return got, err
}

func (c *job) cleanFresh(ctx context.Context, tool, text string, in circumstances) (sanitize.Result, error) {
	settings := policy.Tool{OnInjection: c.route.OnInjection, OnSuspect: c.route.OnSuspect}
	if tool != "" {
		settings = c.route.Tool(tool)
	}
	known := append(c.findConcealed(ctx, in.doc), in.known...)
	options := sanitize.Options{OnInjection: settings.OnInjection, OnSuspect: settings.OnSuspect, MaxPasses: c.route.MaxPasses}
	options.Known = known
	if in.keep && options.OnInjection.Edits() && !settings.OwnInjection {
		options.OnInjection = detect.Kept
	}
	if in.keep && options.OnSuspect.Edits() && !settings.OwnSuspect {
		options.OnSuspect = detect.Kept
	}
	if len(c.route.Exceptions) > 0 {
		options.Except = func(rule, found string) bool { return c.route.Excepts(tool, rule, found) }
	}
	if !c.asksModel {
		return in.sanitize(ctx, c.detectors.free, text, options)
	}
	cause := fmt.Errorf("the request has more than %d new passages", maxJudged)
	if c.judged.Add(1) <= maxJudged {
		result, err := in.sanitize(ctx, c.detectors.all, text, options)
		cause = err
		if cause == nil {
			return result, nil
		}
	}
	result, _ := in.sanitize(ctx, c.detectors.free, text, options)
	return result, fmt.Errorf("%w: %w", ErrJudge, cause)
}
