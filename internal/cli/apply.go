package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/internal/cli/local"
	"berth.dev/berth/internal/packaging/dependency"
	"berth.dev/berth/internal/packaging/deploy"
)

type applyCommand struct {
	streams                   Streams
	inputs                    clusterInputs
	waiting                   waitFlags
	yes, withDiffs, keepGoing bool
	// applied has the Apps that this command has dealt with so far.
	applied map[types.NamespacedName]applied
}

func newApply(streams Streams) *cobra.Command {
	c := &applyCommand{streams: streams, applied: map[types.NamespacedName]applied{}}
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

  # A published chart, as helm upgrade --install would
  berth apply shop --repo https://charts.example.com --version '^1' --name shop -n demo --create-namespace

  # Repair an App from its stored revision, with no source
  berth apply --name shop -n demo`,
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args) },
	}
	c.inputs.register(cmd)
	c.inputs.registerHelmInstall(cmd)
	c.waiting.register(cmd, true, "the objects are healthy")
	cmd.Flags().BoolVarP(&c.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&c.withDiffs, "diff", false, "show each object's diff in the plan")
	cmd.Flags().StringArrayVar(&c.inputs.request.Regenerate, "regenerate", nil, "draw new generated values for the Secret of this `NAME` (repeatable)")
	cmd.Flags().BoolVar(&c.keepGoing, "keep-going", false, "apply what can be applied, even if the dry run or an earlier App fails")
	return cmd
}

func (c *applyCommand) run(ctx context.Context, args []string) error {
	if c.inputs.meansStored(args) {
		app, err := c.inputs.stored(ctx, c.streams)
		if err != nil {
			return err
		}
		return c.apply(ctx, []*placedApp{app})
	}
	_, parts, err := c.inputs.ordered(ctx, c.streams, args)
	if err != nil {
		return err
	}
	// An App is rendered only once those that it depends on are applied, since its values may come from their objects.
	var errs []error
	for _, part := range parts {
		err := c.applyPart(ctx, part)
		errs = append(errs, err)
		if err != nil && (!c.keepGoing || ctx.Err() != nil || errors.Is(err, errDeclined)) {
			break
		}
	}
	return errors.Join(errs...)
}

// applyPart renders and applies Apps of which none depends on another.
func (c *applyCommand) applyPart(ctx context.Context, part *local.Plan) error {
	var unmet []error
	part.Apps = slices.DeleteFunc(part.Apps, func(app *local.App) bool {
		c.applied[dependency.Name(app.Inputs.App)] = applied{failed: true}
		err := c.checkDependencies(ctx, app)
		unmet = append(unmet, err)
		return err != nil
	})
	err := errors.Join(unmet...)
	if err != nil && !c.keepGoing {
		return err
	}
	apps, renderErr := c.inputs.renderApps(ctx, c.streams, part)
	if renderErr != nil {
		return errors.Join(err, renderErr)
	}
	return errors.Join(err, c.apply(ctx, apps))
}

func (c *applyCommand) apply(ctx context.Context, apps []*placedApp) error {
	plans, err := c.inputs.diffAll(ctx, c.streams, apps)
	if err != nil {
		return err
	}
	if err := planErrors(apps, plans); err != nil && !c.keepGoing {
		return fmt.Errorf("%w\n  %s; to apply the rest, pass --keep-going", err, c.unchanged())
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
		c.applied[dependency.Name(app.resource)] = applied{version: app.revision.Record.Version, failed: err != nil}
		if err != nil && (!c.keepGoing || ctx.Err() != nil) {
			break
		}
	}
	return errors.Join(errs...)
}

// unchanged says what a refusal has left as it was.
func (c *applyCommand) unchanged() string {
	for _, earlier := range c.applied {
		if !earlier.failed {
			return "only what it depends on was applied"
		}
	}
	return "nothing was changed"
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
