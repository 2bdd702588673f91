package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"berth.dev/berth/internal/fleet"
)

// statusCommand shows some Apps in full. status_report.go prints them, and
// status_list.go is the other form, with a line for each install.
type statusCommand struct {
	streams       Streams
	inputs        clusterInputs
	waiting       waitFlags
	format        *formatFlag
	allNamespaces bool
	watch         bool

	fleet *fleet.Cluster
}

func newStatus(streams Streams) *cobra.Command {
	c := &statusCommand{streams: streams}
	cmd := &cobra.Command{
		Use:   "status [CHART]",
		Short: "Show what is wrong with an App, or with every install",
		Long: `Show an App's own failure, the health of its objects with the deepest cause of
each fault, and which objects have been edited or deleted. It only reads.

With -A or --watch it prints one line for each install, the failing ones first.

The inputs only name the App, so --name alone will do. With neither, it shows
every App in the namespace.

` + clusterInputsHelp,
		Example: `  # What is wrong in this cluster?
  berth status -A
  berth status -A --watch

  # One App, with its objects
  berth status --name shop -n demo
  berth status -f install.yaml

  # Exit 0 only once the App is ready
  berth status --name shop -n demo --wait --wait-timeout 5m`,
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args) },
	}
	c.inputs.register(cmd)
	c.waiting.register(cmd, false, "the App is ready, and fail if it does not become so")
	c.format = newFormatFlag(cmd, "text", "json")
	cmd.Flags().BoolVarP(&c.allNamespaces, "all-namespaces", "A", false, "print a line for each install of every namespace")
	cmd.Flags().BoolVarP(&c.watch, "watch", "w", false, "print a line for each install, and another whenever it changes")
	return cmd
}

func (c *statusCommand) run(ctx context.Context, args []string) error {
	if c.allNamespaces || c.watch {
		return c.runList(ctx, args)
	}
	apps, err := c.find(ctx, args)
	if err != nil {
		return err
	}
	report := statusReport{Apps: []appStatus{}}
	var unready []error
	for _, app := range apps {
		status, err := c.read(ctx, app)
		if err != nil {
			return err
		}
		if c.waiting.wait {
			status, err = c.await(ctx, app, status)
			unready = append(unready, err)
		}
		report.Apps = append(report.Apps, status)
	}
	if c.format.value == "json" {
		err = writeJSON(c.streams.Out, report)
	} else {
		err = report.print(c.streams.Out)
	}
	return errors.Join(append(unready, err)...)
}

// find returns the Apps that the inputs name, or else all those of the namespace.
func (c *statusCommand) find(ctx context.Context, args []string) (apps []*placedApp, err error) {
	if c.inputs.hasInput(args) || c.inputs.request.Name != "" {
		apps, err = c.inputs.named(ctx, c.streams, args)
		if err != nil {
			return nil, err
		}
		c.fleet, err = c.inputs.fleet()
		return apps, err
	}

	if err := c.connect(ctx); err != nil {
		return nil, err
	}
	namespace := c.inputs.request.Namespace
	keys, err := c.fleet.Keys(ctx, namespace)
	if err != nil {
		return nil, err
	}
	if len(keys) == 0 {
		c.streams.warn("no App is installed in namespace " + namespace)
	}
	for _, key := range keys {
		app, err := c.inputs.placeByName(ctx, c.streams, key.Name)
		if err != nil {
			return nil, err
		}
		apps = append(apps, app)
	}
	return apps, nil
}

func (c *statusCommand) connect(ctx context.Context) (err error) {
	if err := c.inputs.connect(ctx); err != nil {
		return err
	}
	c.fleet, err = c.inputs.fleet()
	return err
}

// read asks the controller's status first, and then the objects.
func (c *statusCommand) read(ctx context.Context, app *placedApp) (appStatus, error) {
	found, err := c.fleet.Resources(ctx, fleet.Key{Namespace: app.resource.Namespace, Name: app.resource.Name})
	if err != nil {
		return appStatus{}, app.fault(err)
	}
	objects, err := fleet.ReadObjects(ctx, *app.App, found.Summary)
	if errors.Is(err, fleet.ErrNotFound) {
		return appStatus{}, fmt.Errorf("%s is not installed: there is no %s", app.title, app.inventory.Owner.Ref())
	}
	if err != nil {
		return appStatus{}, app.fault(err)
	}
	status := newAppStatus(app.title, found, objects)
	status.Notes = storedNotes(ctx, app)
	status.SignedSources = signedSources(ctx, app, found)
	return status, nil
}
