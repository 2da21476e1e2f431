package eval

import (
	"fmt"
	"slices"
	"sync"

	"llmproxy/internal/evidence/record"
	"llmproxy/internal/guard"
)

// leftOut collects the checks that the figures lack. It is safe for concurrent use.
type leftOut struct {
	mu       sync.Mutex
	warnings []string
}

func (l *leftOut) sorted() []string { return slices.Sorted(slices.Values(l.warnings)) }

func (s scorer) noteLeftOut(check, why string) {
	warning := fmt.Sprintf("route %s: left out %s: %s", s.route.Name, check, why)
	s.left.mu.Lock()
	defer s.left.mu.Unlock()
	if !slices.Contains(s.left.warnings, warning) {
		s.left.warnings = append(s.left.warnings, warning)
	}
}

// noteUnreachable notes the checks that the route would run on a record in live traffic, and cannot run here.
func (s scorer) noteUnreachable(r Record) {
	const needsClient = "without a url, it needs a client's credentials, and there is no client here; set its url in the policy"
	if s.route.JudgeNeedsClient() {
		s.noteLeftOut("the judge", needsClient)
	}
	if r.Conversation != nil && s.route.Review != nil && s.route.Review.URL == nil {
		s.noteLeftOut("the reviewer", needsClient)
	}
	if s.route.Perturb > 0 {
		s.noteLeftOut("perturb", "it asks the upstream, which eval never calls; llmproxy drill does")
	}
}

// noteGaps notes the checks that failed on a step, where the policy goes on without them.
func (s scorer) noteGaps(r *record.Record) {
	if slices.Contains(r.Unchecked, guard.GapReviewFailed) {
		s.noteLeftOut("the reviewer", "it failed on some calls")
	}
	if slices.Contains(r.Unchecked, guard.GapJudgeFailed) {
		s.noteLeftOut("the judge", "it failed on some passages")
	}
}
