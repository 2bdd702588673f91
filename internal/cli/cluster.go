package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/cli/local"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/revision"
	"berth.dev/berth/internal/packaging/pipeline"
)

const clusterInputsHelp = inputsHelp + `

Secrets, ConfigMaps and Packages that the files lack are read from the cluster.
With --name and no input, the command works from what the cluster has stored.`

// clusterInputs are the flags that say which Apps, and which cluster.
type clusterInputs struct {
	inputFlags
	kubeconfig      kubeconfigFlags
	cluster         *liveCluster
	createNamespace bool
}

func (f *clusterInputs) register(cmd *cobra.Command) {
	f.inputFlags.register(cmd)
	f.kubeconfig.register(cmd)
}

// registerName is register for a command that works from what the cluster has stored, and takes no files.
func (f *clusterInputs) registerName(cmd *cobra.Command) {
	cmd.Args = cobra.NoArgs
	cmd.Flags().StringVar(&f.request.Name, "name", "", "the `NAME` of the App, the install or the chart's release")
	cmd.Flags().StringVarP(&f.request.Namespace, "namespace", "n", "", "its `NAMESPACE` (default the context's)")
	_ = cmd.MarkFlagRequired("name")
	f.kubeconfig.register(cmd)
}

// placedApp is one App and its place in a cluster.
type placedApp struct {
	*deploy.App
	target *pipeline.Target
	// title names it in messages.
	title    string
	resource *kappctrl.App
	// inventory is the one that the last call of deploy left.
	inventory *inventory.Inventory
	// revision is the one to deploy, for a command that has one.
	revision *revision.Revision
	// lacksNamespace is true if --create-namespace has one to create.
	lacksNamespace bool
}

func newPlacedApp(title string, target *pipeline.Target) *placedApp {
	return &placedApp{App: &target.App, target: target, title: title, resource: target.Resource, inventory: target.Deployed.Inventory}
}

func (a *placedApp) fault(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", a.title, err)
}

func (a *placedApp) installed() bool { return a.target.Installed() }

func (f *clusterInputs) connect(ctx context.Context) (err error) {
	f.cluster, err = f.kubeconfig.connect(ctx)
	if err != nil {
		return err
	}
	f.request.Cluster = f.cluster.connection
	f.request.Namespace = cmp.Or(f.request.Namespace, f.cluster.namespace)
	return nil
}

// rendered returns the Apps of the inputs with their revisions. With --name alone
// that is the stored revision, which needs no source, and there is no plan.
func (f *clusterInputs) rendered(ctx context.Context, streams Streams, args []string) (*local.Plan, []*placedApp, error) {
	if f.meansStored(args) {
		app, err := f.stored(ctx, streams)
		return nil, []*placedApp{app}, err
	}
	plan, _, err := f.ordered(ctx, streams, args)
	if err != nil {
		return nil, nil, err
	}
	apps, err := f.renderApps(ctx, streams, plan)
	return plan, apps, err
}

func (f *clusterInputs) meansStored(args []string) bool {
	return !f.hasInput(args) && f.request.Name != ""
}

// ordered reads the inputs, and returns their Apps in the order of spec.dependsOn, whole and in parts.
func (f *clusterInputs) ordered(ctx context.Context, streams Streams, args []string) (*local.Plan, []*local.Plan, error) {
	if err := f.connect(ctx); err != nil {
		return nil, nil, err
	}
	plan, err := f.plan(ctx, streams, args)
	if err != nil {
		return nil, nil, err
	}
	parts, err := plan.Order()
	return plan, parts, err
}

func (f *clusterInputs) renderApps(ctx context.Context, streams Streams, plan *local.Plan) ([]*placedApp, error) {
	if err := f.renderPlan(ctx, streams, plan); err != nil {
		return nil, err
	}
	var apps []*placedApp
	for _, rendered := range plan.Apps {
		app := newPlacedApp(rendered.Title, rendered.Target)
		app.revision = rendered.Build.Revision
		if err := f.report(streams, app, slices.Concat(app.target.Warnings, app.target.HistoryWarnings())); err != nil {
			return nil, err
		}
		apps = append(apps, app)
	}
	return apps, nil
}

