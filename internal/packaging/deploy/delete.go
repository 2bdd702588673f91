package deploy

import (
	"context"
	"errors"

	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/kapp"
)

// PlanDelete works out what it takes to delete the App. It writes nothing.
func (a App) PlanDelete(ctx context.Context, inv *inventory.Inventory) (*Plan, error) {
	if a.Options.Delete.Refusal != nil {
		return nil, a.Options.Delete.Refusal
	}
	inv, err := a.Search(ctx, inv)
	if err != nil {
		return nil, err
	}
	r := a.newRollout(inv, Desired{})
	r.deleting = true
	ctx = r.collectWarnings(ctx)
	for i := range inv.Entries {
		obj := recordedObject(&inv.Entries[i])
		obj.depart()
		r.objects = append(r.objects, obj)
	}
	if err := r.planHelmDeletion(ctx); err != nil {
		return nil, err
	}
	r.addVolumeClaims(ctx)
	r.scheduleDeletion()
	return r.plan(r.expect), nil
}

// Delete removes the App's objects as far as the order allows, and then its
// inventory. Call it again until the Result is Ready; until then its inventory lists what remains.
func (a App) Delete(ctx context.Context, inv *inventory.Inventory) (Result, error) {
	plan, err := a.PlanDelete(ctx, inv)
	if err != nil {
		return Result{Inventory: inv}, err
	}
	return a.Apply(ctx, plan)
}

func (r *rollout) scheduleDeletion() {
	cycle := r.schedule()[""]
	if cycle == nil {
		return
	}
	// The package can no longer be corrected, and the App must still be able to go.
	r.warn("deleting in the built-in order, because " + cycle.Error())
	for _, obj := range r.objects {
		obj.Sequence.Rules = nil
	}
	r.schedule()
}

// recordRemains saves what is left to delete. In a namespace that is being
// deleted that may be refused, and the caller's copy is then the only one.
func (r *rollout) recordRemains(ctx context.Context) error {
	next := r.withEntries()
	next.Digest = ""
	next.Settled = false
	next.Slots = nil
	err := r.save(ctx, next)
	if err == nil || errors.Is(err, inventory.ErrStale) {
		return err
	}
	r.stored = next
	r.warn(r.explain(err))
	return nil
}

// removeRecords deletes the revisions and the inventory, and kapp's record if the App has one.
func (r *rollout) removeRecords(ctx context.Context) error {
	r.stored = r.withEntries()
	if r.stored.Kapp != nil {
		if err := kapp.Forget(ctx, r.Client, r.Namespace, r.stored.Kapp); err != nil {
			return err
		}
	}
	if err := r.removeHelmRecords(ctx); err != nil {
		return err
	}
	if r.Revisions != nil {
		if err := r.Revisions.DeleteAll(ctx); err != nil {
			return err
		}
	}
	if err := r.stored.Remove(ctx, r.Client); err != nil {
		return err
	}
	r.stored = &inventory.Inventory{Owner: r.stored.Owner}
	return nil
}
