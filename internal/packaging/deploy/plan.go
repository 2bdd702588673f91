package deploy

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// Plan is what it takes to bring the cluster to a revision, or to delete the App.
// It can be printed, and Apply carries it out.
type Plan struct {
	// Changes are in the order in which they will be made. Until DryRun has asked
	// the server, an update may yet prove to be no change, or to need a replacement.
	Changes []Change
	// Slots are Failed where the render or the server refuses something, and otherwise Ready.
	Slots    []SlotStatus
	Warnings []string
	// Takeovers describe the releases that pass from Helm to the App.
	Takeovers []string

	rollout *rollout
}

// Change is what will be done to one object.
type Change struct {
	ID     manifest.ID
	Slot   string
	Action Action
	// Hook is the event, if the action is to run one.
	Hook string
	// Diff is the hunks of a unified diff, with Secret data masked. DryRun fills it in.
	Diff string
	// Err is why the change would be refused.
	Err error
}

// Changed reports whether there is anything to do.
func (p *Plan) Changed() bool { return len(p.Changes)+len(p.Takeovers) > 0 }

// Err says what would fail, or is nil.
func (p *Plan) Err() error {
	if summary := summarizeSlots(p.Slots); summary != "" {
		return errors.New(summary)
	}
	return nil
}

// Only returns the part of the plan that concerns one slot. It is for printing, and cannot be applied.
func (p *Plan) Only(slot string) *Plan {
	return &Plan{
		Changes:  slices.DeleteFunc(slices.Clone(p.Changes), func(c Change) bool { return c.Slot != slot }),
		Slots:    slices.DeleteFunc(slices.Clone(p.Slots), func(s SlotStatus) bool { return s.Name != slot }),
		Warnings: p.Warnings,
	}
}

// Plan works out what has changed or drifted, and what has left the render. It
// writes nothing, and reads only the objects that may need a write.
func (a App) Plan(ctx context.Context, inv *inventory.Inventory, desired Desired) (*Plan, error) {
	r := a.newRollout(inv, desired)
	ctx = r.collectWarnings(ctx)
	if err := r.prepare(ctx); err != nil {
		return nil, err
	}
	r.markEarlyObjects(ctx)
	r.matchInventory()
	r.followDefinitions()
	if err := r.checkSize(); err != nil {
		return nil, err
	}
	r.findChanges(ctx)
	if r.lostInventory() {
		rebuilt, err := a.rebuild(ctx, inv, nil, r)
		if err != nil {
			return nil, err
		}
		return a.Plan(ctx, rebuilt, desired)
	}
	if err := r.planTakeover(ctx); err != nil {
		return nil, err
	}
	r.addVolumeClaims(ctx)
	if cycles := r.schedule(); len(cycles) > 0 {
		for key, err := range cycles {
			r.refuseSlot(cmp.Or(key, kappctrl.DefaultSlot), err)
		}
		r.findChanges(ctx)
		r.schedule()
	}
	if err := cmp.Or(r.planHooks(ctx), ctx.Err()); err != nil {
		return nil, err
	}
	return r.plan(r.expect), nil
}

// prediction is what a change is thought to come to.
type prediction struct {
	action Action
	diff   string
	err    error
}

// expect predicts a change from what is known already, with no request.
func (r *rollout) expect(obj *managedObject) prediction {
	switch {
	case obj.phase != objectDue || obj.Mode == inventory.Awaited:
		return prediction{err: obj.err}
	case obj.Departing():
		return prediction{action: Delete}
	case !obj.liveRead && obj.UID != "":
		return prediction{action: Update}
	case obj.live == nil:
		return prediction{action: Create}
	case obj.Mode == inventory.CreateOnly:
		return prediction{}
	case !r.owns(obj.live):
		return prediction{action: Adopt}
	}
	return prediction{action: Update}
}

// plan lists the rollout's changes as predict has them.
func (r *rollout) plan(predict func(*managedObject) prediction) *Plan {
	plan := &Plan{Warnings: r.sortedWarnings(), rollout: r}
	failures := map[string][]Status{}
	for _, key := range slices.Sorted(maps.Keys(r.queues)) {
		for _, obj := range byRank(r.queues[key]) {
			predicted := predict(obj)
			if predicted.action == None && predicted.err == nil {
				continue
			}
			change := Change{ID: obj.ID(), Slot: obj.Slot, Action: predicted.action, Diff: predicted.diff}
			if predicted.err != nil {
				message := r.explain(predicted.err)
				change.Err = errors.New(message)
				failures[obj.Slot] = append(failures[obj.Slot], Status{ID: change.ID, State: Failed, Message: message})
			}
			plan.Changes = append(plan.Changes, change)
		}
	}
	r.addHooksToPlan(plan, failures)
	for _, name := range r.slotNames() {
		plan.Slots = append(plan.Slots, r.slotStatus(name, failures[name]))
	}
	return plan
}
