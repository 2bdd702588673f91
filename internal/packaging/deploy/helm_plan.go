package deploy

import (
	"context"
	"fmt"
	"slices"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/deploy/hooks"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

// readOwnHooks gives each slot the hooks that the desired revision has for it.
func (r *rollout) readOwnHooks() error {
	sets, err := readHooks(&r.desired.Revision)
	if err != nil {
		return err
	}
	r.helm.hookNames = map[manifest.ID]bool{}
	var skipped []manifest.ID
	for _, name := range r.slotNames() {
		set := sets[name]
		skipped = append(skipped, set.skipped...)
		if len(set.hooks) == 0 {
			continue
		}
		if r.helm.slots[name] == nil {
			r.helm.slots[name] = &slotHooks{}
		}
		r.helm.slots[name].hookSet = set
		for _, hook := range set.hooks {
			id := hook.Ref().ID()
			id.Namespace = ""
			r.helm.hookNames[id] = true
		}
	}
	if len(skipped) > 0 {
		r.warn(fmt.Sprintf("hooks of slots other than default are skipped (%d, the first being %s); to run them, set helmTemplate.slotHooks: true", len(skipped), skipped[0]))
	}
	return nil
}

// hasOnlyHooks is for a default slot with no objects. It is true of a chart that is nothing but hooks, and never was more.
func (r *rollout) hasOnlyHooks() bool {
	slot := r.helm.slots[kappctrl.DefaultSlot]
	losesObject := func(entry inventory.Entry) bool {
		return entry.Slot == kappctrl.DefaultSlot && !r.helm.isHook(entry.ID())
	}
	takesOver := slices.ContainsFunc(r.desired.Helm.Takeovers, func(takeover revision.Takeover) bool { return len(takeover.Objects) > 0 })
	return slot != nil && len(slot.hooks) > 0 && !takesOver && !slices.ContainsFunc(r.stored.Entries, losesObject)
}

// planHooks decides which hooks each slot runs.
func (r *rollout) planHooks(ctx context.Context) error {
	for _, name := range r.helm.slotNames() {
		var err error
		slot := r.helm.slots[name]
		switch {
		case r.slots[name].err != nil:
			// Its objects stay as they are, and so does its run.
		case r.slots[name].removed:
			err = r.planDeleteHooks(ctx, name)
		case len(slot.hooks) == 0:
			slot.run = nil
		default:
			err = r.planDeployHooks(ctx, name, slot)
		}
		if err != nil {
			return fmt.Errorf("the hooks of slot %s: %w", name, err)
		}
		// A hook may bring a kind or a namespace that a dry run of the objects misses.
		if slot.active && slot.run.Unfinished(hooks.BeforeObjects) != nil {
			r.desired.FollowsOthers = true
		}
	}
	return nil
}

func (r *rollout) planDeployHooks(ctx context.Context, name string, slot *slotHooks) error {
	next := hooks.Run{
		Revision:       r.desired.Record.Number,
		Digest:         r.desired.Digest,
		Text:           inventory.Digest(slot.documents.Digest()),
		AmongSlots:     len(r.desired.Slots) > 1,
		HasDeleteHooks: slot.hasDeleteHooks(),
	}
	// A slot that has been ready has run its hooks, even if the inventory that said so is lost.
	noneDue := r.desired.Helm.OnlyTurnedOn || r.desired.Record.Outcome.Good(name)
	switch {
	case carriesOn(slot.run, next):
		next.Steps = slot.run.Steps
	case !noneDue:
		steps, err := r.deploySteps(ctx, name, slot)
		if err != nil {
			return err
		}
		next.Steps = steps
		slot.before = nil
	}
	if r.desired.Retry {
		next.Retry()
	}
	slot.run = &next
	slot.active = true
	return nil
}

// carriesOn reports whether a slot's last run still stands. A revision that only
// adds or changes a preview must not migrate production's database again.
func carriesOn(last *hooks.Run, next hooks.Run) bool {
	if last == nil || last.Deleting {
		return false
	}
	mayBeForAnotherSlot := last.AmongSlots || next.AmongSlots
	return last.Digest == next.Digest || mayBeForAnotherSlot && last.Text == next.Text
}

// deploySteps returns the steps of a new run.
func (r *rollout) deploySteps(ctx context.Context, name string, slot *slotHooks) ([]hooks.Step, error) {
	pre, post := r.eventsFor(name, slot.run)
	before, err := r.stepsAt(ctx, slot.hookSet, pre)
	if err != nil {
		return nil, err
	}
	after, err := r.stepsAt(ctx, slot.hookSet, post...)
	if err != nil {
		return nil, err
	}
	var tests []hooks.Step
	if slices.ContainsFunc(slot.hooks, func(hook *hooks.Hook) bool { return hook.TestsEachDeploy }) {
		tests, err = r.stepsAt(ctx, slot.hookSet, hooks.Test)
		tests = slices.DeleteFunc(tests, func(step hooks.Step) bool { return !slot.hooks[step.Hook].TestsEachDeploy })
	}
	return slices.Concat(before, after, tests), err
}

// eventsFor says what a revision is to a slot. last is the slot's run before it, or nil.
//
// Helm forgets the install hooks once an install has failed. Here they are owed until they succeed.
func (r *rollout) eventsFor(name string, last *hooks.Run) (pre hooks.Event, post []hooks.Event) {
	switch {
	case r.desired.Rollback:
		return hooks.PreRollback, []hooks.Event{hooks.PostRollback}
	case r.isInstall(name, last):
		return hooks.PreInstall, []hooks.Event{hooks.PostInstall}
	case last != nil && last.Owes(hooks.PostInstall):
		return hooks.PreUpgrade, []hooks.Event{hooks.PostInstall, hooks.PostUpgrade}
	}
	return hooks.PreUpgrade, []hooks.Event{hooks.PostUpgrade}
}

func (r *rollout) isInstall(name string, last *hooks.Run) bool {
	if name == kappctrl.DefaultSlot {
		return r.desired.Record.Operation == revision.Install
	}
	if last != nil && !last.Deleting {
		return last.Owes(hooks.PreInstall)
	}
	return !slices.ContainsFunc(r.stored.Entries, func(entry inventory.Entry) bool { return entry.Slot == name && entry.UID != "" })
}
