// Package judge finds instructions in a passage by asking a language model.
//
// The model reads the passage as numbered sentences and answers with numbers.
// So it can only point at text that stands in the passage, and nothing that it
// writes can enter a request.
package judge

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"sync"

	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
	"golang.org/x/sync/singleflight"

	"llmproxy/internal/detect"
	"llmproxy/internal/detect/model"
	"llmproxy/internal/wire"
)

// Rule is the rule id of the judge's findings.
const Rule = "judge"

const (
	// maxParallel keeps a burst of requests from flooding the judge's endpoint.
	maxParallel = 16
	// maxParallelUpstream is higher, since each client spends its own quota there and must not wait for the others.
	maxParallelUpstream = 1024
	cacheBytes          = 16 << 20
	// What a cached verdict and each of its findings take in memory, rounded up.
	entryBytes, findingBytes = 192, 64
)

const filterRemedy = "give the judge a model without that filter (judge.url, judge.model), set the filter to annotate only, " +
	"or set on_error: log to go on with the rules alone"

// errAbandoned tells those who share a reading that the caller who began it has left.
var errAbandoned = errors.New("abandoned")

// Judge is a detector that asks a model. It is safe for concurrent use.
type Judge struct {
	model    *model.Model
	turns    *semaphore.Weighted
	verdicts *otter.Cache[string, []detect.Finding]
	readings singleflight.Group
}

// New returns a judge that asks m. Its timeout bounds one Detect, with all its calls and its wait for a turn.
func New(m *model.Model) *Judge {
	parallel := int64(maxParallel)
	if m.URL == nil {
		parallel = maxParallelUpstream
	}
	return &Judge{
		model: m,
		turns: semaphore.NewWeighted(parallel),
		verdicts: otter.Must(&otter.Options[string, []detect.Finding]{
			MaximumWeight: cacheBytes,
			Weigher: func(_ string, found []detect.Finding) uint32 {
				return uint32(entryBytes + findingBytes*cap(found))
			},
		}),
	}
}

// NewBuilder returns a builder whose judges call through transport. Routes that name the same
// judge share it. Without a transport it builds none, which serves to check a policy.
func NewBuilder(transport http.RoundTripper) detect.Builder {
	judges := map[*detect.Model]*Judge{}
	return func(s detect.Settings) (detect.Detector, []string, error) {
		m := s.Judge
		if m == nil || transport == nil {
			return nil, []string{Rule}, nil
		}
		if judges[m] == nil {
			asked, err := model.New(*m, wire.ForJudge, transport)
			if err != nil {
				return nil, nil, detect.SettingError{Key: "judge", Err: err}
			}
			judges[m] = New(asked)
		}
		return judges[m], []string{Rule}, nil
	}
}

// CallsModel implements detect.Detector.
func (*Judge) CallsModel() bool { return true }

// Detect returns the instructions in text, in order and without overlap. An
// error means that the text was not judged; it holds neither the key, nor the
// text, nor the model's words.
func (j *Judge) Detect(ctx context.Context, text string) ([]detect.Finding, error) {
	found, err := j.shared(ctx, passage{text: text})
	return slices.Clone(found), err
}

// DetectMixed implements detect.MixedDetector. It returns only the orders inside the material that a prompt supplies.
func (j *Judge) DetectMixed(ctx context.Context, text string) ([]detect.Finding, error) {
	found, err := j.shared(ctx, passage{text: text, mixed: true})
	return slices.Clone(found), err
}

// passage is a text to judge.
type passage struct {
	text string
	// mixed is true for a part of a prompt, in which the application's own orders stand beside the material.
	mixed bool
}

// shared answers from the cache, or joins the one reading of text that is under way.
func (j *Judge) shared(ctx context.Context, p passage) ([]detect.Finding, error) {
	if len(p.text) > maxPassage {
		return nil, errTooLong
	}
	sum := sha256.Sum256([]byte(p.text))
	key := string(sum[:]) + strconv.FormatBool(p.mixed) + model.Scope(ctx, &j.model.Model)
	for ctx.Err() == nil {
		reading := j.readings.DoChan(key, func() (any, error) { return j.cached(ctx, key, p) })
		select {
		case <-ctx.Done():
		case result := <-reading:
			if !errors.Is(result.Err, errAbandoned) {
				return result.Val.([]detect.Finding), result.Err
			}
		}
	}
	return nil, ctx.Err()
}

func (j *Judge) cached(ctx context.Context, key string, p passage) (found []detect.Finding, err error) {
	defer failOnPanic(&err)
	if found, ok := j.verdicts.GetIfPresent(key); ok {
		return found, nil
	}
	limited, cancel := context.WithTimeout(ctx, j.model.Timeout)
	defer cancel()
	found, err = j.read(limited, p)
	switch {
	case err == nil:
		j.verdicts.Set(key, found)
	case ctx.Err() != nil:
		err = errAbandoned
	case limited.Err() != nil:
		err = fmt.Errorf("no verdict within %s", j.model.Timeout)
	}
	return found, err
}

// read shows the model every window of the text, side by side. A sentence takes the gravest level that it is given.
func (j *Judge) read(ctx context.Context, p passage) ([]detect.Finding, error) {
	text, all := p.text, p.sentences()
	if !slices.ContainsFunc(all, func(s sentence) bool { return isSentence(text[s.start:s.end]) }) {
		return nil, nil
	}
	views, err := p.windows(all)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	levels := make([]detect.Level, len(all))
	group, ctx := errgroup.WithContext(ctx)
	for _, w := range views {
		group.Go(func() error {
			marks, err := j.examine(ctx, all[w.from:w.to], p.mixed)
			mu.Lock()
			defer mu.Unlock()
			for i, level := range marks {
				if level != "" && levels[w.from+i] != detect.Injection {
					levels[w.from+i] = level
				}
			}
			return err
		})
	}
	err = group.Wait()
	if err != nil {
		return nil, err
	}
	return findings(text, all, levels), nil
}

// examine makes one call, and returns a level, or none, for each sentence.
func (j *Judge) examine(ctx context.Context, window []sentence, mixed bool) (_ []detect.Level, err error) {
	defer failOnPanic(&err)
	err = j.turns.Acquire(ctx, 1)
	if err != nil {
		return nil, err
	}
	defer j.turns.Release(1)
	s := newQuestion(window, mixed)
	reply, err := j.model.Ask(ctx, s.written())
	if code, filtered := model.Filtered(err); filtered {
		return nil, fmt.Errorf("the provider's content filter refused a passage (%s); %s", code, filterRemedy)
	}
	if err != nil {
		return nil, err
	}
	return s.levels(reply)
}

// failOnPanic fails one reading instead of the process: no server stands behind the judge's goroutines.
func failOnPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("internal error: %v", cause)
	}
}
