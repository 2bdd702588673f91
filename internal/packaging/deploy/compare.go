package deploy

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

// Compare returns what differs between two revisions, with diffs that are masked
// as a plan's are. It asks no cluster, so the objects are as they were rendered.
func Compare(before, after *revision.Revision) ([]Change, error) {
	old, err := read(before)
	if err != nil {
		return nil, err
	}
	next, err := read(after)
	if err != nil {
		return nil, err
	}
	// What either revision asks to mask is masked on both sides.
	next.config.DiffMaskRules = slices.Concat(next.config.DiffMaskRules, old.config.DiffMaskRules)

	remaining := map[manifest.ID]*unstructured.Unstructured{}
	for _, obj := range old.objects {
		remaining[obj.ID()] = obj.rendered
	}
	var changes []Change
	seen := map[manifest.ID]bool{}
	for _, obj := range slices.Concat(next.objects, old.objects) {
		if seen[obj.ID()] {
			continue
		}
		seen[obj.ID()] = true
		change := Change{ID: obj.ID(), Slot: obj.Slot}
		switch earlier := remaining[obj.ID()]; earlier {
		case nil:
			change.Action = Create
			change.Diff = next.unified(nil, obj.rendered)
		case obj.rendered:
			change.Action = Delete
			change.Diff = next.unified(earlier, nil)
		default:
			change.Action = Update
			change.Diff = next.unified(earlier, obj.rendered)
		}
		if change.Diff != "" {
			changes = append(changes, change)
		}
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(slotKey(a.Slot), slotKey(b.Slot)) })
	return changes, nil
}

// read returns a rollout that has a revision's objects, and knows no cluster.
func read(r *revision.Revision) (*rollout, error) {
	reader := App{}.newRollout(&inventory.Inventory{}, Desired{Revision: *r})
	// Hooks are compared like any object.
	reader.desired.Helm = revision.Helm{}
	if err := reader.readObjects(); err != nil {
		return nil, err
	}
	// This also moves a Secret's stringData to where it is masked. An object that cannot be read is left out.
	reader.forEachOrRefuse(func(obj *managedObject) error { return normalize(obj.rendered) })
	return reader, nil
}
