package deploy

import (
	"context"
	"slices"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/deploy/hooks"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

// Tests is one run of a revision's test hooks. It stores nothing, and has no bearing on the App's state.
type Tests struct {
	// Count is how many hooks there are to run.
	Count int

	rollout *rollout
}

// PlanTests finds the tests of a revision. It writes nothing.
func (a App) PlanTests(ctx context.Context, inv *inventory.Inventory, deployed *revision.Revision) (*Tests, error) {
	r := a.newRollout(inv, Desired{Revision: *deployed})
	clear(r.helm.slots)
	for _, rendered := range r.desired.slots() {
		r.slots[rendered.Name] = &slot{}
	}
	if err := r.readOwnHooks(); err != nil {
		return nil, err
	}
	tests := &Tests{rollout: r}
	for _, slot := range r.helm.slots {
		steps, err := r.stepsAt(ctx, slot.hookSet, hooks.Test)
		if err != nil {
			return nil, err
		}
		slot.run = &hooks.Run{Steps: steps}
		tests.Count += len(steps)
	}
	return tests, nil
}

// Advance runs the tests as far as they can go now. Call it again while the Result
// is Progressing. logs gets what each test printed, masked, once it has ended.
func (t *Tests) Advance(ctx context.Context, logs func(test manifest.ID, text string)) (Result, error) {
	r := t.rollout
	ctx = r.collectWarnings(ctx)
	for _, name := range r.helm.slotNames() {
		slot := r.helm.slots[name]
		slot.before = slices.Clone(slot.run.Steps)
		slot.created = nil
		runner := r.runner(slot)
		runner.Save = func(context.Context) error { return nil }
		runner.Logs = func(step *hooks.Step, text string) { logs(step.ID(), text) }
		if err := runner.Advance(ctx, hooks.Testing); err != nil {
			return r.result(), err
		}
	}
	return r.result(), nil
}
