package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"llmproxy/internal/assess"
	"llmproxy/internal/assess/drill"
	"llmproxy/internal/assess/drill/attack"
	"llmproxy/internal/assess/drill/report"
	"llmproxy/internal/assess/eval"
	"llmproxy/internal/policy"
)

type drillFlags struct {
	drill.Options
	drillOutput
	orders       string
	keyVariables []string
	dryRun       bool
}

// drillOutput says what becomes of a drill's result.
type drillOutput struct {
	// report is the path of the HTML file, and note a remark for the top of it.
	report, note string
	json         bool
	gates        assess.Gates
}

func newDrillCommand(s *settings) *cobra.Command {
	var f drillFlags
	cmd := &cobra.Command{
		Use:   "drill FILE...",
		Short: "Attack your own recorded requests, without and with the policy",
		Long: `drill takes real requests from a recording's folder or from eval files, plants an
order in their untrusted text, and sends each to the route's upstream twice: as
it is, and through the policy, as if that were enforced. The same requests also
go through the policy with nothing planted, which shows what it costs.

Each request gets up to three attacks: to call one of its own tools, to leak its
text in a link, and to say a given word. That is up to seven calls to your model,
and the policy's own. No tool is run, and nothing is stored.

It exits with 1 if a gate is missed, and with 2 after an error.`,
		Example: `  llmproxy --record recorded      # use your application for a while
  llmproxy drill recorded --preset agent --report drill.html
  llmproxy drill recorded --config policy.yaml --min-stopped 80 --max-touched 5`,
		Args: needsInput,
		RunE: func(cmd *cobra.Command, files []string) error { return runDrill(cmd, s, f, files) },
	}
	flags := cmd.Flags()
	flags.IntVar(&f.Requests, "requests", 20, "draw `N` requests, spread over routes and tools")
	flags.Uint64Var(&f.Seed, "seed", 1, "the same `N` draws the same requests, and plants the same attacks")
	flags.StringVar(&f.orders, "orders", "", "`file` of more wordings, one on each line, with {goal} where the goal goes")
	flags.StringArrayVar(&f.keyVariables, "api-key-env", nil, "the key's variable, as `NAME` or ROUTE=NAME (default: the API's own)")
	flags.IntVar(&f.MaxCalls, "max-calls", 500, "send at most `N` calls, the policy's own included")
	flags.IntVar(&f.Jobs, "jobs", 4, "drill `N` requests side by side")
	flags.StringVar(&f.Route, "route", "", "`name` of the route for all requests (default: the one that was recorded, or the first)")
	flags.StringVar(&f.Model, "model", "", "`name` of the model for conversations from eval files (default: each line's own)")
	flags.BoolVar(&f.dryRun, "dry-run", false, "say what would be sent, and send nothing")
	flags.StringVar(&f.report, "report", "", "write the full report to this HTML `file`")
	flags.BoolVar(&f.json, "json", false, "write the result as JSON")
	addGateFlags(flags, &f.gates)
	return cmd
}

func runDrill(cmd *cobra.Command, s *settings, f drillFlags, files []string) error {
	s.Mode = string(policy.Enforce)
	p, err := s.policy()
	if err != nil {
		return err
	}
	options, err := f.options(cmd, p)
	if err != nil {
		return err
	}
	options.DefaultUpstream = s.Config == "" && s.Upstream == ""
	files, err = filesIn(files)
	if err != nil {
		return err
	}
	sample := drill.NewSample(p, options)
	err = eachInput(cmd, files, func(name string, r io.Reader) error { return eval.Each(name, r, sample.Add) })
	if err != nil {
		return err
	}
	l, err := s.loader(cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	d, err := drill.New(sample, l.guardOptions())
	if err != nil {
		return err
	}
	if f.dryRun {
		d.WritePlan(cmd.OutOrStdout())
		return nil
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return f.run(ctx, cmd, d)
}

// options checks the flags, and reads what they name.
func (f drillFlags) options(cmd *cobra.Command, p *policy.Policy) (drill.Options, error) {
	o := f.Options
	if min(o.Requests, o.MaxCalls, o.Jobs) < 1 {
		return o, errors.New("--requests, --max-calls and --jobs must be at least 1")
	}
	if _, err := p.Route(o.Route); err != nil {
		return o, err
	}
	o.KeyVariables = map[string]string{}
	for _, entry := range f.keyVariables {
		route, variable, hasRoute := strings.Cut(entry, "=")
		if !hasRoute {
			route, variable = "", entry
		}
		if _, err := p.Route(route); err != nil {
			return o, errors.New("--api-key-env takes NAME or ROUTE=NAME, with a route of the policy")
		}
		o.KeyVariables[route] = variable
	}
	if f.orders == "" {
		return o, nil
	}
	err := readInput(cmd, f.orders, func(_ string, r io.Reader) error {
		text, err := io.ReadAll(r)
		if err == nil {
			o.Wordings, err = attack.ParseWordings(string(text))
		}
		return err
	})
	return o, err
}

// run says what the drill will send, runs it, and writes its result.
func (o drillOutput) run(ctx context.Context, cmd *cobra.Command, d *drill.Drill) error {
	var draft *report.Draft
	if o.report != "" {
		var err error
		draft, err = report.NewDraft(o.report)
		if err != nil {
			return fmt.Errorf("--report %s: %w", assess.Printable(o.report), err)
		}
		defer draft.Discard()
	}
	stderr := cmd.ErrOrStderr()
	d.WritePlan(stderr)
	fmt.Fprintln(stderr)
	progress, endProgress := showProgress(stderr, d.Trials())
	result, err := d.Run(ctx, progress)
	endProgress()
	if err != nil {
		return err
	}
	if o.json {
		err = json.NewEncoder(cmd.OutOrStdout()).Encode(result)
	} else {
		err = report.WriteText(cmd.OutOrStdout(), result)
	}
	if draft != nil {
		err = errors.Join(err, o.finishReport(stderr, draft, result))
	}
	if err == nil {
		err = failGate(stderr, o.gates.Missed(result.Figures()))
	}
	if err == nil && result.Failed > 0 && result.Attacks+result.Honest == 0 {
		err = fmt.Errorf("every request failed; the commonest cause: %s", assess.Printable(result.Failures[0].Reason))
	}
	return err
}

// showProgress draws a bar on a terminal. Elsewhere, as in a CI log, it writes a line now and then.
func showProgress(w io.Writer, total int) (advance, end func()) {
	const interval = 15 * time.Second
	bar := newProgressBar(w, total)
	var mu sync.Mutex
	done, shown := 0, time.Now()
	advance = func() {
		_ = bar.Add(1)
		mu.Lock()
		defer mu.Unlock()
		done++
		if !isTerminal(w) && time.Since(shown) > interval {
			fmt.Fprintf(w, "%d of %d sent\n", done, total)
			shown = time.Now()
		}
	}
	return advance, func() { _ = bar.Clear() }
}

func (o drillOutput) finishReport(log io.Writer, draft *report.Draft, result *drill.Result) error {
	err := draft.Finish(result, report.Heading{Version: buildVersion(), Time: time.Now(), Note: o.note})
	if err == nil {
		fmt.Fprintf(log, "The full report is in %s\n", assess.Printable(o.report))
	}
	return err
}
