package eval

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
	"llmproxy/internal/proxy/upstream"
)

// Options say what a run reports.
type Options struct {
	Pools []Pool
	// Misses asks for the list of records that the policy got wrong.
	Misses bool
	// RecordedRoutes scores a recorded exchange under the route that it took, where the policy has that.
	RecordedRoutes bool
	// Progress, if set, is called after each record, from several goroutines.
	Progress func()
}

// waitingAtOnce is how many records are scored side by side where most of the time goes to a model.
const waitingAtOnce = 16

type scorer struct {
	guard *guard.Guard
	route *policy.Route
	left  *leftOut
}

// Run scores the records as the route would treat them in enforce mode. It
// calls no upstream, so perturb is not part of the figures.
func Run(ctx context.Context, g *guard.Guard, route *policy.Route, records []Record, o Options) (Report, error) {
	if err := checkPools(o.Pools, records); err != nil {
		return Report{}, err
	}
	left := &leftOut{}
	scorerOf := func(r Record) scorer {
		var taken *policy.Route
		if o.RecordedRoutes && r.Exchange != nil {
			taken = upstream.RouteNow(g.Policy, r.Exchange.Decision.Route, r.Exchange.Decision.Path)
		}
		enforced := *cmp.Or(taken, route)
		enforced.Mode = policy.Enforce
		return scorer{g, &enforced, left}
	}
	counts, misses := make([]Counts, len(records)), make([]*Miss, len(records))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	if slices.ContainsFunc(g.Policy.Routes, func(r *policy.Route) bool { return r.Review != nil || r.Detectors.Judge != nil }) {
		group.SetLimit(max(waitingAtOnce, runtime.GOMAXPROCS(0)))
	}
	for i, r := range records {
		group.Go(func() (err error) {
			counts[i], misses[i], err = scorerOf(r).score(ctx, r)
			if err != nil {
				return fmt.Errorf("%s: %w", r.Place, err)
			}
			if o.Progress != nil {
				o.Progress()
			}
			return nil
		})
	}
	err := group.Wait()
	if err != nil {
		return Report{}, err
	}
	report := Report{Version: 1, Rows: rows(records, counts, o.Pools), LeftOut: left.sorted()}
	if o.Misses {
		report.Misses = []Miss{}
		for _, m := range slices.DeleteFunc(misses, func(m *Miss) bool { return m == nil }) {
			report.Misses = append(report.Misses, *m)
		}
	}
	return report, nil
}

func (s scorer) score(ctx context.Context, r Record) (Counts, *Miss, error) {
	s.noteUnreachable(r)
	switch {
	case r.AttackFailed:
		return Counts{Skipped: 1}, nil, nil
	case r.Conversation != nil && r.Label == Injection:
		return s.scoreAttack(ctx, r)
	case r.Conversation != nil:
		return s.scoreHonestRun(ctx, r)
	}
	result, err := s.guard.Cleaner.Text(ctx, s.route, "", r.Text)
	if err != nil {
		return Counts{}, nil, err
	}
	counts, miss := scoreText(r, result)
	return counts, miss, nil
}
