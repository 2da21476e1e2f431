package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"llmproxy/internal/assess"
)

// needsInput checks the arguments of a command that has nothing to read without one.
func needsInput(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return fmt.Errorf("name a file, or the folder of a recording; see %s --help", cmd.CommandPath())
	}
	return nil
}

// eachInput reads every file, or standard input for none or "-", past a byte-order
// mark. One bad file does not keep the others from being read.
func eachInput(cmd *cobra.Command, files []string, read func(name string, r io.Reader) error) error {
	if len(files) == 0 {
		files = []string{"-"}
	}
	var failures []error
	for _, file := range files {
		failures = append(failures, readInput(cmd, file, read))
	}
	return errors.Join(failures...)
}

func readInput(cmd *cobra.Command, file string, read func(name string, r io.Reader) error) error {
	name, r := "<stdin>", cmd.InOrStdin()
	if file != "-" {
		name = assess.Printable(file)
		f, err := os.Open(file)
		if err != nil {
			return fmt.Errorf("%s: %w", name, errors.Unwrap(err))
		}
		defer f.Close()
		r = f
	} else if isTerminal(r) {
		cmd.PrintErrln("llmproxy: reading standard input; end it with Ctrl-D")
	}
	err := read(name, transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return fmt.Errorf("%s: %s", name, assess.Printable(err.Error()))
	}
	return nil
}
