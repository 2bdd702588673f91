package deploy

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/kapp"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

const rebuiltWarning = "the App's inventory was lost, edited or restored, and has been rebuilt from the objects that have its labels"

// rebuilder gathers the entries of an inventory that cannot be trusted.
type rebuilder struct {
	*rollout
	entries map[manifest.ID]inventory.Entry
	// slotNames gives each slot's name by its slug, which is what labels hold.
	slotNames map[string]string
	// found holds the objects that have been seen with the App's labels.
	found map[manifest.ID]bool
}

// rebuild returns base with every object that the App is found to have. latest, which may be nil, says where
// to look and in what order to delete. next, which may be nil too, is a plan that names more slots and namespaces.
func (a App) rebuild(ctx context.Context, base *inventory.Inventory, latest *revision.Revision, next *rollout) (*inventory.Inventory, error) {
	b := &rebuilder{
		rollout:   a.newRollout(base, Desired{}),
		entries:   map[manifest.ID]inventory.Entry{},
		slotNames: map[string]string{},
		found:     map[manifest.ID]bool{},
	}
	for _, entry := range base.Entries {
		// A Job that has finished would run again if its text were unknown.
		if !entry.Finished {
			entry.Text = ""
		}
		b.entries[entry.ID()] = entry
	}
	namespaces := []string{a.Namespace, a.defaultNamespace(), a.Options.IntoNamespace}
	if next != nil {
		b.learnSlots(next.desired.Slots)
		namespaces = append(namespaces, next.namespaces()...)
	}
	if latest != nil {
		b.learnSlots(latest.Slots)
		if err := b.addFromRevision(ctx, latest); err != nil {
			return nil, fmt.Errorf("rebuilding the App's inventory: %w", err)
		}
		// A revision is stored before the inventory is, so it may never have been applied.
		if len(b.found) == 0 && !base.Tampered && latest.Record.Outcome.State != revision.Succeeded {
			return base, nil
		}
	}
	if err := b.addFromLabels(ctx, namespaces); err != nil {
		return nil, fmt.Errorf("rebuilding the App's inventory: %w", err)
	}
	// With no digests, the next apply writes each object, which changes only those that differ.
	rebuilt := &inventory.Inventory{Owner: base.Owner, Kapp: base.Kapp, Helm: base.Helm, ResourceVersion: base.ResourceVersion, UID: base.UID, Rebuilt: true}
	rebuilt.Entries = slices.Collect(maps.Values(b.entries))
	inventory.Sort(rebuilt.Entries)
	return rebuilt, nil
}

func (b *rebuilder) learnSlots(slots []revision.Slot) {
	for _, slot := range slots {
		b.slotNames[slot.Slug] = slot.Name
	}
}

// namespaces returns that of each of the rollout's objects.
func (r *rollout) namespaces() (names []string) {
	for _, obj := range r.objects {
		names = append(names, obj.Namespace)
	}
	return names
}

// addFromRevision reads each of a revision's objects by name, which needs no right to list.
func (b *rebuilder) addFromRevision(ctx context.Context, latest *revision.Revision) error {
	b.desired = Desired{Revision: *latest}
	// A revision that is refused in part still names objects.
	if err := b.prepare(ctx); kube.Transient(err) {
		return err
	}
	objects := slices.DeleteFunc(slices.Clone(b.objects), func(obj *managedObject) bool { return obj.rendered == nil || !obj.written() })
	if err := b.readAll(ctx, objects); err != nil {
		return err
	}
	for _, obj := range objects {
		runsOnce := obj.GroupKind().String() == "Job.batch" || obj.GroupKind().String() == "Pod"
		absent := obj.liveRead && obj.live == nil
		switch {
		case obj.live != nil && b.owns(obj.live):
			b.add(obj.Entry, obj.live)
		case absent && runsOnce && latest.Record.Outcome.Good(obj.Slot):
			// It succeeded and was removed, and must not run again.
			obj.Finished = true
			obj.State = Ready
			b.entries[obj.ID()] = obj.Entry
		}
	}
	return nil
}

// addFromLabels adds the objects that have the App's labels and are not in the revision.
func (b *rebuilder) addFromLabels(ctx context.Context, namespaces []string) error {
	namespaces = append(namespaces, b.namespaces()...)
	for _, entry := range b.entries {
		namespaces = append(namespaces, entry.Namespace)
	}
	refs, err := b.findLabelled(ctx, namespaces)
	if err != nil {
		return err
	}
	var objects []*managedObject
	for _, ref := range refs {
		if !b.found[ref.ID()] {
			objects = append(objects, &managedObject{Entry: inventory.Entry{Ref: ref}})
		}
	}
	if err := b.readAll(ctx, objects); err != nil {
		return err
	}
	for _, obj := range objects {
		if obj.live != nil {
			b.add(b.entryFor(obj.live), obj.live)
		}
	}
	return nil
}

// entryFor returns the entry of an object of which nothing is known but what it says itself.
func (b *rebuilder) entryFor(live *unstructured.Unstructured) inventory.Entry {
	entry := kapp.EntryFor(live)
	slug := live.GetLabels()[kappctrl.SlotLabel]
	entry.Slot = cmp.Or(b.slotNames[slug], slug, kappctrl.DefaultSlot)
	// A definition may have come from a chart's crds folder, which is never deleted.
	entry.Keep = b.entries[entry.ID()].Keep || entry.GroupKind() == kube.CRD
	return entry
}

// add records a live object, and leaves its text unknown.
func (b *rebuilder) add(entry inventory.Entry, live *unstructured.Unstructured) {
	entry.Text = ""
	entry.UID = live.GetUID()
	entry.Fields = inventory.Observe(live).Fields
	b.entries[entry.ID()] = entry
	if inventory.OwnerOf(live.GetLabels()) == b.owner() {
		b.found[entry.ID()] = true
	}
}

// readAll passes over an object that cannot be read, unless that may be for the moment only.
func (r *rollout) readAll(ctx context.Context, objects []*managedObject) error {
	r.inParallel(objects, func(obj *managedObject) { obj.err = r.readLive(ctx, obj) })
	for _, obj := range objects {
		if kube.Transient(obj.err) {
			return fmt.Errorf("%s: %w", obj.Ref, obj.err)
		}
	}
	return ctx.Err()
}
