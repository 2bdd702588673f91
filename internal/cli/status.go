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
	subjects, err := c.find(ctx, args)
	if err != nil {
		return err
	}
	report := statusReport{Apps: []appStatus{}}
	var unready []error
	for _, subject := range subjects {
		status, err := c.read(ctx, subject)
		if err != nil {
			return err
		}
		if subject.unreachable != nil {
			c.streams.warn(subject.unreachable.Error() + "; only its controller's status is shown")
		}
		if c.waiting.wait {
			status, err = c.await(ctx, subject, status)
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

// statusSubject is one App to report on.
type statusSubject struct {
	key   fleet.Key
	title string
	// app is nil if its objects cannot be reached, and unreachable then says why.
	app         *placedApp
	unreachable error
}

// find returns the Apps that the inputs name, or else all those of the namespace.
func (c *statusCommand) find(ctx context.Context, args []string) ([]statusSubject, error) {
	if c.inputs.hasInput(args) {
		return c.findInInputs(ctx, args)
	}
	if err := c.connect(ctx); err != nil {
		return nil, err
	}
	keys, err := c.keys(ctx)
	if err != nil {
		return nil, err
	}
	var subjects []statusSubject
	for _, key := range keys {
		subject := statusSubject{key: key, title: "App " + key.String()}
		app, err := c.inputs.placeByName(ctx, c.streams, key.Name)
		switch {
		case err == nil:
			subject.app = app
		case c.inputs.strict:
			return nil, err
		default:
			subject.unreachable = err
		}
		subjects = append(subjects, subject)
	}
	return subjects, nil
}

func (c *statusCommand) findInInputs(ctx context.Context, args []string) (subjects []statusSubject, _ error) {
	apps, err := c.inputs.named(ctx, c.streams, args)
	if err != nil {
		return nil, err
	}
	for _, app := range apps {
		key := fleet.Key{Namespace: app.resource.Namespace, Name: app.resource.Name}
		subjects = append(subjects, statusSubject{key: key, title: app.title, app: app})
	}
	c.fleet, err = c.inputs.fleet()
	return subjects, err
}

func (c *statusCommand) keys(ctx context.Context) ([]fleet.Key, error) {
	namespace := c.inputs.request.Namespace
	if name := c.inputs.request.Name; name != "" {
		return []fleet.Key{{Namespace: namespace, Name: name}}, nil
	}
	keys, err := c.fleet.Keys(ctx, namespace)
	if err == nil && len(keys) == 0 {
		c.streams.warn("no App is installed in namespace " + namespace)
	}
	return keys, err
}

func (c *statusCommand) connect(ctx context.Context) (err error) {
	if err := c.inputs.connect(ctx); err != nil {
		return err
	}
	c.fleet, err = c.inputs.fleet()
	return err
}

// read asks the controller's status first, and then the objects.
func (c *statusCommand) read(ctx context.Context, subject statusSubject) (appStatus, error) {
	found, err := c.fleet.Resources(ctx, subject.key)
	if err != nil {
		return appStatus{}, fmt.Errorf("%s: %w", subject.title, err)
	}
	app := subject.app
	if app == nil {
		// What keeps the objects out of reach, such as a bad kubeconfig, may be the very failure that the status tells of.
		if found.Summary.Kind == fleet.Applied {
			return appStatus{}, subject.unreachable
		}
		return newAppStatus(subject.title, found, fleet.Objects{}), nil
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
