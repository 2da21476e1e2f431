package main

import (
	"fmt"
	"io"

	"github.com/spf13/pflag"

	"llmproxy/internal/assess"
)

func addGateFlags(flags *pflag.FlagSet, gates *assess.Gates) {
	flags.Var(&gates.MinStopped, "min-stopped", "exit with 1 if under `PCT` percent of the attacks are stopped, or none can be measured")
	flags.Var(&gates.MaxTouched, "max-touched", "exit with 1 if over `PCT` percent of the honest work is touched, or none can be measured")
}

// failGate returns nil if there is no reason to.
func failGate(w io.Writer, reasons []string) error {
	for _, reason := range reasons {
		fmt.Fprintln(w, "llmproxy: the gate failed:", reason)
	}
	if len(reasons) > 0 {
		return errNegative
	}
	return nil
}
