// Package deploy makes a cluster hold an App's objects. No call waits: each goes
// as far as it can and says what it is waiting for, and the caller calls again.
//
// Apply and Diff share their first three phases:
//
//	prepare   the render becomes objects with their namespaces, labels and versioned names
//	match     each is paired with its entry in the inventory; the rest of that is to be pruned
//	survey    objects that may need a write are read, and their owner is checked
//	record    the inventory is saved, so that a crash orphans nothing
//	advance   each slot is written and pruned in order
//
// The packages below it are kube (requests and discovery), inventory (the record
// and drift), rules (kapp's annotations and Config), order, health, and adopt
// (Apps that kapp deployed first).
package deploy

import (
	"cmp"
	"context"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/adopt"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

// App is one App's place in a cluster.
type App struct {
	Client *kube.Client
	// Namespace is where the inventory is kept, and where kapp kept its record.
	Namespace, Name string
	// DefaultNamespace is for objects that name none. Empty means Namespace.
	DefaultNamespace string
	Options          Options
	// Mask, if set, hides Secret values in the messages of the API server and of other controllers.
	Mask func(string) string
	// Watch, if set, saves reading the objects that have not changed.
	Watch Watch
}

// Watch returns what a cache of metadata holds for an object, or nil if it is
// absent. known is false if its kind is not watched. A cache that lags costs a
// read, and never a write.
type Watch func(inventory.Entry) (seen *inventory.Observation, known bool)

// Desired is what an App should have in the cluster.
type Desired struct {
	// While the revision's digest stands, objects are taken to be unchanged even if their text is not.
	revision.Revision
	// Retry runs a Job or Pod again if it failed and has been removed.
	Retry bool
	// Rollback says that the revision is an earlier one. No CustomResourceDefinition is then removed or taken back.
	Rollback bool
	// FollowsOthers tells Diff that other Apps will be applied first, and may bring a kind or a namespace that is missing.
	FollowsOthers bool
}

func (d Desired) slots() []revision.Slot {
	if len(d.Slots) == 0 {
		return []revision.Slot{{Name: kappctrl.DefaultSlot, Slug: kappctrl.DefaultSlot}}
	}
	return d.Slots
}

// Inventory returns the App's stored inventory, or else one of what kapp
// deployed for it, or else an empty one. It writes nothing.
func (a App) Inventory(ctx context.Context) (*inventory.Inventory, error) {
	inv, err := inventory.Load(ctx, a.Client, a.owner())
	if err != nil || inv.Stored() {
		return inv, err
	}
	inherited, err := adopt.Find(ctx, a.Client, a.owner(), a.Name, a.Namespace, a.DefaultNamespace, a.Options.IntoNamespace)
	if err != nil {
		return nil, err
	}
	return cmp.Or(inherited, inv), nil
}

// Adopt stores an inventory that came from kapp's record, and touches no other
// object. Apply does the same by itself.
func (a App) Adopt(ctx context.Context, inv *inventory.Inventory) (*inventory.Inventory, error) {
	if inv.Stored() || inv.Kapp == nil {
		return inv, nil
	}
	return inv.Save(ctx, a.Client)
}

// Current reports whether a render with this digest has been applied in full,
// so that Check is enough until it finds drift.
func (a App) Current(inv *inventory.Inventory, digest string) bool {
	return inv.Settled && digest != "" && inv.Digest == digest && inv.Options == a.optionsDigest()
}

func (a App) owner() inventory.Owner { return inventory.NewOwner(a.Namespace, a.Name) }

func (a App) defaultNamespace() string { return cmp.Or(a.DefaultNamespace, a.Namespace) }

func (a App) optionsDigest() string { return a.Options.digest(a.defaultNamespace()) }
