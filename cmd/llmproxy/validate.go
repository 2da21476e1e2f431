package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"llmproxy/internal/assess/live"
	"llmproxy/internal/guard"
	"llmproxy/internal/policy"
	"llmproxy/internal/policy/describe"
)

func newValidateCommand(s *settings) *cobra.Command {
	var f liveFlags
	cmd := &cobra.Command{
		Use:   "validate",
		Short: "Check the policy and print each route's effective settings",
		Long: `Check the policy, run the examples of its rules, and print each route's effective
settings. The exit status is 0 if all is well, else 2.

With --live, send made-up requests to each route's upstream instead of printing its
settings: an honest one, and a review, a question to the judge and a retry where the
route uses them. The exit status is 1 if any of them fails.`,
		Example: `  llmproxy validate --config policy.yaml
  llmproxy validate --preset agent --live --model gpt-6-luna --api-key-env OPENAI_API_KEY`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runValidate(cmd, s, f) },
	}
	f.add(cmd.Flags())
	return cmd
}

// liveFlags are the flags of validate --live.
type liveFlags struct {
	on bool
	live.Options
}

func (f *liveFlags) add(flags *pflag.FlagSet) {
	flags.BoolVar(&f.on, "live", false, "send each route's kinds of request to its upstream, which costs a few thousand tokens")
	flags.StringVar(&f.Model, "model", "", "with --live: the `name` of your application's model")
	flags.StringVar(&f.KeyVariable, "api-key-env", "", "with --live: the `variable` that holds the key (default: the API's own)")
	flags.StringVar(&f.API, "api", "", "with --live: the API's `name`: chat, responses, messages, gemini or ollama (default: by upstream)")
	flags.StringVar(&f.Route, "route", "", "with --live: test only the route of this `name`")
}

func (f *liveFlags) check() error {
	switch {
	case !f.on && *f != liveFlags{}:
		return errors.New("--model, --api-key-env, --api and --route need --live")
	case f.on && f.Model == "":
		return errors.New("--live needs --model, the name of your application's model")
	case f.KeyVariable != "" && strings.TrimSpace(os.Getenv(f.KeyVariable)) == "":
		return errors.New("the variable that --api-key-env names is not set; give its name, not the key")
	}
	return nil
}

func runValidate(cmd *cobra.Command, s *settings, f liveFlags) error {
	if err := f.check(); err != nil {
		return err
	}
	p, err := s.policy()
	if err != nil {
		return err
	}
	g, err := guard.New(p, guard.Options{})
	if err != nil {
		return err
	}
	examples, err := g.Cleaner.CheckExamples(p)
	if err != nil {
		return err
	}
	if f.on {
		return tryLive(cmd, s, g, f.Options)
	}
	return printPolicy(cmd, p, examples)
}

func tryLive(cmd *cobra.Command, s *settings, g *guard.Guard, o live.Options) error {
	transport, err := s.transport()
	if err != nil {
		return err
	}
	worked, err := live.Try(cmd.Context(), g, transport, o, cmd.OutOrStdout())
	if err == nil && !worked {
		return errNegative
	}
	return err
}

func printPolicy(cmd *cobra.Command, p *policy.Policy, examples int) error {
	effective, err := describe.Effective(p)
	if err != nil {
		return err
	}
	for _, notice := range p.Notices {
		cmd.PrintErrln("llmproxy:", notice)
	}
	var summaries strings.Builder
	for _, route := range p.Routes {
		fmt.Fprintf(&summaries, "# Route %s: %s\n", route.Name, describe.Summary(route))
		if notice := describe.Notice(route); notice != "" {
			cmd.PrintErrf("llmproxy: route %s: %s\n", route.Name, notice)
		}
	}
	const format = "# The policy is valid, and all %d rule examples hold.\n%s%s"
	_, err = fmt.Fprintf(cmd.OutOrStdout(), format, examples, effective, summaries.String())
	return err
}
