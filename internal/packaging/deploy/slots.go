package deploy

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// slot is how one slot stands during a rollout.
type slot struct {
	// digest identifies what the slot's objects are made from.
	digest string
	// unchanged is true if they were last applied, in full, from the same.
	unchanged bool
	// removed is true of a slot that only the inventory still has.
	removed bool
	// With err set, the slot's objects are not pruned.
	err error
	// With refused set as well, none of them is written.
	refused bool
}

// slotNames returns the default slot first, and then the others by name.
func (r *rollout) slotNames() []string {
	names := slices.Collect(maps.Keys(r.slots))
	slices.SortFunc(names, compareSlots)
	return names
}

func compareSlots(a, b string) int { return cmp.Compare(slotKey(a), slotKey(b)) }

// slotKey is a slot's name, or "" for the default slot, which therefore sorts first.
func slotKey(name string) string {
	if name == kappctrl.DefaultSlot {
		return ""
	}
	return name
}

// refuseSlot keeps all of a slot's objects as they are. The first reason is the one reported.
func (r *rollout) refuseSlot(name string, err error) {
	slot := r.slots[name]
	if slot.refused {
		return
	}
	slot.refused = true
	slot.err = err
}

func (r *rollout) anySlotFailed() bool {
	for _, slot := range r.slots {
		if slot.err != nil {
			return true
		}
	}
	return false
}

// digestSlots finds the slots that were last applied from the same inputs and settings.
func (r *rollout) digestSlots() {
	settings := inventory.Digest(r.optionsDigest(), r.config.Text)
	for _, rendered := range r.desired.slots() {
		inputs := cmp.Or(rendered.Digest, r.desired.Digest)
		if inputs == "" {
			continue
		}
		slot := r.slots[rendered.Name]
		slot.digest = inventory.Digest(inputs, settings)
		slot.unchanged = slot.digest == r.stored.Slots[rendered.Name]
	}
}

const allowEmptyAdvice = "; if that is meant, add --dangerous-allow-empty-list-of-resources to spec.deploy[0].kapp.rawOptions"

// checkNotEmpty refuses a render whose default slot has no objects, whatever the other slots have.
func (r *rollout) checkNotEmpty() error {
	if r.Options.AllowEmpty || r.Options.NoPrune || r.slots[kappctrl.DefaultSlot].err != nil {
		return nil
	}
	if slices.ContainsFunc(r.objects, func(obj *managedObject) bool { return obj.Slot == kappctrl.DefaultSlot }) {
		return nil
	}
	if r.hasOnlyHooks() {
		return nil
	}
	if len(r.desired.slots()) == 1 {
		return errors.New("the render has no objects, and to apply it would delete all that the App has" + allowEmptyAdvice)
	}
	// An App that runs with only other slots has nothing to lose in the default one.
	hadDefault := slices.ContainsFunc(r.stored.Entries, func(entry inventory.Entry) bool { return entry.Slot == kappctrl.DefaultSlot })
	if len(r.objects) > 0 && len(r.stored.Entries) > 0 && !hadDefault {
		return nil
	}
	return errors.New("the render has no objects in the default slot, and to apply it would delete all that the slot has" + allowEmptyAdvice)
}
