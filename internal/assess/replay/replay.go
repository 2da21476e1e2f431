// Package replay runs a recording through a policy, and reports the exchanges whose action would change.
package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"llmproxy/internal/conversation"
	"llmproxy/internal/detect"
	"llmproxy/internal/evidence/record"
	"llmproxy/internal/evidence/recording"
	"llmproxy/internal/policy"
)

// Report is the result of a replay.
type Report struct {
	Version   int      `json:"version"`
	Exchanges int      `json:"exchanges"`
	Changed   []Change `json:"changed"`
	// Incomplete counts the exchanges that lacked something that the policy needs, by what they lacked.
	Incomplete map[Lack]int `json:"incomplete,omitempty"`
	// Damaged counts the lines that could not be read.
	Damaged int `json:"damaged,omitempty"`

	mu sync.Mutex
}

// Doubts lists the reasons not to say that nothing would change.
func (r *Report) Doubts() (doubts []string) {
	if r.Exchanges == 0 {
		doubts = append(doubts, "the recording has no exchange")
	}
	if len(r.Changed) > 0 {
		doubts = append(doubts, fmt.Sprintf("%d of %d exchanges would change", len(r.Changed), r.Exchanges))
	}
	if r.Incomplete[LacksJudge]+r.Incomplete[LacksPerturb]+r.Incomplete[LacksReview] > 0 {
		doubts = append(doubts, "the recording lacks verdicts of the judge, perturb or review that the policy needs")
	}
	return doubts
}

// Change is an exchange whose action would change. Both actions are as if enforced.
type Change struct {
	ID  string        `json:"id"`
	Was record.Action `json:"was"`
	Now record.Action `json:"now"`

	time  time.Time
	route string
	// rules are the rules and checks that act in only one of the two decisions, and tools the tools that they act on.
	rules, tools []string
}

// Run replays the files. It holds only a few exchanges at a time. progress is called for each, with the index of its file.
func Run(ctx context.Context, replayer *Replayer, files []string, progress func(file int)) (*Report, error) {
	report := &Report{Version: 1, Changed: []Change{}, Incomplete: map[Lack]int{}}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range files {
		err := recording.EachLine(file, func(number int, line []byte) error {
			e, err := recording.Parse(line)
			if errors.Is(err, recording.ErrDamaged) {
				report.Damaged++
				return nil
			} else if err != nil {
				return err
			}
			progress(i)
			group.Go(func() error {
				now, lacks, err := replayer.Replay(ctx, e)
				if err != nil {
					return fmt.Errorf("%s:%d: %w", file, number, err)
				}
				report.add(e.Decision, now, lacks)
				return nil
			})
			return ctx.Err()
		})
		if errors.Is(err, recording.ErrDamaged) {
			report.Damaged++
		} else if err != nil {
			return nil, cmp.Or(group.Wait(), fmt.Errorf("%s: %w", file, err))
		}
	}
	err := group.Wait()
	if err != nil {
		return nil, err
	}
	if report.Exchanges == 0 && report.Damaged > 0 {
		return nil, errors.New("no line is a recorded exchange; make a recording with --record, and give labelled texts to eval")
	}
	slices.SortFunc(report.Changed, func(a, b Change) int { return cmp.Or(a.time.Compare(b.time), cmp.Compare(a.ID, b.ID)) })
	return report, nil
}

func (r *Report) add(was, now *record.Record, lacks []Lack) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.Exchanges++
	for _, lack := range lacks {
		r.Incomplete[lack]++
	}
	c := Change{
		ID:    was.ID,
		Was:   was.Enforced(),
		Now:   now.Enforced(),
		time:  was.Time,
		route: cmp.Or(now.Route, was.Route),
	}
	if c.Was != c.Now {
		c.rules, c.tools = differences(causesOf(was), causesOf(now))
		r.Changed = append(r.Changed, c)
	}
}

// cause is a rule or check that acted on a tool's result or call.
type cause struct{ rule, tool, action string }

func causesOf(r *record.Record) map[cause]bool {
	causes := map[cause]bool{}
	for _, f := range r.Findings {
		if f.Action.Edits() || f.Action == detect.Block {
			causes[cause{f.Rule, f.Tool, string(f.Action)}] = true
		}
	}
	for _, call := range r.Calls {
		if call.Action != policy.Log && call.Retry == 0 {
			causes[cause{call.Check, call.Tool, string(call.Action)}] = true
		}
	}
	// These codes only repeat what the findings and calls say.
	repeats := []string{conversation.CodeInjection, conversation.CodeUngrounded, conversation.CodeUnrequested, conversation.CodeWriteBack}
	if r.Enforced() == record.Blocked && !slices.Contains(repeats, r.Code) {
		causes[cause{rule: r.Code}] = true
	}
	return causes
}

func differences(was, now map[cause]bool) (rules, tools []string) {
	for _, c := range slices.AppendSeq(slices.Collect(maps.Keys(was)), maps.Keys(now)) {
		if was[c] != now[c] {
			rules = append(rules, c.rule)
			if c.tool != "" {
				tools = append(tools, c.tool)
			}
		}
	}
	slices.Sort(rules)
	slices.Sort(tools)
	return slices.Compact(rules), slices.Compact(tools)
}
