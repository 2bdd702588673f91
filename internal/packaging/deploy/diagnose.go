package deploy

import (
	"context"
	"slices"
	"strings"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/deploy/cause"
)

// maxDiagnosed is the most objects of one App that are searched for a cause.
const maxDiagnosed = 10

// Causes holds, for each unhealthy object that was searched, what was found.
type Causes map[manifest.ID]cause.Cause

// Found reports whether any search found a fault.
func (c Causes) Found() bool {
	for _, each := range c {
		if each.Found() {
			return true
		}
	}
	return false
}

// FindCauses looks for the deepest cause of each object that is not healthy.
// It makes no request while all are.
func (a App) FindCauses(ctx context.Context, result Result) Causes {
	if result.Inventory == nil {
		return nil
	}
	causes := Causes{}
	for _, object := range suspects(result) {
		if entry := result.Inventory.Find(object.ID); entry != nil {
			causes[object.ID] = cause.Find(ctx, a.Client, entry.Ref, a.Mask)
		} else if ref, found := runningHook(result.Inventory, object.ID); found {
			causes[object.ID] = cause.Find(ctx, a.Client, ref, a.Mask)
		}
	}
	return causes
}

// suspects picks the objects to search. Slots take turns, default first, so
// that many broken previews cannot hide what is wrong with production.
func suspects(result Result) []Status {
	bySlot := map[string][]Status{}
	for _, state := range []State{Failed, Progressing} {
		for _, object := range result.Objects {
			// An object that waits for its turn, or for its repair, has no deeper cause.
			if object.State == state && !object.Blocked && !object.Drifted {
				bySlot[object.Slot] = append(bySlot[object.Slot], object)
			}
		}
	}
	var picked []Status
	for turn := range maxDiagnosed {
		for _, slot := range result.Slots {
			if objects := bySlot[slot.Name]; turn < len(objects) {
				picked = append(picked, objects[turn])
			}
		}
	}
	return picked[:min(len(picked), maxDiagnosed)]
}

// WithCauses returns the result with each cause in the message of its object,
// and of that object's slot. A cause whose object has become healthy is left out.
func (r Result) WithCauses(causes Causes) Result {
	if len(causes) == 0 {
		return r
	}
	r.Objects = slices.Clone(r.Objects)
	r.Slots = slices.Clone(r.Slots)
	for i := range r.Objects {
		object := &r.Objects[i]
		found := causes[object.ID]
		if object.State == Ready || !found.Found() {
			continue
		}
		prefix := object.ID.String() + ": "
		before := prefix + object.Message
		// The cause goes first, since a message is often cut short where it is shown.
		object.Message = found.String() + " (" + object.Message + ")"
		for j := range r.Slots {
			if slot := &r.Slots[j]; slot.Name == object.Slot {
				slot.Message = putFirst(slot.Message, before, prefix+object.Message, object.State == slot.State)
			}
		}
	}
	return r
}

// putFirst replaces an object's line in a slot's message, and moves it to the
// top. If the message lacks the line, it is added only when wanted.
func putFirst(message, before, after string, wanted bool) string {
	lines := strings.Split(message, "\n")
	if at := slices.Index(lines, before); at >= 0 {
		lines = slices.Delete(lines, at, at+1)
		return strings.Join(slices.Insert(lines, 0, after), "\n")
	}
	if wanted {
		return message + "\n" + after
	}
	return message
}
