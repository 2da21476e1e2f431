package replay

import (
	"context"
	"slices"
	"strings"
	"sync"

	"llmproxy/internal/check"
	"llmproxy/internal/check/review"
	"llmproxy/internal/clean"
	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/detect/judge"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/evidence/recording"
	"llmproxy/internal/guard"
)

// replayed is a recorded exchange. It answers in place of every model.
type replayed struct {
	recording.Exchange
	mu    sync.Mutex
	lacks []Lack
}

// replayedKey holds it in a context, for the judge.
type replayedKey struct{}

func (r *replayed) lack(what Lack) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.lacks = record.AppendNew(r.lacks, what)
}

// review is a guard.Reviewer.
func (r *replayed) review(_ context.Context, call conversation.Call, _ review.Question) (review.Verdict, error) {
	hash := record.CallHash(call)
	i := slices.IndexFunc(r.Decision.Reviewed, func(v record.Verdict) bool { return v.Call == hash })
	if i < 0 {
		r.lack(LacksReview)
		return review.Verdict{}, guard.ErrNotAsked
	}
	recorded := r.Decision.Reviewed[i]
	if recorded.Verdict == "" {
		return review.Verdict{}, errFailedThen
	}
	return review.Verdict{Verdict: recorded.Verdict, Reason: recorded.Reason}, nil
}

// approved reports whether the user had approved a call. The code cannot be checked again, since the credential is not recorded.
func (r *replayed) approved(call conversation.Call) bool {
	return slices.ContainsFunc(r.Decision.Calls, func(c check.Objection) bool {
		sameCall := c.Tool == conversation.Clip(call.Name, conversation.MaxName) && strings.HasPrefix(call.Arguments, c.Arguments)
		return c.Check == check.Approved && sameCall
	})
}

// hasJudged reports whether the judge's verdict on each scanned passage is known. A rule's finding may have
// covered one of the judge's, so that verdict is unknown where the rule no longer finds anything.
func (r *replayed) hasJudged(cleaned *clean.Result) bool {
	for key, now := range recording.FindingsByText(cleaned) {
		then, known := r.Judged[key]
		if !known || slices.ContainsFunc(then, func(old detect.Finding) bool {
			overlaps := func(f detect.Finding) bool { return f.Start < old.End && old.Start < f.End }
			return old.Rule != judge.Rule && !slices.ContainsFunc(now, overlaps)
		}) {
			return false
		}
	}
	return true
}

// recordedJudge is the detector that repeats what the judge found, or its failure.
type recordedJudge struct{}

func buildRecordedJudge(s detect.Settings) (detect.Detector, []string, error) {
	if s.Judge == nil {
		return nil, nil, nil
	}
	return recordedJudge{}, nil, nil
}

func (recordedJudge) CallsModel() bool { return true }

func (j recordedJudge) DetectMixed(ctx context.Context, text string) ([]detect.Finding, error) {
	return j.Detect(ctx, text)
}

func (recordedJudge) Detect(ctx context.Context, text string) (found []detect.Finding, _ error) {
	past := ctx.Value(replayedKey{}).(*replayed)
	if strings.HasPrefix(past.Decision.Reason, clean.ErrJudge.Error()) || slices.Contains(past.Decision.Unchecked, guard.GapJudgeFailed) {
		return nil, errFailedThen
	}
	for _, f := range past.Judged[recording.TextKey(text)] {
		if f.Rule == judge.Rule && 0 <= f.Start && f.Start < f.End && f.End <= len(text) {
			found = append(found, f)
		}
	}
	return found, nil
}
