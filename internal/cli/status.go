package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

type statusCommand struct {
	streams Streams
	inputs  clusterInputs
	waiting waitFlags
	format  *formatFlag
}

func newStatus(streams Streams) *cobra.Command {
	c := &statusCommand{streams: streams}
	cmd := &cobra.Command{
		Use:   "status [CHART]",
		Short: "Show the health of an App's objects, and any drift",
		Long: `Show the health of an App's objects, and which have been edited or deleted. It
only reads. The inputs only name the App, so --name alone will do; with neither,
it shows every App in the namespace.

` + clusterInputsHelp,
		Example: `  berth status -f install.yaml
  berth status -n demo

  # Exit 0 only once the App is ready
  berth status --name shop -n demo --wait --wait-timeout 5m`,
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), args) },
	}
	c.inputs.register(cmd)
	c.waiting.register(cmd, false, "the objects are healthy, and fail if they do not become so")
	c.format = newFormatFlag(cmd, "text", "json")
	return cmd
}

func (c *statusCommand) run(ctx context.Context, args []string) error {
	apps, err := c.find(ctx, args)
	if err != nil {
		return err
	}
	report := statusReport{Apps: []appStatus{}}
	var unready []error
	for _, app := range apps {
		if !app.installed() {
			return fmt.Errorf("%s is not installed: there is no %s", app.title, app.inventory.Owner.Ref())
		}
		app.Options.NoWait = false
		result, err := app.Status(ctx, app.inventory)
		if err != nil {
			return app.fault(err)
		}
		if c.waiting.wait && result.State() != deploy.Ready {
			timeout := cmp.Or(c.waiting.timeout, app.Options.WaitTimeout)
			result, err = newFollower(c.streams, app, nil).follow(ctx, timeout, func() (deploy.Result, error) {
				// The App may be in the middle of someone else's apply.
				inv, err := app.Inventory(ctx)
				if err != nil {
					return deploy.Result{}, err
				}
				app.Watch = nil
				return app.Status(ctx, inv)
			})
			unready = append(unready, app.fault(err))
		}
		report.Apps = append(report.Apps, newAppStatus(app, result))
	}
	if c.format.value == "json" {
		return errors.Join(append(unready, writeJSON(c.streams.Out, report))...)
	}
	return errors.Join(append(unready, report.print(c.streams.Out))...)
}

func (c *statusCommand) find(ctx context.Context, args []string) (apps []*placedApp, _ error) {
	if c.inputs.hasInput(args) || c.inputs.request.Name != "" {
		return c.inputs.named(ctx, c.streams, args)
	}
	if err := c.inputs.connect(ctx); err != nil {
		return nil, err
	}
	owners, err := inventory.Owners(ctx, c.inputs.cluster.client, c.inputs.request.Namespace)
	if err != nil {
		return nil, err
	}
	if len(owners) == 0 {
		c.streams.warn("no App is installed in namespace " + c.inputs.request.Namespace)
	}
	for _, owner := range owners {
		app, err := c.inputs.placeByName(ctx, c.streams, owner.Name)
		if err != nil {
			return nil, err
		}
		apps = append(apps, app)
	}
	return apps, nil
}

// statusReport is the output of status -o json.
type statusReport struct {
	Apps []appStatus `json:"apps"`
}

type appStatus struct {
	title     string
	Namespace string         `json:"namespace"`
	Name      string         `json:"name"`
	State     deploy.State   `json:"state"`
	Slots     []slotState    `json:"slots"`
	Objects   []objectStatus `json:"objects"`
}

type slotState struct {
	Name  string       `json:"name"`
	State deploy.State `json:"state"`
}

type objectStatus struct {
	objectName
	State   deploy.State `json:"state"`
	Drifted bool         `json:"drifted,omitempty"`
	Message string       `json:"message,omitempty"`
}

func newAppStatus(app *placedApp, result deploy.Result) appStatus {
	status := appStatus{title: app.title, Namespace: app.resource.Namespace, Name: app.Name, State: result.State(), Objects: []objectStatus{}}
	for _, slot := range result.Slots {
		status.Slots = append(status.Slots, slotState{slot.Name, slot.State})
		for _, o := range result.Objects {
			if o.Slot == slot.Name {
				status.Objects = append(status.Objects, objectStatus{objectName{o.ID.Group, o.ID.Kind, o.ID.Namespace, o.ID.Name, o.Slot}, o.State, o.Drifted, o.Message})
			}
		}
	}
	return status
}

func (r statusReport) print(w io.Writer) error {
	stateStyles := map[deploy.State]style{deploy.Ready: green, deploy.Progressing: yellow, deploy.Failed: red}
	for i, app := range r.Apps {
		if i > 0 {
			fmt.Fprintln(w)
		}
		fmt.Fprintf(w, "%s: %s\n", paint(w, bold, app.title), paint(w, stateStyles[app.State], string(app.State)))
		if err := printColumns(w, "  ", app.rows()); err != nil {
			return err
		}
	}
	return nil
}

func (a appStatus) rows() [][]string {
	rows := [][]string{{"SLOT", "KIND", "NAMESPACE", "NAME", "STATE", "MESSAGE"}}
	for _, o := range a.Objects {
		state := string(o.State)
		if o.Drifted {
			state = "Drifted"
		}
		rows = append(rows, []string{o.Slot, o.Kind, cmp.Or(o.Namespace, "-"), o.Name, state, o.Message})
	}
	if len(a.Slots) <= 1 {
		for i, row := range rows {
			rows[i] = row[1:]
		}
	}
	return rows
}
