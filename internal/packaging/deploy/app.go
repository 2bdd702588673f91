// Package deploy makes a cluster hold an App's objects. No call waits: each goes
// as far as it can and says what it is waiting for, and the caller calls again.
//
// Plan works out what to do, and writes nothing:
//
//	prepare.go    the revision becomes objects with their labels and kapp's policies
//	slots.go      each slot is found changed, unchanged or failed
//	namespace.go  each gets its namespace
//	versions.go   versioned objects get their names
//	match.go      each is paired with its entry in the inventory; the other entries are to be pruned
//	inspect.go    those that may need a write are read
//	ownership.go  one that belongs to another App is refused
//	schedule.go   the changes are put in order
//
// DryRun fills in the plan's diffs and refusals (dryrun.go, unified.go). Apply
// carries the plan out:
//
//	states.go     the phases of a rollout and of its objects, and how one leads to the next
//	apply.go      the work of each phase of the rollout
//	record.go     the inventory is saved before and after the writes
//	write.go      one object is created or replaced; update.go updates it, and body.go says with what
//	rebase.go     kapp's rebase rules have their say in an update
//	health.go     an object that was read or written is judged
//	remove.go     one object is deleted or left behind
//	status.go     how each object and slot stands afterwards
//
// These see to it that nothing is lost, and that nothing sticks:
//
//	load.go        an inventory that was lost or edited is noticed
//	rebuild.go     it is rebuilt from the revision, and from the objects that search.go finds by their labels
//	inuse.go       a Namespace or a definition stays if others' objects would go with it
//	gone.go        an object counts as gone only on the API server's word
//	unread.go      an object that was not read is written only if it is as presumed
//	access.go      what the App's own account needs is deleted last
//	secretkind.go  a Secret's value in an apiVersion or a kind is masked
//
// The files helm*.go add Helm's lifecycle: hooks, crds/ and taking over a release. helm.go has their map.
//
// The packages below it are revision (what a render made), inventory (the record
// of the App's objects), order, health, merge (how an update comes to equal a fresh
// install; definitions.go and lastrender.go serve it), hooks, helmrelease (Helm's
// records of a release), and kapp (all that is kapp's).
package deploy

import (
	"cmp"
	"context"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/kapp"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

// App is one App's place in a cluster.
type App struct {
	Client *kube.Client
	// Namespace is where the inventory is kept, and where kapp kept its record.
	Namespace string
	Name      string
	// DefaultNamespace is for objects that name none. Empty means Namespace.
	DefaultNamespace string
	Options          Options
	// Mask, if set, hides Secret values in the messages of the API server and of other controllers.
	Mask func(string) string
	// Watch, if set, saves reading the objects that have not changed.
	Watch Watch
	// Absent, if set, saves reading an object before it is first written. It reports that a cache
	// of all the objects of that kind lacks it. A cache that lags costs a refused write, and no harm.
	Absent func(context.Context, kube.Ref) bool
	// Revisions, if set, holds the App's revisions. They go with its inventory.
	Revisions *revision.Store
	// New says that the App's resource has never been reconciled, so no request is spent on looking for its past.
	New bool
	// SkipDeleteHooks deletes without running a chart's hooks. RetryDeleteHooks runs one again that has failed.
	SkipDeleteHooks, RetryDeleteHooks bool
	// Definitions, if set, lists CustomResourceDefinitions where Client may not. Nothing else is asked of it.
	Definitions *kube.Client
}

// Options are an App's spec.deploy.
type Options = kapp.Options

// ParseOptions reads an App's spec.deploy. defaults are rawOptions that the App's own override.
func ParseOptions(steps []kappctrl.Deploy, defaults []string) (options Options, warnings []string, err error) {
	return kapp.ParseOptions(steps, defaults)
}

// CheckDefaults refuses default rawOptions that would fail every App.
func CheckDefaults(raw []string) error { return kapp.CheckDefaults(raw) }

// Watch returns what a cache of metadata holds for an object, or nil if it is
// absent. known is false if its kind is not watched. A cache that lags costs a
// read, and never a write.
type Watch func(inventory.Entry) (seen *inventory.Observation, known bool)

// Desired is what an App should have in the cluster.
type Desired struct {
	// While the revision's digest stands, objects are taken to be unchanged even if their text is not.
	revision.Revision
	// Retry runs a Job or Pod again if it failed and has been removed, and a hook if it failed.
	Retry bool
	// Rollback says that the revision is an earlier one. No CustomResourceDefinition is then removed or taken back.
	Rollback bool
	// Canaries names the slots that the objects' routes send traffic to. The inventory records them.
	Canaries []string
	// FollowsOthers tells DryRun that other Apps will be applied first, and may bring a kind or a namespace that is missing.
	FollowsOthers bool
}

// slots returns the revision's slots, of which there is always at least the default.
func (d Desired) slots() []revision.Slot {
	if len(d.Slots) == 0 {
		return []revision.Slot{{Name: kappctrl.DefaultSlot, Slug: kappctrl.DefaultSlot}}
	}
	return d.Slots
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
	sameInputs := digest != "" && inv.Digest == digest
	return inv.Settled && sameInputs && inv.Options == a.optionsDigest()
}

func (a App) owner() inventory.Owner { return inventory.NewOwner(a.Namespace, a.Name) }

func (a App) defaultNamespace() string { return cmp.Or(a.DefaultNamespace, a.Namespace) }

func (a App) optionsDigest() string { return a.Options.Digest(a.defaultNamespace()) }
