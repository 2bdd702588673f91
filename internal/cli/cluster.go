package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/cli/local"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/pipeline"
	"berth.dev/berth/internal/packaging/render"
)

const clusterInputsHelp = inputsHelp + `

Secrets, ConfigMaps and Packages that the files lack are read from the cluster.`

// clusterInputs are the flags that say which Apps, and which cluster.
type clusterInputs struct {
	inputFlags
	kubeconfig kubeconfigFlags
	cluster    *liveCluster
}

func (f *clusterInputs) register(cmd *cobra.Command) {
	f.inputFlags.register(cmd)
	f.kubeconfig.register(cmd)
}

// placedApp is one App and its place in a cluster.
type placedApp struct {
	deploy.App
	// title names it in messages.
	title     string
	resource  *kappctrl.App
	inventory *inventory.Inventory
	// desired is set once it is rendered.
	desired deploy.Desired
}

func (a *placedApp) fault(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", a.title, err)
}

func (a *placedApp) installed() bool { return a.inventory.Stored() || a.inventory.Kapp != nil }

func (f *clusterInputs) connect(ctx context.Context) (err error) {
	if f.cluster, err = f.kubeconfig.connect(ctx); err != nil {
		return err
	}
	f.request.Cluster = f.cluster
	f.request.Namespace = cmp.Or(f.request.Namespace, f.cluster.namespace)
	return nil
}

// rendered returns the Apps of the inputs with their objects.
func (f *clusterInputs) rendered(ctx context.Context, streams Streams, args []string) (*local.Plan, []*placedApp, error) {
	if err := f.connect(ctx); err != nil {
		return nil, nil, err
	}
	plan, err := f.render(ctx, streams, args)
	if err != nil {
		return nil, nil, err
	}
	apps, err := f.placeAll(ctx, streams, plan)
	for i, app := range apps {
		app.desired = deploy.Desired{Revision: pipeline.Revision(plan.Apps[i].Inputs.Digest(), plan.Apps[i].Result)}
		app.desired.Retry = true
	}
	return plan, apps, err
}

// named returns the Apps of the inputs, or the one that --name alone names. It fetches and renders nothing.
func (f *clusterInputs) named(ctx context.Context, streams Streams, args []string) ([]*placedApp, error) {
	if err := f.connect(ctx); err != nil {
		return nil, err
	}
	if f.hasInput(args) {
		plan, err := f.plan(ctx, streams, args)
		if err != nil {
			return nil, err
		}
		return f.placeAll(ctx, streams, plan)
	}
	if f.request.Name == "" {
		return nil, errors.New("say which App: give -f FILE, a chart's folder, or --name NAME")
	}
	app, err := f.placeByName(ctx, streams, f.request.Name)
	return []*placedApp{app}, err
}

func (f *clusterInputs) hasInput(args []string) bool { return len(args)+len(f.request.Files) > 0 }

// placeByName takes the App's settings from the cluster, if it is a resource there.
func (f *clusterInputs) placeByName(ctx context.Context, streams Streams, name string) (*placedApp, error) {
	resource := &kappctrl.App{ObjectMeta: metav1.ObjectMeta{Namespace: f.request.Namespace, Name: name}}
	resource = cmp.Or(f.cluster.controlled(ctx, resource), resource)
	return f.place(ctx, streams, nil, &local.App{Title: "App " + resource.Namespace + "/" + name, Inputs: render.Inputs{App: resource}})
}

func (f *clusterInputs) placeAll(ctx context.Context, streams Streams, plan *local.Plan) (apps []*placedApp, _ error) {
	for _, app := range plan.Apps {
		placed, err := f.place(ctx, streams, plan, app)
		if err != nil {
			return nil, err
		}
		apps = append(apps, placed)
	}
	return apps, nil
}

func (f *clusterInputs) place(ctx context.Context, streams Streams, plan *local.Plan, app *local.App) (*placedApp, error) {
	placed := &placedApp{title: app.Title, resource: app.Inputs.App}
	target, err := f.cluster.target(ctx, placed.resource)
	if err != nil {
		return nil, placed.fault(err)
	}
	placed.App = target.App
	placed.Mask = f.cluster.masker(ctx, plan, placed.resource)
	if err := f.report(streams, placed, target.Warnings); err != nil {
		return nil, err
	}
	placed.inventory, err = placed.Inventory(ctx)
	return placed, placed.fault(err)
}

// report prints warnings, which --strict makes an error.
func (f *clusterInputs) report(streams Streams, app *placedApp, warnings []string) error {
	for _, warning := range warnings {
		streams.warn(app.title + ": " + warning)
	}
	if f.strict && len(warnings) > 0 {
		return errors.New("--strict makes the warnings above errors")
	}
	return nil
}

// diffAll plans each App as if those before it had been applied.
func (f *clusterInputs) diffAll(ctx context.Context, streams Streams, apps []*placedApp) (plans []*deploy.Plan, _ error) {
	changed := false
	for _, app := range apps {
		desired := app.desired
		desired.FollowsOthers = changed
		plan, err := app.Diff(ctx, app.inventory, desired)
		if err != nil {
			return nil, app.fault(err)
		}
		if err := f.report(streams, app, plan.Warnings); err != nil {
			return nil, err
		}
		plans, changed = append(plans, plan), changed || plan.Changed()
	}
	return plans, nil
}

// warnIfControlled warns that a controller will undo what the command does.
func (f *clusterInputs) warnIfControlled(ctx context.Context, streams Streams, app *placedApp, advice string) {
	if live := f.cluster.controlled(ctx, app.resource); live != nil && !live.Spec.Paused && !live.Spec.Canceled {
		streams.warn(app.title + ": the cluster has an App of this name, and its controller will put back what that App says; " + advice)
	}
}
