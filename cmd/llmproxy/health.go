package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"
)

// healthTimeout is below the 5 seconds that the image gives its health check.
const healthTimeout = 3 * time.Second

func newHealthCommand(s *settings) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "health",
		Short: "Ask a running proxy whether it is ready",
		Long: `Ask the admin listener of a running proxy for /readyz. The exit status is 0 if
it is ready, and 1 if it is draining or does not answer.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			host, port, err := net.SplitHostPort(s.AdminListen)
			if err != nil {
				return settingError("admin-listen", "%q is not allowed; health needs the admin listener's host:port", s.AdminListen)
			}
			if host == "" || net.ParseIP(host).IsUnspecified() {
				host = "127.0.0.1"
			}
			err = askReady(cmd.Context(), net.JoinHostPort(host, port))
			if err != nil {
				cmd.PrintErrln("llmproxy: not ready:", err)
				return errNegative // Docker reserves the status 2.
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), "ready")
			return err
		},
	}
	cmd.Flags().String("admin-listen", "", "`address` of the proxy's admin listener (default 127.0.0.1:8081)")
	return cmd
}

func askReady(ctx context.Context, address string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/readyz", nil)
	if err != nil {
		return err
	}
	// A transport of its own, so that HTTP_PROXY does not apply.
	client := http.Client{Transport: &http.Transport{}, Timeout: healthTimeout}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answers with status %d", request.URL, response.StatusCode)
	}
	return nil
}
