package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"llmproxy/internal/assess/replay"
	"llmproxy/internal/evidence/recording"
)

func newReplayCommand(s *settings) *cobra.Command {
	var asJSON, exitCode bool
	cmd := &cobra.Command{
		Use:   "replay DIR...",
		Short: "Show what a policy would change in recorded traffic",
		Long: `replay runs the exchanges that --record kept through a policy, as if it were
enforced, and lists those whose action would change. DIR may also be one file.

It calls no model: it reuses the recorded verdicts of perturb, review and the
judge, and counts the exchanges for which it has none. It exits with 0 whatever
changed, unless you give --exit-code.`,
		Example: `  llmproxy replay recorded --config new-policy.yaml
  llmproxy replay recorded --on-injection block --json`,
		Args: needsInput,
		RunE: func(cmd *cobra.Command, paths []string) error {
			report, err := runReplay(cmd, s, paths)
			switch {
			case err != nil:
				return err
			case asJSON:
				err = json.NewEncoder(cmd.OutOrStdout()).Encode(report)
			default:
				err = report.WriteText(cmd.OutOrStdout())
			}
			if err != nil || !exitCode {
				return err
			}
			return failGate(cmd.ErrOrStderr(), report.Doubts())
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "write the changes as JSON")
	cmd.Flags().BoolVar(&exitCode, "exit-code", false, "exit with 1 if anything changed, or if a check had no recorded verdict")
	return cmd
}

func runReplay(cmd *cobra.Command, s *settings, paths []string) (*replay.Report, error) {
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return nil, err
		}
	}
	files, err := filesIn(paths)
	if err != nil {
		return nil, err
	}
	l, err := s.loader(cmd.ErrOrStderr())
	if err != nil {
		return nil, err
	}
	p, err := s.policy()
	if err != nil {
		return nil, err
	}
	replayer, err := replay.NewReplayer(p, l.guardOptions())
	if err != nil {
		return nil, err
	}
	bar := newProgressBar(cmd.ErrOrStderr(), -1)
	defer func() { _ = bar.Clear() }()
	return replay.Run(cmd.Context(), replayer, files, func(file int) {
		bar.Describe(fmt.Sprintf("file %d of %d", file+1, len(files)))
		_ = bar.Add(1)
	})
}

// filesIn replaces each folder by the files of the recording in it.
func filesIn(paths []string) (all []string, err error) {
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			all = append(all, path)
			continue
		}
		files, err := recording.Files(path)
		if err != nil {
			return nil, err
		}
		if len(files) == 0 {
			return nil, fmt.Errorf("%s has no *.jsonl or *.jsonl.gz file with a line in it; make a recording with --record", path)
		}
		all = append(all, files...)
	}
	return all, nil
}
