package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"llmproxy/internal/assess/demo"
)

func newDemoCommand() *cobra.Command {
	var once, drills bool
	output := drillOutput{note: "In this demo, the model and the reviewer are scripted. The figures say nothing about a real model."}
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Show the proxy at work, with no key and no network",
		Long: `Start the proxy before a scripted model that obeys what it reads, play four short
scenes without and with the proxy, and leave the console open on them. With
--drill, attack the demo application's ordinary requests instead, and write a report.

The demo has its own policy and takes free ports on 127.0.0.1. It ignores the
global flags and the LLMPROXY_ variables.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
			defer stop()
			if drills {
				return runDemoDrill(ctx, cmd, output)
			}
			return demo.Run(ctx, cmd.OutOrStdout(), buildVersion(), once)
		},
	}
	cmd.Flags().BoolVar(&once, "once", false, "exit after the scenes, and open no console")
	cmd.Flags().BoolVar(&drills, "drill", false, "drill the demo's own traffic, and exit")
	cmd.Flags().StringVar(&output.report, "report", "demo-drill.html", "HTML `file` for the report of --drill")
	cmd.Flags().BoolVar(&output.json, "json", false, "write the result of --drill as JSON")
	return cmd
}

func runDemoDrill(ctx context.Context, cmd *cobra.Command, output drillOutput) error {
	d, err := demo.NewDrill(ctx)
	if err != nil {
		return err
	}
	cmd.PrintErrln(output.note)
	return output.run(ctx, cmd, d)
}
