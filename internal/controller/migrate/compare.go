package migrate

import (
	"context"

	"k8s.io/apimachinery/pkg/types"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/prepare"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/inventory"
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
	target    prepare.Target
	inventory *inventory.Inventory
}

// compare acts as the App's own identity, as the controller will, and writes nothing.
func (m Migration) compare(ctx context.Context, installs installState, app *kappctrl.App) comparison {
	result := comparison{Outcome: Outcome{App: key(app), Verdict: Failed}}
	if app, result.Err = m.successor(ctx, installs, app); result.Err != nil {
		return result
	}
	if result.target, result.Err = m.Preparer.Target(ctx, app); result.Err != nil {
		return result
	}
	inv, err := result.target.Inventory(ctx)
	if err != nil {
		result.Err = err
		return result
	}
	result.inventory = inv
	// An App that lost kapp's record may still have objects, so its status counts too.
	if inv.Kapp == nil && !inv.Stored() && app.Status.Deploy == nil {
		result.Verdict = Undeployed
		return result
	}
	plan, err := m.diff(ctx, app, result.target, inv)
	if err != nil {
		result.Err = err
		return result
	}
	result.Changes = plan.Changes
	result.Err = plan.Err()
	switch {
	case result.Err != nil:
	case plan.Changed():
		result.Verdict = Differs
	default:
		result.Verdict = Same
	}
	return result
}

func (m Migration) diff(ctx context.Context, app *kappctrl.App, target prepare.Target, inv *inventory.Inventory) (*deploy.Plan, error) {
	desired, err := m.Preparer.Desired(ctx, app, target)
	if err != nil {
		return nil, err
	}
	return target.Diff(ctx, inv, desired)
}
