package deploy

import (
	"context"
	"errors"
	"maps"
	"slices"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/hooks"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// helmState is Helm's lifecycle during a rollout. Its parts are in these files:
//
//	helm.go           the state, and crds/
//	helm_read.go      a revision's hooks
//	helm_plan.go      which events each slot is due, when it is deployed
//	helm_delete.go    the same when it is deleted
//	helm_hooks.go     running the hooks around the slot's own changes
//	helm_status.go    the hooks in a Plan and a Result
//	helm_tests.go     running the tests alone
//	helm_takeover.go  taking a release over from Helm
type helmState struct {
	// slots has each slot that has hooks, or had them, by name.
	slots map[string]*slotHooks
	// hookNames has every hook of the revision, with no namespace.
	hookNames map[manifest.ID]bool
	// early are the objects that are written before any hook runs.
	early map[*managedObject]bool

	// withDiffs is set by a dry run, whose plan a person reads.
	withDiffs bool

	takenOver  []inventory.HelmRecords
	takingOver bool
}

// slotHooks is the hooks of one slot.
type slotHooks struct {
	hookSet
	// run is nil if there is nothing to store.
	run *hooks.Run
	// active is true if this rollout takes the run forward.
	active bool
	// before has the steps as the rollout found them, and created those whose objects it has created.
	before  []hooks.Step
	created map[*hooks.Step]bool
}

// recallHelm starts from what the inventory says.
func (r *rollout) recallHelm() {
	stored := r.stored.Helm
	r.helm = helmState{slots: map[string]*slotHooks{}, takenOver: slices.Clone(stored.TakenOver), takingOver: stored.TakingOver}
	for name, run := range stored.Hooks {
		r.helm.slots[name] = &slotHooks{run: new(run.Clone()), before: run.Steps}
		// A slot's last hooks run when it has no object left.
		if r.slots[name] == nil {
			r.slots[name] = &slot{removed: true}
		}
	}
}

// record returns what the inventory is to say.
func (h *helmState) record() inventory.Helm {
	record := inventory.Helm{TakenOver: h.takenOver, TakingOver: h.takingOver}
	for name, slot := range h.slots {
		if slot.run == nil {
			continue
		}
		if record.Hooks == nil {
			record.Hooks = map[string]hooks.Run{}
		}
		record.Hooks[name] = slot.run.Clone()
	}
	return record
}

// settled reports whether nothing more is to be done unless someone asks for it.
func (h *helmState) settled() bool {
	for _, slot := range h.slots {
		if slot.active && !slot.run.Ended() {
			return false
		}
	}
	return !h.takingOver
}

// slotNames returns the slots that have hooks, default first.
func (h *helmState) slotNames() []string {
	return slices.SortedFunc(maps.Keys(h.slots), compareSlots)
}

// isHook reports whether an object has the name of one of the revision's hooks.
func (h *helmState) isHook(id manifest.ID) bool {
	id.Namespace = ""
	return h.hookNames[id]
}

// markEarlyObjects finds what must be there before the first hook: the
// definitions of crds/, and namespaces. Nothing from crds/ is ever deleted.
func (r *rollout) markEarlyObjects(ctx context.Context) {
	if len(r.desired.Helm.Releases) == 0 {
		return
	}
	r.helm.early = map[*managedObject]bool{}
	var unowned []*managedObject
	for _, obj := range r.objects {
		if obj.rendered == nil {
			continue
		}
		fromFolder := r.desired.Helm.FromCRDsFolder(obj.ID())
		r.helm.early[obj] = obj.GroupKind() == kube.Namespace || fromFolder && obj.GroupKind() == kube.CRD
		if !fromFolder {
			continue
		}
		obj.Keep = true
		if recorded := r.stored.Find(obj.ID()); recorded == nil || recorded.Mode == inventory.Ignored {
			unowned = append(unowned, obj)
		}
	}
	r.inParallel(unowned, func(obj *managedObject) { r.yieldIfOwned(ctx, obj) })
}

// yieldIfOwned leaves an object of crds/ to the App that has it. Helm lets two releases of a chart share them too.
func (r *rollout) yieldIfOwned(ctx context.Context, obj *managedObject) {
	// Any other error comes up again when the object is inspected.
	if r.readLive(ctx, obj) != nil {
		return
	}
	if _, owned := errors.AsType[ownedError](r.checkOwner(ctx, obj)); owned {
		obj.Mode = inventory.Ignored
		r.warn("some objects of crds/ belong to another App, which alone upgrades them")
	}
}
