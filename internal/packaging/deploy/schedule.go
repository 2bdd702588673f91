package deploy

import (
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/order"
)

// schedule gives each object its place in the order, and puts it in its slot's
// queue. When the App is deleted they are all in one. It returns, by slotKey, an
// error for each slot whose change rules form a cycle.
func (r *rollout) schedule() (cycles map[string]error) {
	changes := make([]order.Change, len(r.objects))
	for i, obj := range r.objects {
		changes[i] = order.Change{
			Sequence: obj.Sequence,
			Ref:      obj.Ref,
			Delete:   obj.Departing(),
			Awaited:  obj.Mode == inventory.Awaited,
		}
		if !r.deleting {
			changes[i].Slot = slotKey(obj.Slot)
		}
	}
	steps, cycles := order.Plan(changes)
	r.queues = map[string][]*managedObject{}
	for i, obj := range r.objects {
		obj.rank = steps[i].Rank
		obj.late = steps[i].Late
		obj.after = nil
		for _, earlier := range steps[i].After {
			obj.after = append(obj.after, r.objects[earlier])
		}
		key := changes[i].Slot
		r.queues[key] = append(r.queues[key], obj)
	}
	return cycles
}

// nextWave returns the objects of a queue that can go now, and blocks those that cannot.
func (r *rollout) nextWave(queue []*managedObject) []*managedObject {
	front := firstUnfinished(queue)
	var early, late []*managedObject
	for _, obj := range queue {
		if !obj.queued() {
			continue
		}
		if hook := r.heldByHook(obj); hook != nil {
			obj.waitsFor = "waits for the " + string(hook.Event) + " hook " + hook.String()
			obj.fire(heldBack)
			continue
		}
		if blocker := r.blocker(obj, front); blocker != nil {
			obj.waitsFor = "waits for " + blocker.String()
			obj.fire(heldBack)
			continue
		}
		if obj.phase == objectBlocked {
			obj.fire(released)
		}
		if obj.late {
			late = append(late, obj)
		} else {
			early = append(early, obj)
		}
	}
	if len(early) > 0 {
		return early
	}
	return late
}

// firstUnfinished returns the unfinished object of the lowest rank, or nil.
func firstUnfinished(queue []*managedObject) (front *managedObject) {
	for _, obj := range queue {
		if obj.unfinished() && (front == nil || obj.rank < front.rank) {
			front = obj
		}
	}
	return front
}

// blocker returns an object that obj must wait for, or nil. front is the first unfinished one of its queue.
func (r *rollout) blocker(obj, front *managedObject) *managedObject {
	for _, version := range obj.versionsUsed {
		// A version whose slot was refused has been given back, or was never recorded.
		if version.Pending || version.err != nil {
			return version
		}
	}
	for _, earlier := range obj.after {
		if earlier.unfinished() || r.waitsForHealth(obj, earlier) {
			return earlier
		}
	}
	if obj.rank > front.rank && !obj.Sequence.Unranked {
		return front
	}
	return nil
}

// waitsForHealth reports whether obj is held back because an earlier object, though written, is not ready.
func (r *rollout) waitsForHealth(obj, earlier *managedObject) bool {
	switch {
	case !obj.Pending && !obj.Departing():
		// A repair restores what was there, so it need not wait.
		return false
	case earlier.State == Ready || earlier.Unblocks:
		return false
	case earlier.Departing() || earlier.Mode == inventory.Ignored || earlier.Mode == inventory.Retired:
		return false
	}
	// Even with waiting off, a custom resource cannot be written before its definition is established.
	return !r.noWait() || earlier.Sequence.Defines != ""
}
