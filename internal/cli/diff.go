package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"berth.dev/berth/internal/cli/local"
	"berth.dev/berth/internal/cli/review"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/render/steps"
)

// As with diff(1).
const (
	exitChanged = 1
	exitTrouble = 2
)

type diffCommand struct {
	streams Streams
	inputs  clusterInputs
	slot    slotFlag
	format  *formatFlag
	// against is a git commit to compare with, in place of a cluster.
	against string
}

func newDiff(streams Streams) *cobra.Command {
	c := &diffCommand{streams: streams}
	cmd := &cobra.Command{
		Use:   "diff [CHART]",
		Short: "Show what apply would change in the cluster",
		Long: `Show what apply would change in the cluster, by asking its API server for a dry
run. Secret data is masked. The exit code is 0 with no change, 1 with changes
and 2 on an error.

With --against it asks no cluster, and compares the inputs with what they were
at a git commit. Each changed field comes with its cause.

` + clusterInputsHelp,
		Example: `  # What a pull request would do to an install, whether berth apply or the controller made it
  berth diff -f install.yaml

  # The same with no cluster, as a comment for the pull request
  berth diff -f clusters/prod --against origin/main -o markdown

  # One slot alone
  berth diff -f install.yaml --slot feature_1`,
		RunE: func(cmd *cobra.Command, args []string) error {
			changed, err := c.run(cmd.Context(), args)
			if err == nil && changed {
				return exitError{code: exitChanged}
			}
			return trouble(err)
		},
	}
	c.inputs.register(cmd)
	c.inputs.registerHelmInstall(cmd)
	c.slot.register(cmd)
	c.format = newFormatFlag(cmd, "text", "json", "markdown")
	cmd.Flags().StringVar(&c.against, "against", "", "compare with the same inputs at this git `REF`, and not with a cluster")

	checkArgs := cmd.Args
	cmd.Args = func(cmd *cobra.Command, args []string) error { return trouble(checkArgs(cmd, args)) }
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error { return trouble(cmd.Root().FlagErrorFunc()(cmd, err)) })
	return cmd
}

func trouble(err error) error {
	if err == nil {
		return nil
	}
	return exitError{code: exitTrouble, err: err}
}

func (c *diffCommand) run(ctx context.Context, args []string) (changed bool, err error) {
	if c.against != "" {
		return c.runAgainst(ctx, args)
	}
	if c.format.value == "markdown" {
		return false, errors.New("-o markdown needs --against, such as --against origin/main")
	}
	rendered, apps, err := c.inputs.rendered(ctx, c.streams, args)
	if err != nil {
		return false, err
	}
	plans, err := c.inputs.diffAll(ctx, c.streams, apps)
	if err != nil {
		return false, err
	}
	// A slot that the files no longer have can still be asked about, to see what its removal prunes.
	if c.slot != "" && !c.narrow(plans) {
		if rendered == nil {
			return false, fmt.Errorf("--slot: there is no slot %q", c.slot)
		}
		_, err := c.slot.slug(rendered)
		return false, err
	}
	if rendered != nil {
		c.showNewVersion(ctx, rendered, apps)
	}
	if err := planErrors(apps, plans); err != nil {
		return false, err
	}
	for _, plan := range plans {
		changed = changed || plan.Changed()
	}
	if c.format.value == "json" {
		return changed, writeJSON(c.streams.Out, newDiffReport(apps, plans))
	}
	for i, plan := range plans {
		if plan.Changed() {
			printPlan(c.streams.Out, apps[i], plan, true)
		} else {
			fmt.Fprintf(c.streams.Err, "%s: no changes\n", apps[i].title)
		}
	}
	return changed, nil
}

// showNewVersion says what this berth would render differently from the one that
// made an App's revision. That reaches the cluster only when a step's inputs change.
func (c *diffCommand) showNewVersion(ctx context.Context, rendered *local.Plan, apps []*placedApp) {
	for i, app := range apps {
		changes, err := rendered.Apps[i].Build.ChangesOfNewVersion(ctx)
		if err != nil {
			c.streams.warn(fmt.Sprintf("%s: this berth cannot render what an earlier one did: %v", app.title, err))
		}
		if len(changes) > 0 {
			c.streams.warn(app.title + ": an earlier berth rendered its revision; when its inputs next change, this one will also make these changes")
			printPlan(c.streams.Err, app, &deploy.Plan{Changes: changes}, true)
		}
	}
}

// narrow keeps what concerns the slot, and reports whether any App has it.
func (c *diffCommand) narrow(plans []*deploy.Plan) (found bool) {
	for i, plan := range plans {
		name := string(c.slot)
		for _, slot := range plan.Slots {
			if slot.Name == name || steps.Slug(slot.Name) == name {
				name, found = slot.Name, true
			}
		}
		plans[i] = plan.Only(name)
	}
	return found
}

// diffReport is the output of diff -o json.
type diffReport struct {
	Apps []appChanges `json:"apps"`
}

type appChanges struct {
	Namespace string         `json:"namespace"`
	Name      string         `json:"name"`
	Changes   []objectChange `json:"changes"`
	Takeovers []string       `json:"takeovers,omitempty"`
}

type objectChange struct {
	objectName
	Action deploy.Action `json:"action"`
	Diff   string        `json:"diff,omitempty"`
	// Hook is the event, where the action is to run a hook.
	Hook string `json:"hook,omitempty"`
	// Fields and Restarts are given with --against.
	Fields   []review.Field `json:"fields,omitempty"`
	Restarts bool           `json:"restarts,omitempty"`
}

type objectName struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`
	Slot      string `json:"slot"`
}

func newDiffReport(apps []*placedApp, plans []*deploy.Plan) (report diffReport) {
	for i, plan := range plans {
		app := appChanges{Namespace: apps[i].resource.Namespace, Name: apps[i].Name, Changes: []objectChange{}, Takeovers: plan.Takeovers}
		for _, c := range plan.Changes {
			app.Changes = append(app.Changes, newObjectChange(c))
		}
		report.Apps = append(report.Apps, app)
	}
	return report
}

func newObjectChange(change deploy.Change) objectChange {
	id := change.ID
	return objectChange{
		objectName: objectName{Group: id.Group, Kind: id.Kind, Namespace: id.Namespace, Name: id.Name, Slot: change.Slot},
		Action:     change.Action,
		Diff:       change.Diff,
		Hook:       change.Hook,
	}
}
