// Command loadbench measures what llmproxy costs, beside other proxies, against
// one loopback upstream. It prints tables for docs/measurements.md. It reads
// /proc, so it needs Linux.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

// bench is one run.
type bench struct {
	ctx context.Context
	// llmproxy and litellm are programs; litellm may be "".
	llmproxy, litellm string
	// other is a second build of llmproxy, to compare with; it may be "".
	other string
	// secure puts the upstream behind TLS with HTTP/2, as providers are.
	secure bool
	slice  time.Duration
	rounds int

	corpus corpus
	// upstream is the address of the plain upstream, and target the URL that proxies get.
	upstream, target string
	// trust is the variable that lets a proxy trust the upstream's certificate.
	trust   []string
	scratch string
}

type section struct {
	name string
	run  func(*bench) error
}

func sections() []section {
	return []section{
		{"scan", (*bench).scan}, {"requests", (*bench).requests}, {"delay", (*bench).delay}, {"presets", (*bench).presets},
		{"scaling", (*bench).scaling}, {"memory", (*bench).memory}, {"limit", (*bench).limit},
	}
}

func main() {
	err := run()
	if err != nil {
		fmt.Fprintln(os.Stderr, "loadbench:", err)
		os.Exit(2)
	}
}

func run() (err error) {
	if len(os.Args) == 4 && os.Args[1] == bareCommand {
		return serveBare(os.Args[2], os.Args[3])
	}
	var b bench
	folder := flag.String("corpus", "", "`folder` of .jsonl files whose lines have text, label and lang (required)")
	only := flag.String("only", "", "`sections` to run, with commas: scan, requests, delay, presets, scaling, memory, limit (default: all)")
	flag.StringVar(&b.llmproxy, "llmproxy", "", "the `program` to measure (default: build ./cmd/llmproxy)")
	flag.StringVar(&b.litellm, "litellm", "", "LiteLLM's `program`, to measure it too")
	flag.StringVar(&b.other, "other", "", "another build's `program`, to measure it too")
	flag.BoolVar(&b.secure, "tls", false, "reach the upstream over TLS with HTTP/2; leaves out nginx and LiteLLM")
	flag.DurationVar(&b.slice, "slice", 2*time.Second, "how long one proxy is under load at a time")
	flag.IntVar(&b.rounds, "rounds", 3, "how often each figure is taken; the median counts")
	flag.Parse()
	if *folder == "" || b.rounds < 1 || b.slice <= 0 {
		return errors.New("-corpus is required, and -rounds and -slice must be above 0; see -help")
	}
	chosen, err := choose(*only)
	if err != nil {
		return err
	}
	b.corpus, err = readCorpus(*folder)
	if err != nil {
		return err
	}
	return b.run(chosen)
}

func choose(only string) ([]section, error) {
	all := sections()
	if only == "" {
		return all, nil
	}
	var chosen []section
	for name := range strings.SplitSeq(only, ",") {
		i := slices.IndexFunc(all, func(s section) bool { return s.name == name })
		if i < 0 {
			return nil, fmt.Errorf("-only: there is no section %q; see -help", name)
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

func (b *bench) run(chosen []section) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	b.ctx = ctx
	b.scratch, err = os.MkdirTemp("", "loadbench")
	if err != nil {
		return err
	}
	defer os.RemoveAll(b.scratch)
	if b.llmproxy == "" {
		b.llmproxy = filepath.Join(b.scratch, "llmproxy")
		out, err := exec.CommandContext(ctx, "go", "build", "-o", b.llmproxy, "llmproxy/cmd/llmproxy").CombinedOutput()
		if err != nil {
			return fmt.Errorf("build llmproxy: %w\n%s", err, out)
		}
	}
	upstream := httptest.NewServer(http.HandlerFunc(answerAtOnce))
	defer upstream.Close()
	b.upstream, b.target = upstream.Listener.Addr().String(), upstream.URL
	if b.secure {
		secure, err := b.serveTLS(answerAtOnce)
		if err != nil {
			return err
		}
		defer secure.Close()
		b.target = secure.URL
	}

	fmt.Printf("%s, %d cores, %d honest texts, median of %d rounds\n", runtime.Version(), runtime.NumCPU(), len(b.corpus.all), b.rounds)
	for _, s := range chosen {
		err := s.run(b)
		if err != nil {
			return fmt.Errorf("%s: %w", s.name, err)
		}
	}
	return nil
}

// table starts a Markdown table whose columns, but the first, hold numbers.
func table(columns ...string) {
	fmt.Printf("\n| %s |\n|---|%s\n", strings.Join(columns, " | "), strings.Repeat("--:|", len(columns)-1))
}

func median(values []float64) float64 { return quantile(values, 0.5) }

func quantile(values []float64, q float64) float64 {
	return slices.Sorted(slices.Values(values))[int(q*float64(len(values)))]
}
