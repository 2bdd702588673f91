package cli

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"berth.dev/berth/internal/packaging/deploy"
)

type deleteCommand struct {
	streams Streams
	inputs  clusterInputs
	waiting waitFlags
	yes     bool
	inUse   bool
}

func newDelete(streams Streams) *cobra.Command {
	c := &deleteCommand{streams: streams}
	cmd := &cobra.Command{
		Use:   "delete [CHART]",
		Short: "Remove an App's objects from the cluster",
		Long: `Remove an App's objects from the cluster, and then its inventory. It shows the
plan and asks if there is a terminal. The inventory says what to remove, so the
inputs only name the App, and --name alone will do.

` + clusterInputsHelp,
		Example: `  berth delete -f install.yaml
  berth delete --name shop -n demo --yes`,
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args) },
	}
	c.inputs.register(cmd)
	cmd.Flags().BoolVar(&c.inputs.request.HelmLifecycle, lifecycleFlag, true, "run a chart's delete hooks")
	c.waiting.register(cmd, true, "the objects are gone")
	cmd.Flags().BoolVarP(&c.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&c.inUse, "dangerous-delete-in-use-resources", false, "delete Namespaces and CRDs though others' objects go with them")
	return cmd
}

func (c *deleteCommand) run(ctx context.Context, args []string) error {
	apps, err := c.inputs.named(ctx, c.streams, args)
	if err != nil {
		return err
	}
	// A later App may need an earlier one's definitions and operators until it has gone.
	slices.Reverse(apps)
	for _, app := range apps {
		app.Options.Delete.DeleteInUse = app.Options.Delete.DeleteInUse || c.inUse
		// With no record left, the App's labels may still lead to its objects.
		app.inventory, err = app.Search(ctx, app.inventory)
		if err != nil {
			return app.fault(err)
		}
		app.target.Deployed.Inventory = app.inventory
	}
	apps = slices.DeleteFunc(apps, c.passOver)
	plans := make([]*deploy.Plan, len(apps))
	for i, app := range apps {
		app.SkipDeleteHooks = app.SkipDeleteHooks || !c.inputs.request.HelmLifecycle
		app.RetryDeleteHooks = true
		if plans[i], err = app.PlanDelete(ctx, app.inventory); err != nil {
			return app.fault(err)
		}
		if err := app.DryRun(ctx, plans[i]); err != nil {
			return app.fault(err)
		}
	}
	if err := planErrors(apps, plans); err != nil {
		return err
	}
	for i, app := range apps {
		c.inputs.warnIfControlled(ctx, c.streams, app, "delete it, or its PackageInstall, with kubectl")
		for _, warning := range plans[i].Warnings {
			c.streams.warn(app.title + ": " + warning)
		}
		printPlan(c.streams.Out, app, plans[i], false)
	}
	if len(apps) > 0 && !c.yes {
		if err := confirm(ctx, c.streams, "Delete?"); err != nil {
			return err
		}
	}
	for i, app := range apps {
		if err := c.delete(ctx, app, plans[i]); err != nil {
			return app.fault(err)
		}
	}
	return nil
}

func (c *deleteCommand) passOver(app *placedApp) bool {
	if !app.installed() {
		c.streams.warn(app.title + " is not installed")
	} else if app.resource.Spec.NoopDelete {
		c.streams.warn(app.title + ": spec.noopDelete is set, so its objects stay")
	}
	return !app.installed() || app.resource.Spec.NoopDelete
}

func (c *deleteCommand) delete(ctx context.Context, app *placedApp, plan *deploy.Plan) error {
	app.Options.Delete.NoWait = app.Options.Delete.NoWait || !c.waiting.wait
	timeout := func(deploy.Result) time.Duration { return cmp.Or(c.waiting.timeout, app.Options.Delete.WaitTimeout) }
	_, err := newFollower(c.streams, app, plan.Warnings).follow(ctx, timeout, func() (deploy.Result, error) {
		if plan == nil {
			return app.Delete(ctx, app.inventory)
		}
		// The first round carries out the plan that was shown.
		shown := plan
		plan = nil
		return app.Apply(ctx, shown)
	})
	if err == nil {
		fmt.Fprintf(c.streams.Err, "%s is deleted\n", app.title)
	}
	return err
}
