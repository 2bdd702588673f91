package deploy

import (
	"fmt"
	"reflect"
	"slices"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/cluster/kube"
)

// matchInventory pairs the rendered objects with their entries, and adds an object for each entry that is left over.
func (r *rollout) matchInventory() {
	matched := map[manifest.ID]bool{}
	r.objects = slices.DeleteFunc(r.objects, func(obj *managedObject) bool {
		if matched[obj.ID()] {
			r.refuseSlot(obj.Slot, fmt.Errorf("%s is both rendered and a version of another object; rename it", obj.Ref))
			return true
		}
		matched[obj.ID()] = true
		obj.recorded = r.stored.Find(obj.ID())
		if obj.rendered != nil {
			r.carryOver(obj)
		}
		// A name that only a second render of the same inputs has is a random one.
		return obj.recorded == nil && r.sameInputs(obj.Slot)
	})
	for i := range r.stored.Entries {
		entry := &r.stored.Entries[i]
		if matched[entry.ID()] {
			continue
		}
		obj := recordedObject(entry)
		switch {
		case r.sameInputs(obj.Slot):
		case r.helm.isHook(obj.ID()):
			// It was applied as an ordinary object, and is left to its deletion policy from now on.
			obj.Keep = true
			obj.depart()
		case r.sparedFromPruning(obj) && r.slots[obj.Slot].err == nil:
			obj.retire()
		default:
			obj.depart()
		}
		r.objects = append(r.objects, obj)
	}
	r.holdFailedSlots()
}

// sparedFromPruning reports whether an object that has left the render stays in the App for now.
func (r *rollout) sparedFromPruning(obj *managedObject) bool {
	return r.Options.NoPrune || r.heldByRollback(obj) || r.desired.Helm.OnlyTurnedOn
}

// heldByRollback is true of a definition in a rollback. To remove one, or to take back
// a field or a version, would lose what has been stored under it since.
func (r *rollout) heldByRollback(obj *managedObject) bool {
	return r.desired.Rollback && obj.GroupKind() == kube.CRD
}

// sameInputs reports whether a slot is rendered from the very inputs that it was applied from.
func (r *rollout) sameInputs(slot string) bool {
	return r.slots[slot].unchanged && r.stored.Settled && r.desired.Digest == r.stored.Digest
}

// carryOver copies what is known of a rendered object from its entry, and marks it pending if it has changed.
func (r *rollout) carryOver(obj *managedObject) {
	recorded := obj.recorded
	if recorded == nil {
		obj.Pending = obj.written()
		return
	}
	obj.UID = recorded.UID
	obj.Fields = recorded.Fields
	obj.Finished = recorded.Finished
	obj.Vanished = recorded.Vanished
	obj.Unlabelled = recorded.Unlabelled
	if recorded.Mode == obj.Mode && reflect.DeepEqual(recorded.Wait, obj.Wait) {
		obj.Seen = recorded.Seen
	}
	sameRole := recorded.Mode == obj.Mode && recorded.Slot == obj.Slot
	sameText := recorded.Text == obj.renderedDigest || r.slots[obj.Slot].unchanged
	sameContent := sameText && recorded.References == obj.References
	if sameRole && sameContent && !recorded.Pending {
		obj.Text = recorded.Text
		return
	}
	obj.Pending = obj.written()
}

// holdFailedSlots leaves the objects of slots that failed as the inventory has them.
func (r *rollout) holdFailedSlots() {
	r.objects = slices.DeleteFunc(r.objects, func(obj *managedObject) bool {
		if obj.recorded == nil {
			return r.slots[obj.Slot].refused
		}
		if r.mustHold(obj) {
			// Other objects point at this one, so it is reset in place.
			*obj = *recordedObject(obj.recorded)
		}
		return false
	})
}

// mustHold reports whether a recorded object has a change that the failure of a slot rules out.
func (r *rollout) mustHold(obj *managedObject) bool {
	slot := r.slots[obj.Slot]
	leftFailedSlot := obj.recorded.Slot != obj.Slot && r.slots[obj.recorded.Slot].err != nil
	prunedFromFailedSlot := slot.err != nil && obj.Departing()
	if !slot.refused && !leftFailedSlot && !prunedFromFailedSlot {
		return false
	}
	heldAlready := obj.rendered == nil && !obj.unfinished() && obj.SameRecord(*obj.recorded)
	return !heldAlready
}
