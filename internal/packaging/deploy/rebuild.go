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

// Inventory returns the App's stored inventory, or else one of what kapp deployed for it, or else
// an empty one. If the stored one was lost, edited or restored, it is rebuilt. It writes nothing.
func (a App) Inventory(ctx context.Context) (*inventory.Inventory, error) {
	inv, err := inventory.Load(ctx, a.Client, a.owner())
	if err != nil {
		return nil, err
	}
	if inv.Stored() && !inv.Tampered {
		return inv, nil
	}
	inv, err = a.withKappsRecord(ctx, inv)
	if err != nil {
		return nil, err
	}
	if !inv.Tampered {
		return inv, nil
	}
	return a.rebuild(ctx, inv, nil)
}

// Search is for an App that seems not to be installed. It returns inv with any objects that have the App's labels.
func (a App) Search(ctx context.Context, inv *inventory.Inventory) (*inventory.Inventory, error) {
	if inv.Stored() || inv.Rebuilt {
		return inv, nil
	}
	return a.rebuild(ctx, inv, nil)
}

// withKappsRecord adds what kapp deployed for the App, if kapp has a record of it.
func (a App) withKappsRecord(ctx context.Context, inv *inventory.Inventory) (*inventory.Inventory, error) {
	inherited, err := kapp.FindApp(ctx, a.Client, a.owner(), a.Name, a.Namespace, a.DefaultNamespace, a.Options.IntoNamespace)
	if inherited == nil {
		return inv, err
	}
	merged := *inv
	merged.Kapp = inherited.Kapp
	if len(inv.Entries) == 0 {
		merged.Entries = inherited.Entries
	}
	return &merged, nil
}

// lostInventory reports whether a plan that was made without an inventory has met one of the App's own objects.
func (r *rollout) lostInventory() bool {
	if r.stored.Stored() || r.stored.Rebuilt {
		return false
	}
	return slices.ContainsFunc(r.objects, func(obj *managedObject) bool {
		// The App's own namespace is written before the inventory is.
		isOwnNamespace := obj.GroupKind() == kube.Namespace && obj.Name == r.Namespace
		return obj.live != nil && !isOwnNamespace && inventory.OwnerOf(obj.live.GetLabels()) == r.owner()
	})
}

// rebuilder gathers the entries of an inventory that cannot be trusted.
type rebuilder struct {
	*rollout
	entries map[manifest.ID]inventory.Entry
	// slotNames gives each slot's name by its slug, which is what labels hold.
	slotNames map[string]string
	// found holds the objects that have been seen with the App's labels.
	found map[manifest.ID]bool
}

// rebuild returns base with every object that the App is found to have. next, which may be
// nil, is a plan that names more slots and namespaces.
func (a App) rebuild(ctx context.Context, base *inventory.Inventory, next *rollout) (*inventory.Inventory, error) {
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
	if err := b.addFromLabels(ctx, namespaces); err != nil {
		return nil, fmt.Errorf("rebuilding the App's inventory: %w", err)
	}
	// With no digests, the next apply writes each object, which changes only those that differ.
	rebuilt := &inventory.Inventory{Owner: base.Owner, Kapp: base.Kapp, ResourceVersion: base.ResourceVersion, UID: base.UID, Rebuilt: true}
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
