package deploy

import (
	"errors"
	"fmt"
	"slices"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/hooks"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// addHooksToPlan puts the hooks that are yet to run around a plan's changes. One that is known to be faulty fails its slot.
func (r *rollout) addHooksToPlan(plan *Plan, failures map[string][]Status) {
	var before, after []Change
	for _, name := range r.helm.slotNames() {
		slot := r.helm.slots[name]
		if !slot.active || slot.run.Ended() {
			continue
		}
		for _, step := range slot.run.Steps {
			if step.Phase == hooks.Succeeded || step.Hook >= len(slot.hooks) {
				continue
			}
			change := Change{ID: step.ID(), Slot: name, Action: Run, Hook: string(step.Event)}
			if hook := slot.hooks[step.Hook]; hook.Err != nil {
				message := fmt.Sprintf("the %s hook cannot be created: %v", step.Event, hook.Err)
				change.Err = errors.New(message)
				failures[name] = append(failures[name], Status{ID: change.ID, State: Failed, Message: message})
			} else if r.helm.withDiffs {
				change.Diff = r.unified(nil, hook.Object)
			}
			if step.Stage() == hooks.BeforeObjects {
				before = append(before, change)
			} else {
				after = append(after, change)
			}
		}
	}
	plan.Changes = slices.Concat(before, plan.Changes, after)
	plan.Takeovers = r.openTakeovers()
}

// addHooksToResult lists the hook that each slot is at, and those that this call has started or seen succeed.
func (r *rollout) addHooksToResult(result *Result, bySlot map[string][]Status) {
	var before, after []Status
	for _, name := range r.helm.slotNames() {
		slot := r.helm.slots[name]
		if slot.run == nil {
			continue
		}
		current := slot.run.Current()
		for i := range slot.run.Steps {
			step := &slot.run.Steps[i]
			wasRunning := i < len(slot.before) && slot.before[i].Phase == hooks.Running
			if step != current && !slot.created[step] && !wasRunning {
				continue
			}
			status := Status{ID: step.ID(), Slot: name, Blocked: step.Phase == hooks.Pending}
			status.State, status.Message = step.Health()
			if slot.created[step] {
				status.Action = Run
			}
			bySlot[name] = append(bySlot[name], status)
			if step.Stage() == hooks.BeforeObjects {
				before = append(before, status)
			} else {
				after = append(after, status)
			}
		}
	}
	result.Objects = slices.Concat(before, result.Objects, after)
}

// runningHook returns the address of a hook that is being waited for. One that has failed has its cause in its message.
func runningHook(inv *inventory.Inventory, id manifest.ID) (kube.Ref, bool) {
	for _, run := range inv.Helm.Hooks {
		if step := run.Current(); step != nil && step.Phase == hooks.Running && step.ID() == id {
			return step.Ref, true
		}
	}
	return kube.Ref{}, false
}
