package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
)

type rollbackCommand struct {
	streams        Streams
	inputs         clusterInputs
	waiting        waitFlags
	to             int
	yes, withDiffs bool
}

func newRollback(streams Streams) *cobra.Command {
	c := &rollbackCommand{streams: streams}
	cmd := &cobra.Command{
		Use:   "rollback --name NAME",
		Short: "Put back the objects of an earlier revision",
		Long: `Put back the objects of an earlier revision, as a new revision. It needs no
source and runs no template. A controller keeps the App there until its inputs
next change. No CustomResourceDefinition is removed or taken back.`,
		Example: `  # Back to the last revision that succeeded before this one
  berth rollback --name shop -n demo

  berth rollback --name shop -n demo --to 3`,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("to") && c.to < 1 {
				return errors.New("--to: revisions count from 1; see `berth history`")
			}
			return c.run(cmd.Context())
		},
	}
	c.inputs.registerName(cmd)
	c.waiting.register(cmd, true, "the objects are healthy")
	cmd.Flags().IntVar(&c.to, "to", 0, "go back to the revision of this `NUMBER` (default the last good one before the latest)")
	cmd.Flags().BoolVarP(&c.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&c.withDiffs, "diff", false, "show each object's diff in the plan")
	return cmd
}

func (c *rollbackCommand) run(ctx context.Context) error {
	app, err := c.inputs.loadByName(ctx, c.streams)
	if err != nil {
		return err
	}
	app.revision, err = app.target.RollBackTo(ctx, c.to)
	if err != nil {
		return app.fault(err)
	}
	apps := []*placedApp{app}
	plans, err := c.inputs.diffAll(ctx, c.streams, apps)
	if err != nil {
		return err
	}
	if err := planErrors(apps, plans); err != nil {
		return fmt.Errorf("%w\n  nothing was changed", err)
	}
	printPlan(c.streams.Out, app, plans[0], c.withDiffs)
	if !c.yes {
		question := fmt.Sprintf("Roll back to revision %d?", app.revision.Record.Rollback.To)
		if err := confirm(ctx, c.streams, question); err != nil {
			return err
		}
	}
	return app.fault(deployer{streams: c.streams, waiting: c.waiting, app: app}.run(ctx, plans[0]))
}
