package deploy

import (
	"cmp"
	"slices"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// result says how the rollout's objects and slots stand.
func (r *rollout) result() Result {
	for _, obj := range r.objects {
		if obj.Unlabelled && obj.phase != objectGone {
			r.warn(obj.String() + ": an admission webhook or policy removes berth's labels from it, so its drift is seen only at each sync")
		}
	}
	result := Result{Inventory: r.stored, Warnings: r.sortedWarnings()}
	bySlot := map[string][]Status{}
	applying := map[string]bool{}
	for _, obj := range byRank(r.objects) {
		wasGoneAlready := obj.phase == objectGone && obj.action == None
		if wasGoneAlready || obj.Mode == inventory.Retired {
			continue
		}
		if obj.cannotApplyYet() {
			applying[obj.Slot] = true
		}
		status := r.status(obj)
		result.Objects = append(result.Objects, status)
		bySlot[obj.Slot] = append(bySlot[obj.Slot], status)
	}
	r.addHooksToResult(&result, bySlot)
	for _, name := range r.slotNames() {
		status := r.slotStatus(name, bySlot[name])
		status.Applying = applying[name]
		if r.slots[name].removed && status.State == Ready {
			continue
		}
		result.Slots = append(result.Slots, status)
	}
	return result
}

// cannotApplyYet is true of what kapp would try again until its --apply-timeout.
func (obj *managedObject) cannotApplyYet() bool {
	missing := obj.Mode == inventory.Awaited && obj.unfinished()
	putOff := obj.phase == objectRefused && kube.Transient(obj.err)
	return missing || putOff
}

// slotStatus puts the slot's own failure before those of its objects.
func (r *rollout) slotStatus(name string, objects []Status) SlotStatus {
	if err := r.slots[name].err; err != nil {
		return SlotStatus{Name: name, State: Failed, Message: err.Error()}
	}
	return summarize(name, objects)
}

func byRank(objects []*managedObject) []*managedObject {
	return slices.SortedStableFunc(slices.Values(objects), func(a, b *managedObject) int { return cmp.Compare(a.rank, b.rank) })
}

func (r *rollout) status(obj *managedObject) Status {
	status := Status{
		ID:      obj.ID(),
		Slot:    obj.Slot,
		Action:  obj.action,
		Drifted: obj.drift != "",
		Editors: obj.editors,
		Blocked: obj.phase == objectBlocked || obj.phase == objectDeferred,
	}
	status.State, status.Message = r.state(obj)
	return status
}

// state says how far an object has come and, unless it is Ready, why no further.
func (r *rollout) state(obj *managedObject) (State, string) {
	switch obj.phase {
	case objectRefused, objectUnreadable:
		if kube.Transient(obj.err) {
			return Progressing, r.explain(obj.err)
		}
		return Failed, r.explain(obj.err)
	case objectBlocked, objectDeferred, objectWaiting:
		return Progressing, obj.waitsFor
	case objectGone:
		return Ready, ""
	}
	switch {
	case obj.Mode == inventory.Ignored:
		return Ready, ""
	case obj.Departing():
		return Progressing, "is not deleted yet"
	case obj.Pending:
		return Progressing, "is not applied yet"
	case obj.drift != "":
		return Progressing, obj.drift
	case r.noWait():
		return Ready, ""
	}
	return obj.State, obj.Message
}
