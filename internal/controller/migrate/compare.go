package migrate

import (
	"context"

	"k8s.io/apimachinery/pkg/types"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/pipeline"
)

// Verdict is what comparing an App found.
type Verdict int

const (
	// Same means that berth would change nothing.
	Same Verdict = iota
	// Undeployed means that there is nothing to take over.
	Undeployed
	Differs
	Failed
	// Skipped is for an App that an earlier run held, in a run that accepts others.
	Skipped
)

func (v Verdict) String() string {
	return [...]string{
		Same: "no change", Undeployed: "nothing deployed yet", Differs: "differs", Failed: "could not be compared", Skipped: "still held",
	}[v]
}

// Outcome is what became of one App, or would in a dry run.
type Outcome struct {
	App     types.NamespacedName
	Verdict Verdict
	// Changes are what berth would do, and Err is why the verdict is Failed.
	Changes []deploy.Change
	Err     error
	// Held says that berth leaves the App alone until it is accepted.
	Held bool
}

// comparison is an Outcome, with what adopting the App takes.
type comparison struct {
	Outcome
	target    *pipeline.Target
	inventory *inventory.Inventory
}

// compare acts as the App's own identity, as the controller will, and writes nothing.
func (m Migration) compare(ctx context.Context, installs installState, app *kappctrl.App) comparison {
	result := comparison{Outcome: Outcome{App: key(app)}}
	result.Verdict, result.Err = m.judge(ctx, installs, app, &result)
	return result
}

func (m Migration) judge(ctx context.Context, installs installState, app *kappctrl.App, result *comparison) (Verdict, error) {
	app, err := m.successor(ctx, installs, app)
	if err != nil {
		return Failed, err
	}
	target, err := m.Environment.Connect(ctx, app)
	if err != nil {
		return Failed, err
	}
	if err := target.Load(ctx); err != nil {
		return Failed, err
	}
	result.target = target
	result.inventory = target.Deployed.Inventory
	// An App that lost kapp's record may still have objects, so its status counts too.
	if !target.Installed() && app.Status.Deploy == nil {
		return Undeployed, nil
	}
	plan, err := m.diff(ctx, target)
	if err != nil {
		return Failed, err
	}
	result.Changes = plan.Changes
	switch {
	case plan.Err() != nil:
		return Failed, plan.Err()
	case plan.Changed():
		return Differs, nil
	}
	return Same, nil
}

func (m Migration) diff(ctx context.Context, target *pipeline.Target) (*deploy.Plan, error) {
	app := target.Resource
	fetched, err := m.Environment.Fetch(ctx, key(app), app.Spec)
	if err != nil {
		return nil, err
	}
	build, err := m.Environment.Pipeline.Build(ctx, pipeline.Request{App: app, Target: target}, fetched)
	if err != nil {
		return nil, err
	}
	return target.Diff(ctx, target.Deployed.Inventory, target.Desired(build.Revision))
}
