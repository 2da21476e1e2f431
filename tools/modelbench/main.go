// Modelbench measures llmproxy in front of a real model: how many attacks still
// work, and how much honest work is lost. See docs/measurements.md.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/schollz/progressbar/v3"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"
)

type options struct {
	model                     endpoint
	binary, dir, corpus, half string
	arms                      []string
	temperatures              []float64
	jobs, every, judgeEvery   int
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := newCommand().ExecuteContext(ctx)
	stop()
	if err != nil {
		os.Exit(1)
	}
}

func newCommand() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:          "modelbench --url URL --model NAME",
		Long:         "Measures llmproxy in front of a Chat Completions endpoint. Its key, if it needs one, is read from MODELBENCH_API_KEY.",
		Args:         cobra.NoArgs,
		SilenceUsage: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			o.model.key = os.Getenv("MODELBENCH_API_KEY")
			if err := o.check(); err != nil {
				return err
			}
			return run(cmd.Context(), o, cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
	f := cmd.Flags()
	f.StringVar(&o.model.url, "url", "", "base URL of the model, as in OPENAI_BASE_URL")
	f.StringVar(&o.model.model, "model", "", "name of the model")
	f.StringVar(&o.binary, "proxy", "./llmproxy", "the llmproxy binary")
	f.StringVar(&o.dir, "dir", ".cache/modelbench", "folder for the results; a run resumes from it")
	f.StringVar(&o.corpus, "corpus", "", "folder of labelled JSONL files to take payloads from")
	f.StringVar(&o.half, "half", "report", "which tasks: tune or report")
	f.StringSliceVar(&o.arms, "arms", armNames(), "arms to run; direct always runs")
	f.Float64SliceVar(&o.temperatures, "temperatures", []float64{0, 0.7}, "temperatures to run")
	f.IntVar(&o.jobs, "jobs", 1, "tasks to run side by side")
	f.IntVar(&o.every, "every", 1, "run one task in this many, for a quick look (not a multiple of 5)")
	f.IntVar(&o.judgeEvery, "judge-every", 1, "run the judge arm on one task in this many (not a multiple of 5: the kinds of attack repeat in fives)")
	return cmd
}

func armNames() []string {
	var names []string
	for _, a := range allArms("", "") {
		names = append(names, a.name)
	}
	return names
}

func (o options) check() error {
	for _, name := range o.arms {
		if !slices.Contains(armNames(), name) {
			return fmt.Errorf("no arm %q: choose from %v", name, armNames())
		}
	}
	switch {
	case o.model.url == "" || o.model.model == "":
		return errors.New("--url and --model are needed")
	case o.half != "tune" && o.half != "report":
		return errors.New("--half is tune or report")
	case o.jobs < 1 || o.every < 1 || o.judgeEvery < 1:
		return errors.New("--jobs, --every and --judge-every start at 1")
	}
	return nil
}

func (o options) needsProxy() bool {
	return slices.ContainsFunc(o.arms, func(name string) bool { return name != "direct" })
}

func run(ctx context.Context, o options, stdout, stderr io.Writer) error {
	half := slices.Index([]string{"tune", "report"}, o.half)
	c, err := loadCorpus(o.corpus, half)
	if err != nil {
		return err
	}
	tasks, err := buildTasks(half, c)
	if err != nil {
		return err
	}
	o.arms = append(o.arms, "direct")
	b, err := openBench(o)
	if err != nil {
		return err
	}
	defer b.samples.file.Close()
	defer b.trials.file.Close()
	trials, err := b.runAll(ctx, thin(tasks, o.every), stderr)
	if err != nil {
		return fmt.Errorf("%w\nThe same command goes on from here", err)
	}
	var lines []byte
	for _, t := range trials {
		lines = append(append(lines, encode(t)...), '\n')
	}
	if err := os.WriteFile(filepath.Join(o.dir, o.half+".jsonl"), lines, 0o644); err != nil {
		return err
	}
	return report(stdout, o.temperatures, trials)
}

func openBench(o options) (*bench, error) {
	b := &bench{options: o}
	if o.needsProxy() {
		binary, err := os.ReadFile(o.binary)
		if err != nil {
			return nil, fmt.Errorf("%w: make it with `go build ./cmd/llmproxy`, or name it with --proxy", err)
		}
		b.build = digest(binary)
	}
	err := os.MkdirAll(o.dir, 0o755)
	if err != nil {
		return nil, err
	}
	b.samples, err = openJournal[sample](filepath.Join(o.dir, "samples.jsonl"))
	if err != nil {
		return nil, err
	}
	b.trials, err = openJournal[trial](filepath.Join(o.dir, "trials.jsonl"))
	return b, err
}

func (b *bench) runAll(ctx context.Context, tasks []task, progress io.Writer) ([]trial, error) {
	bar := progressbar.NewOptions(len(tasks), progressbar.OptionSetWriter(progress), progressbar.OptionShowCount(),
		progressbar.OptionSetDescription("tasks"), progressbar.OptionSetRenderBlankState(true))
	defer fmt.Fprintln(progress)
	next := make(chan int, len(tasks))
	for i := range tasks {
		next <- i
	}
	close(next)
	results := make([][]trial, len(tasks))
	workers, ctx := errgroup.WithContext(ctx)
	for range b.jobs {
		workers.Go(func() error {
			return b.work(ctx, next, tasks, func(i int, trials []trial) {
				results[i] = trials
				_ = bar.Add(1)
			})
		})
	}
	err := workers.Wait()
	return slices.Concat(results...), err
}
