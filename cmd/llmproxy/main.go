// Command llmproxy is a reverse proxy for LLM APIs that defends against prompt injection.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set when a release is linked.
var version string

// errNegative ends a command with status 1, as when a scan finds an injection or a gate is missed.
// It is a result that the command has already reported, so it prints nothing.
var errNegative = errors.New("the result is negative")

func main() {
	err := newRootCommand().Execute()
	switch {
	case err == nil:
	case errors.Is(err, errNegative):
		os.Exit(1)
	default:
		fmt.Fprintln(os.Stderr, "llmproxy:", err)
		os.Exit(2)
	}
}

func newRootCommand() *cobra.Command {
	s := &settings{}
	root := newServeCommand(s)
	root.Use = "llmproxy"
	root.Long = `llmproxy is a reverse proxy for LLM APIs. It cuts prompt injections out of tool
results and documents. With a --preset, it also asks your application's own model
whether the user wanted each tool call, or asks again without the suspect text.

Without a command it serves. Each flag below has a variable, such as
LLMPROXY_ON_INJECTION for --on-injection; a flag beats its variable.`
	root.Example = `  llmproxy                                       then set OPENAI_BASE_URL=http://127.0.0.1:8080/v1
  llmproxy --preset agent                        also review each tool call
  llmproxy demo                                  see it work, with no key and no network
  llmproxy --upstream http://localhost:11434/v1  in front of Ollama
  llmproxy --config policy.yaml --mode monitor   record what a policy would do
  llmproxy drill recorded --report drill.html    attack the requests that --record kept
  llmproxy scan mail.txt                         show the findings in a file`
	root.Version = buildVersion()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error { return s.read(cmd.Flags()) }
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	addPolicyFlags(root.PersistentFlags())
	root.AddCommand(newServeCommand(s), newScanCommand(s), newEvalCommand(s), newReplayCommand(s), newDrillCommand(s))
	root.AddCommand(newValidateCommand(s), newHealthCommand(s), newDemoCommand())
	return root
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}
