package deploy

import (
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/hooks"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/kapp"
)

// writeBetweenHooks makes the changes with write, between the hooks that come before and after them.
// Each slot has its own hooks, so a preview that waits for one holds up no other slot.
func (r *rollout) writeBetweenHooks(ctx context.Context, write func()) error {
	// This makes the changes that no hook holds back, among them those that hooks need.
	write()
	opened, err := r.runPreHooks(ctx)
	if err != nil {
		return err
	}
	if opened {
		write()
	}
	if err := r.finishTakeover(ctx); err != nil {
		return err
	}
	return r.runPostHooks(ctx)
}

// runPreHooks reports whether any slot's hooks have just ended, so that its objects may follow.
func (r *rollout) runPreHooks(ctx context.Context) (opened bool, _ error) {
	for _, name := range r.helm.slotNames() {
		slot := r.helm.slots[name]
		if !slot.active || slot.run.Unfinished(hooks.BeforeObjects) == nil || r.awaitsEarlyObjects() {
			continue
		}
		if err := r.runner(slot).Advance(ctx, hooks.BeforeObjects); err != nil {
			return false, err
		}
		opened = opened || slot.run.Unfinished(hooks.BeforeObjects) == nil
	}
	return opened, nil
}

// awaitsEarlyObjects reports whether a definition or a namespace is not ready for hooks to use.
func (r *rollout) awaitsEarlyObjects() bool {
	for obj, early := range r.helm.early {
		// One that a change rule puts after other objects cannot come first.
		counts := early && obj.rendered != nil && obj.written() && obj.phase != objectBlocked && slotKey(obj.Slot) == ""
		if counts && (obj.unfinished() || obj.State != Ready) {
			return true
		}
	}
	return false
}

// runPostHooks runs the hooks, and then the tests, of each slot whose objects are healthy or gone.
func (r *rollout) runPostHooks(ctx context.Context) error {
	for _, name := range r.helm.slotNames() {
		slot := r.helm.slots[name]
		if !slot.active {
			continue
		}
		for _, stage := range []hooks.Stage{hooks.AfterObjects, hooks.Testing} {
			step := slot.run.Current()
			if step == nil || step.Stage() != stage {
				continue
			}
			// One that has started is followed to its end, whatever has become of the objects.
			if step.Phase == hooks.Pending && !r.objectsDone(name) {
				continue
			}
			if err := r.runner(slot).Advance(ctx, stage); err != nil {
				return err
			}
		}
		if !r.deleting && slot.run.Deleting && slot.run.Current() == nil && r.objectsDone(name) {
			delete(r.helm.slots, name)
		}
	}
	return nil
}

// objectsDone reports whether a slot's objects are all ready, or gone. When the App is deleted, that must hold of every slot.
func (r *rollout) objectsDone(slot string) bool {
	return !slices.ContainsFunc(r.objects, func(obj *managedObject) bool {
		concernsSlot := r.deleting || obj.Slot == slot
		if !concernsSlot || obj.Mode == inventory.Retired || obj.phase == objectDeferred {
			return false
		}
		state, _ := r.state(obj)
		return state != Ready
	})
}

// heldByHook returns the hook that an object's change must wait for, or nil. A repair waits for none.
func (r *rollout) heldByHook(obj *managedObject) *hooks.Step {
	changes := obj.Pending && !r.helm.early[obj] || obj.Departing()
	if !changes {
		return nil
	}
	names := []string{obj.Slot}
	if r.deleting {
		// A preview's hook may need what the default slot shares with it.
		names = r.helm.slotNames()
	}
	for _, name := range names {
		if slot := r.helm.slots[name]; slot != nil && slot.active {
			if step := slot.run.Unfinished(hooks.BeforeObjects); step != nil {
				return step
			}
		}
	}
	return nil
}

// hooksState returns the worst state of any slot's hooks.
func (r *rollout) hooksState() State {
	worst := Ready
	for _, slot := range r.helm.slots {
		if !slot.active || slot.run.Current() == nil {
			continue
		}
		if state, _ := slot.run.Current().Health(); state == Failed {
			return Failed
		}
		worst = Progressing
	}
	return worst
}

func (r *rollout) runner(slot *slotHooks) *hooks.Runner {
	if slot.created == nil {
		slot.created = map[*hooks.Step]bool{}
	}
	return &hooks.Runner{
		Client:  r.Client,
		Hooks:   slot.hooks,
		Run:     slot.run,
		Save:    r.recordHooks,
		Claim:   r.claimForHook,
		Hide:    func(message string) string { return r.hide(slot.hide(message)) },
		Warn:    r.warn,
		Created: func(step *hooks.Step) { slot.created[step] = true },
	}
}

// recordHooks saves the inventory in the middle of a rollout.
func (r *rollout) recordHooks(ctx context.Context) error {
	if r.deleting {
		return r.recordRemains(ctx)
	}
	return r.save(ctx, r.snapshot(true))
}

// claimForHook keeps a hook from replacing an object that an App has as an ordinary one.
func (r *rollout) claimForHook(ctx context.Context, live *unstructured.Unstructured) (bool, error) {
	// A chart may render an account twice: as a hook for its first install, and for good.
	if entry := r.stored.Find(kube.RefOf(live).ID()); entry != nil && !entry.Departing() && entry.Mode != inventory.Retired {
		return false, nil
	}
	return true, r.checkOwner(ctx, &managedObject{live: live, policy: kapp.Policy{UpdateIfExists: true}})
}
