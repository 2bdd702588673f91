package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"berth.dev/berth/internal/packaging/deploy"
)

type applyCommand struct {
	streams                   Streams
	inputs                    clusterInputs
	waiting                   waitFlags
	yes, withDiffs, keepGoing bool
}

func newApply(streams Streams) *cobra.Command {
	c := &applyCommand{streams: streams}
	cmd := &cobra.Command{
		Use:   "apply [CHART]",
		Short: "Put the rendered objects in the cluster, and prune those that have left",
		Long: `Put the rendered objects in the cluster, and prune those that have left the
render. It shows the plan, asks if there is a terminal, and waits until the
objects are healthy. It needs no controller, and acts as the kubeconfig's user.

` + clusterInputsHelp,
		Example: `  berth apply -f package.yaml -f install.yaml

  # A chart alone, from a pipeline
  berth apply ./chart --name shop -n demo --values production.yaml --yes

  # Repair an App from its stored revision, with no source
  berth apply --name shop -n demo`,
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args) },
	}
	c.inputs.register(cmd)
	c.waiting.register(cmd, true, "the objects are healthy")
	cmd.Flags().BoolVarP(&c.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&c.withDiffs, "diff", false, "show each object's diff in the plan")
	cmd.Flags().StringArrayVar(&c.inputs.request.Regenerate, "regenerate", nil, "draw new generated values for the Secret of this `NAME` (repeatable)")
	cmd.Flags().BoolVar(&c.keepGoing, "keep-going", false, "apply what can be applied, even if the dry run or an earlier App fails")
	return cmd
}

func (c *applyCommand) run(ctx context.Context, args []string) error {
	_, apps, err := c.inputs.rendered(ctx, c.streams, args)
	if err != nil {
		return err
	}
	plans, err := c.inputs.diffAll(ctx, c.streams, apps)
	if err != nil {
		return err
	}
	if err := planErrors(apps, plans); err != nil && !c.keepGoing {
		return fmt.Errorf("%w\n  nothing was changed; to apply the rest, pass --keep-going", err)
	}
	if c.present(ctx, apps, plans) && !c.yes {
		if err := confirm(ctx, c.streams, "Apply?"); err != nil {
			return err
		}
	}
	var errs []error
	for i, app := range apps {
		err := deployer{streams: c.streams, waiting: c.waiting, app: app}.run(ctx, plans[i])
		errs = append(errs, app.fault(err))
		if err != nil && (!c.keepGoing || ctx.Err() != nil) {
			break
		}
	}
	return errors.Join(errs...)
}

// present prints the plans, and reports whether there is anything to agree to.
func (c *applyCommand) present(ctx context.Context, apps []*placedApp, plans []*deploy.Plan) (changes bool) {
	for i, app := range apps {
		if app.resource.Spec.Paused || app.resource.Spec.Canceled {
			c.streams.warn(app.title + ": spec.paused and spec.canceled stop only the controller")
		}
		if plans[i].Changed() {
			c.inputs.warnIfControlled(ctx, c.streams, app, "change it there with kubectl, or pause it")
		}
		printPlan(c.streams.Out, app, plans[i], c.withDiffs)
		takeover := app.inventory.Kapp != nil && !app.inventory.Stored()
		if takeover {
			fmt.Fprintln(c.streams.Out, "  berth takes over this App from kapp")
		}
		changes = changes || takeover || plans[i].Changed()
	}
	return changes
}
