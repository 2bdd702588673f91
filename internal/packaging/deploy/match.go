package deploy

import (
	"fmt"
	"reflect"
	"slices"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// match pairs items with the inventory, and adds one for each entry that is left over.
func (r *rollout) match() {
	taken := map[manifest.ID]bool{}
	r.items = slices.DeleteFunc(r.items, func(it *item) bool {
		if taken[it.ID()] {
			r.refuse(it.Slot, fmt.Errorf("%s is both rendered and a version of another object; rename it", it.Ref))
			return true
		}
		taken[it.ID()] = true
		if it.old = r.stored.Find(it.ID()); it.want != nil {
			r.resume(it)
		}
		// A name that only a second render of the same inputs has is a random one.
		return it.old == nil && r.repeats(it.Slot)
	})
	for i := range r.stored.Entries {
		if entry := &r.stored.Entries[i]; !taken[entry.ID()] {
			it := recordedItem(entry)
			if !r.repeats(it.Slot) {
				it.depart()
			}
			r.items = append(r.items, it)
		}
	}
	r.holdFailedSlots()
}

// repeats reports whether a slot is rendered from the very inputs that it was applied from.
func (r *rollout) repeats(slot string) bool {
	return r.slots[slot].standing && r.stored.Settled && r.desired.Digest == r.stored.Digest
}

// resume carries over what is known of a rendered object, and marks it pending if it has changed.
func (r *rollout) resume(it *item) {
	written := it.Mode == inventory.Applied || it.Mode == inventory.CreateOnly
	old := it.old
	if old == nil {
		it.Pending = written
		return
	}
	it.UID, it.Fields, it.Finished = old.UID, old.Fields, old.Finished
	if old.Mode == it.Mode && reflect.DeepEqual(old.Wait, it.Wait) {
		it.Seen = old.Seen
	}
	same := !old.Pending && old.Mode == it.Mode && old.Slot == it.Slot && old.References == it.References &&
		(old.Text == it.text || r.slots[it.Slot].standing)
	if it.Pending = written && !same; same {
		it.Text = old.Text
	}
}

func (it *item) depart() {
	if it.Mode != inventory.Dependent {
		it.Mode = inventory.Leaving
	}
	it.Pending, it.due = false, true
}

// holdFailedSlots leaves the objects of slots that failed as the inventory has them.
func (r *rollout) holdFailedSlots() {
	r.items = slices.DeleteFunc(r.items, func(it *item) bool {
		own := r.slots[it.Slot]
		movedOut := it.old != nil && it.old.Slot != it.Slot && r.slots[it.old.Slot].err != nil
		switch {
		case own.refused && it.old == nil:
			return true
		case it.want == nil && !it.due && it.SameRecord(*it.old):
		case own.refused, movedOut, own.err != nil && it.Departing() && it.old != nil:
			*it = *recordedItem(it.old)
		}
		return false
	})
}

// spared reports whether a departing namespace or definition must stay, because
// it would take objects with it that the App still has.
func (r *rollout) spared(it *item) bool {
	if it.GroupKind() == kube.Namespace && (slices.Contains(builtinNamespaces, it.Name) || it.Name == r.Namespace && !r.deleting) {
		return true
	}
	if it.GroupKind() != kube.Namespace && it.Sequence.Defines == "" {
		return false
	}
	// Ref and Mode are settled before work goes on in parallel.
	return slices.ContainsFunc(r.items, func(other *item) bool {
		return other.Mode != inventory.Leaving && other.Mode != inventory.Dependent &&
			(it.GroupKind() == kube.Namespace && other.Namespace == it.Name || other.GroupKind().String() == it.Sequence.Defines)
	})
}

var builtinNamespaces = []string{"default", "kube-system", "kube-public", "kube-node-lease"}