// stored returns the App that --name names, with its current revision.
func (f *clusterInputs) stored(ctx context.Context, streams Streams) (*placedApp, error) {
	request := f.request
	if len(slices.Concat(request.Values, request.Set, request.SetString, request.SetFile, request.SetJSON, request.Sources, request.Regenerate)) > 0 {
		return nil, errors.New("--name alone means the stored revision, which takes no new values; give -f FILE, or a chart's folder")
	}
	app, err := f.loadByName(ctx, streams)
	if err != nil {
		return nil, err
	}
	app.revision, err = app.target.Revision(ctx)
	if errors.Is(err, pipeline.ErrNoRevision) {
		err = fmt.Errorf("%w; give -f FILE, or a chart's folder", cmp.Or(app.target.Damage, err))
	}
	return app, app.fault(err)
}

// loadByName returns the App that --name names, with what the cluster has stored of it.
func (f *clusterInputs) loadByName(ctx context.Context, streams Streams) (*placedApp, error) {
	if err := f.connect(ctx); err != nil {
		return nil, err
	}
	app, err := f.placeByName(ctx, streams, f.request.Name)
	if err != nil {
		return nil, err
	}
	return app, app.fault(app.target.LoadHistory(ctx))
}

// named returns the Apps of the inputs, or the one that --name alone names. It fetches and renders nothing.
func (f *clusterInputs) named(ctx context.Context, streams Streams, args []string) ([]*placedApp, error) {
	if err := f.connect(ctx); err != nil {
		return nil, err
	}
	if !f.hasInput(args) {
		if f.request.Name == "" {
			return nil, errors.New("say which App: give -f FILE, a chart's folder, or --name NAME")
		}
		app, err := f.placeByName(ctx, streams, f.request.Name)
		return []*placedApp{app}, err
	}
	plan, err := f.plan(ctx, streams, args)
	if err != nil {
		return nil, err
	}
	// A cycle blocks no deletion.
	_, _ = plan.Order()
	var apps []*placedApp
	for _, app := range plan.Apps {
		placed, err := f.place(ctx, streams, plan.Pipeline, app.Title, app.Inputs.App)
		if err != nil {
			return nil, err
		}
		apps = append(apps, placed)
	}
	return apps, nil
}

func (f *clusterInputs) hasInput(args []string) bool { return len(args)+len(f.request.Files) > 0 }

// placeByName takes the App's settings from the cluster, if it is a resource there.
func (f *clusterInputs) placeByName(ctx context.Context, streams Streams, name string) (*placedApp, error) {
	resource := &kappctrl.App{ObjectMeta: metav1.ObjectMeta{Namespace: f.request.Namespace, Name: name}}
	resource = cmp.Or(f.cluster.controlled(ctx, resource), resource)
	p, err := local.NewPipeline(f.request)
	if err != nil {
		return nil, err
	}
	return f.place(ctx, streams, p, "App "+resource.Namespace+"/"+name, resource)
}

// place connects to an App's cluster, and reads its inventory.
func (f *clusterInputs) place(ctx context.Context, streams Streams, p *pipeline.Pipeline, title string, resource *kappctrl.App) (*placedApp, error) {
	target, err := p.Connect(ctx, resource)
	if err == nil {
		err = target.LoadInventory(ctx)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", title, err)
	}
	app := newPlacedApp(title, target)
	return app, f.report(streams, app, target.Warnings)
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
		if err := f.findMissingNamespace(ctx, app); err != nil {
			return nil, app.fault(err)
		}
		desired := app.target.Desired(app.revision)
		desired.Retry = true
		desired.FollowsOthers = changed || app.lacksNamespace
		plan, err := app.Diff(ctx, app.inventory, desired)
		if err != nil {
			return nil, app.fault(err)
		}
		if err := f.report(streams, app, plan.Warnings); err != nil {
			return nil, err
		}
		showMissingNamespace(app, plan)
		plans = append(plans, plan)
		changed = changed || plan.Changed()
	}
	return plans, nil
}

// warnIfControlled warns that a controller will undo what the command does.
func (f *clusterInputs) warnIfControlled(ctx context.Context, streams Streams, app *placedApp, advice string) {
	if live := f.cluster.controlled(ctx, app.resource); live != nil && !live.Spec.Paused && !live.Spec.Canceled {
		streams.warn(app.title + ": the cluster has an App of this name, and its controller will put back what that App says; " + advice)
	}
}
