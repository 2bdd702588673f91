package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/deploy"
)

type testCommand struct {
	streams Streams
	inputs  clusterInputs
	timeout time.Duration
}

func newTest(streams Streams) *cobra.Command {
	c := &testCommand{streams: streams}
	cmd := &cobra.Command{
		Use:   "test --name NAME",
		Short: "Run a chart's tests, and print their logs",
		Long: `Run the test hooks of an App's charts, one at a time, and print their logs with
the App's secrets masked. They come from the stored revision, so no source is
needed. It stops at the first test that fails, and changes nothing of the App.`,
		Example: `  berth test --name shop -n demo`,
		RunE:    func(cmd *cobra.Command, _ []string) error { return c.run(cmd.Context()) },
	}
	c.inputs.registerName(cmd)
	cmd.Flags().DurationVar(&c.timeout, "wait-timeout", 0, "give up after this long (default the App's --wait-timeout in rawOptions, or 15m)")
	return cmd
}

func (c *testCommand) run(ctx context.Context) error {
	app, err := c.inputs.loadByName(ctx, c.streams)
	if err != nil {
		return err
	}
	return app.fault(c.test(ctx, app))
}

func (c *testCommand) test(ctx context.Context, app *placedApp) error {
	deployed, err := app.target.Revision(ctx)
	if err != nil {
		return cmp.Or(app.target.Damage, err)
	}
	if len(deployed.Helm.Releases) == 0 {
		return errors.New("none of its charts has Helm's lifecycle on, so it has no tests; set helmTemplate.lifecycle: true")
	}
	tests, err := app.PlanTests(ctx, app.inventory, deployed)
	if err != nil {
		return err
	}
	if tests.Count == 0 {
		fmt.Fprintf(c.streams.Err, "%s has no tests\n", app.title)
		return nil
	}
	timeout := func(deploy.Result) time.Duration { return cmp.Or(c.timeout, app.Options.WaitTimeout) }
	_, err = newFollower(c.streams, app, nil).follow(ctx, timeout, func() (deploy.Result, error) {
		return tests.Advance(ctx, c.printLogs)
	})
	if err == nil {
		fmt.Fprintf(c.streams.Out, "%s: its tests passed\n", app.title)
	}
	return err
}

func (c *testCommand) printLogs(test manifest.ID, logs string) {
	fmt.Fprintf(c.streams.Out, "%s:\n", paint(c.streams.Out, bold, test.String()))
	printIndented(c.streams.Out, cmp.Or(logs, "(no logs)"))
}
