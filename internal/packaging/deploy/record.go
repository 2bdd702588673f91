package deploy

import (
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// recordPlan saves the inventory if the plan has changes that it does not know of.
// It creates the inventory's namespace first, if that is missing and the render has it.
func (r *rollout) recordPlan(ctx context.Context) error {
	if r.deleting {
		// Once a StatefulSet is gone, nothing else leads to its claims.
		if slices.ContainsFunc(r.objects, func(obj *managedObject) bool { return obj.recorded == nil }) {
			return r.recordRemains(ctx)
		}
		return nil
	}
	if !slices.ContainsFunc(r.objects, (*managedObject).unrecorded) {
		return r.confirmBeforeRepair(ctx)
	}
	err := r.save(ctx, r.snapshot(true))
	if !apierrors.IsNotFound(err) {
		return err
	}
	if err := r.createOwnNamespace(ctx); err != nil {
		return err
	}
	return r.save(ctx, r.snapshot(true))
}

// confirmBeforeRepair makes sure that what looks like drift is not another apply of this App,
// such as a rollback. That apply saved the inventory before it touched any object.
func (r *rollout) confirmBeforeRepair(ctx context.Context) error {
	if !slices.ContainsFunc(r.objects, func(obj *managedObject) bool { return obj.drift != "" }) {
		return nil
	}
	return r.stored.Confirm(ctx, r.Client)
}

// checkSize refuses a plan whose inventory would not fit, before any object is read or written.
func (r *rollout) checkSize() error {
	if !slices.ContainsFunc(r.objects, (*managedObject).unrecorded) {
		return nil
	}
	return r.snapshot(true).CheckSize()
}

// unrecorded reports whether the object has a change that the stored inventory does not know of. A repair is not one.
func (obj *managedObject) unrecorded() bool {
	if !obj.Pending && !obj.Departing() {
		return false
	}
	return obj.recorded == nil || !obj.SameRecord(*obj.recorded)
}

// createOwnNamespace writes the namespace that is to hold the inventory, ahead of its turn.
func (r *rollout) createOwnNamespace(ctx context.Context) error {
	for _, obj := range r.inPhase(objectDue) {
		isOwn := obj.GroupKind() == kube.Namespace && obj.Name == r.Namespace
		if !isOwn || obj.rendered == nil || !obj.written() {
			continue
		}
		if err := r.write(ctx, obj); err != nil {
			return fmt.Errorf("%s: %s", obj.Ref, r.explain(err))
		}
		return nil
	}
	return fmt.Errorf("namespace %s, which is to hold the App's inventory, does not exist; create it with `kubectl create namespace %[1]s`", r.Namespace)
}

// recordProgress saves the inventory as the rollout leaves it.
func (r *rollout) recordProgress(ctx context.Context) error {
	if r.deleting {
		if r.phase == rolloutComplete {
			return nil
		}
		return r.recordRemains(ctx)
	}
	// A first apply that was refused before any write leaves no trace.
	installed := r.stored.Stored() || r.stored.Kapp != nil || len(r.stored.Entries) > 0
	if !installed && r.anySlotFailed() {
		return nil
	}
	wrote := slices.ContainsFunc(r.objects, func(obj *managedObject) bool { return obj.action != None })
	return r.save(ctx, r.snapshot(wrote))
}

// snapshot returns the inventory of an apply as it now stands.
func (r *rollout) snapshot(advanced bool) *inventory.Inventory {
	next := r.withEntries()
	next.Digest = r.desired.Digest
	next.Canaries = r.desired.Canaries
	next.Options = r.optionsDigest()
	if advanced {
		next.Changed = time.Now().UTC().Truncate(time.Second)
	}
	changing := r.changingSlots()
	next.Settled = len(changing) == 0 && !r.anySlotFailed() && r.helm.settled()
	next.Slots = map[string]string{}
	for name, slot := range r.slots {
		// A default slot that failed to render still has its shared objects written.
		failedAlone := slot.err != nil && name != kappctrl.DefaultSlot
		underway := changing[name] && !slot.unchanged
		switch {
		case slot.refused || failedAlone:
			next.Slots[name] = r.stored.Slots[name]
		case slot.err != nil || underway:
			next.Slots[name] = ""
		case !slot.removed:
			next.Slots[name] = slot.digest
		}
	}
	return next
}

// changingSlots returns the slots that have an object yet to be written, deleted or found.
func (r *rollout) changingSlots() map[string]bool {
	changing := map[string]bool{}
	for _, obj := range r.objects {
		if obj.phase == objectGone {
			continue
		}
		missing := obj.Mode == inventory.Awaited && obj.unfinished()
		if obj.Pending || obj.Departing() || missing {
			changing[obj.Slot] = true
		}
	}
	return changing
}

// withEntries returns the stored inventory with the objects' entries.
func (r *rollout) withEntries() *inventory.Inventory {
	next := *r.stored
	next.Helm = r.helm.record()
	next.Entries = make([]inventory.Entry, 0, len(r.objects))
	for _, obj := range r.objects {
		if obj.phase != objectGone {
			next.Entries = append(next.Entries, obj.Entry)
		}
	}
	inventory.Sort(next.Entries)
	return &next
}

// save makes next the rollout's inventory, and stores it if it says anything new.
func (r *rollout) save(ctx context.Context, next *inventory.Inventory) error {
	if next.Stored() && next.SameRecord(r.stored) {
		r.stored = next
		return nil
	}
	saved, err := next.Save(ctx, r.Client)
	if err != nil {
		return err
	}
	r.stored = saved
	return nil
}
