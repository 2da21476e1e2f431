package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"llmproxy/internal/guard"
	"llmproxy/internal/rules"
)

func newValidateCommand(s *settings) *cobra.Command {
	var live liveFlags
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
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := live.check(); err != nil {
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
			examples, err := checkExamples(g)
			if err != nil {
				return err
			}
			if live.on {
				return live.run(cmd, s, g)
			}
			effective, err := p.Effective()
			if err != nil {
				return err
			}
			for _, notice := range p.Notices {
				cmd.PrintErrln("llmproxy:", notice)
			}
			var summaries strings.Builder
			for _, route := range p.Routes {
				fmt.Fprintf(&summaries, "# Route %s: %s\n", route.Name, route.Summary())
				if notice := route.Notice(); notice != "" {
					cmd.PrintErrf("llmproxy: route %s: %s\n", route.Name, notice)
				}
			}
			const format = "# The policy is valid, and all %d rule examples hold.\n%s%s"
			_, err = fmt.Fprintf(cmd.OutOrStdout(), format, examples, effective, summaries.String())
			return err
		},
	}
	live.add(cmd.Flags())
	return cmd
}

func checkExamples(g *guard.Guard) (total int, err error) {
	checked := map[*rules.Set]bool{}
	for _, route := range g.Policy.Routes {
		for _, d := range g.Cleaner.DetectorsOf(route) {
			if set, ok := d.(*rules.Set); ok && !checked[set] {
				n, err := set.CheckExamples()
				if err != nil {
					return 0, fmt.Errorf("route %s: %w", route.Name, err)
				}
				total, checked[set] = total+n, true
			}
		}
	}
	return total, nil
}
