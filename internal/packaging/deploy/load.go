package deploy

import (
	"context"
	"errors"
	"slices"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/kapp"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

// Inventory returns the App's stored inventory, or else one of what kapp deployed for it, or else
// an empty one. If the stored one was lost, edited or restored, it is rebuilt. It writes nothing.
func (a App) Inventory(ctx context.Context) (*inventory.Inventory, error) {
	if a.New && a.KnownToHaveNoRecord(ctx) {
		return &inventory.Inventory{Owner: a.owner()}, nil
	}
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
	if a.New && !inv.Tampered {
		return inv, nil
	}
	latest, err := a.latestRevision(ctx)
	if err != nil {
		return nil, err
	}
	// An App that was never installed looks the same, and must not pay for a search.
	// Plan and Search make one when they have reason to.
	if latest == nil && !inv.Tampered {
		return inv, nil
	}
	return a.rebuild(ctx, inv, latest, nil)
}

// Search is for an App that seems not to be installed. It returns inv with any objects that have the App's labels.
func (a App) Search(ctx context.Context, inv *inventory.Inventory) (*inventory.Inventory, error) {
	if inv.Stored() || inv.Rebuilt || a.New {
		return inv, nil
	}
	return a.rebuild(ctx, inv, nil, nil)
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

// latestRevision returns nil if there is none that can be read.
func (a App) latestRevision(ctx context.Context) (*revision.Revision, error) {
	if a.Revisions == nil {
		return nil, nil
	}
	latest, err := a.Revisions.Latest(ctx)
	if _, damaged := errors.AsType[*revision.DamagedError](err); damaged {
		return nil, nil
	}
	return latest, err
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
