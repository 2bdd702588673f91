package cli

import (
	"context"
	"fmt"
	"net"
	"strconv"

	"github.com/spf13/cobra"

	"berth.dev/berth/internal/ui"
)

// uiCommand serves the page. ui_source.go connects it to a cluster or to files.
type uiCommand struct {
	streams Streams
	inputs  clusterInputs
	port    uint16
}

func newUI(streams Streams) *cobra.Command {
	c := &uiCommand{streams: streams}
	cmd := &cobra.Command{
		Use:   "ui [CHART]",
		Short: "Show installs, and the cause of each failure, in a browser",
		Long: `Serve a read-only page on this machine, and print its address. The page shows the
cluster's installs as the kubeconfig's user sees them. It never shows a Secret's
value, and answers only with the token that is in the address.

Given files or a chart, it shows their render instead, and needs no cluster.

` + inputsHelp,
		Example: `  # Every install of the cluster, or of one namespace
  berth ui
  berth ui -n demo

  # A render, with no cluster
  berth ui -f examples/shop --source examples/shop/package`,
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd, args) },
	}
	c.inputs.register(cmd)
	cmd.Flags().Uint16Var(&c.port, "port", 0, "listen on this `PORT` of 127.0.0.1 (default a free one)")
	return cmd
}

func (c *uiCommand) run(cmd *cobra.Command, args []string) error {
	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	source, err := c.source(ctx, cmd, args)
	if err != nil {
		return err
	}
	server, err := ui.New(source)
	if err != nil {
		return err
	}
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(int(c.port))))
	if err != nil {
		return fmt.Errorf("%w; give another --port, or none", err)
	}
	// The address alone goes to stdout, for a script to open.
	fmt.Fprintln(c.streams.Err, "Open this address, and keep it to yourself. Ctrl-C stops the page.")
	fmt.Fprintln(c.streams.Out, server.Address(listener))
	return server.Serve(ctx, listener)
}

func (c *uiCommand) source(ctx context.Context, cmd *cobra.Command, args []string) (ui.Source, error) {
	if c.inputs.hasInput(args) {
		if flag := firstGiven(cmd, "kubeconfig", "context"); flag != "" {
			return nil, fmt.Errorf("--%s has no effect with files or a chart, which are shown with no cluster; leave one of the two out", flag)
		}
		return c.fromFiles(ctx, args)
	}
	if flag := firstGiven(cmd, "source", "values", "set", "name", "kube-version", "api-versions", "strict"); flag != "" {
		return nil, fmt.Errorf("--%s changes a render of files; give -f FILE or a chart's folder too", flag)
	}
	return c.fromCluster(ctx)
}

// firstGiven returns the first of these flags that is on the command line, or "".
func firstGiven(cmd *cobra.Command, flags ...string) string {
	for _, flag := range flags {
		if cmd.Flags().Changed(flag) {
			return flag
		}
	}
	return ""
}
