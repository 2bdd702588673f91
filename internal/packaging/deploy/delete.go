package deploy

import (
	"context"
	"errors"

	"berth.dev/berth/internal/packaging/deploy/adopt"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// Delete removes the App's objects as far as the order allows, and then its
// inventory. Call it again until the Result is Ready; until then its inventory lists what remains.
func (a App) Delete(ctx context.Context, inv *inventory.Inventory) (Result, error) {
	plan, err := a.PlanDelete(ctx, inv)
	if err != nil {
		return Result{Inventory: inv}, err
	}
	return a.Apply(ctx, plan)
}

func (r *rollout) delete(ctx context.Context, steps map[string][]*step) (_ Result, err error) {
	r.Options.NoWait = r.Options.Delete.NoWait
	inv := r.stored
	// Once a StatefulSet is gone, nothing else leads to its claims.
	if r.foundClaims {
		if err := r.saveRemains(ctx); err != nil {
			return Result{Inventory: inv}, err
		}
	}
	r.advance(ctx, steps)
	if err = ctx.Err(); err != nil || len(r.withEntries().Entries) > 0 {
		err = errors.Join(err, r.saveRemains(ctx))
	} else {
		err = r.forget(ctx)
	}
	return r.result(), err
}

func (a App) newDeletion(ctx context.Context, inv *inventory.Inventory) (context.Context, *rollout, error) {
	a.Options.NoWait = a.Options.Delete.NoWait
	ctx, r := a.newRollout(ctx, inv, Desired{})
	r.deleting = true
	for i := range inv.Entries {
		it := recordedItem(&inv.Entries[i])
		it.depart()
		r.items = append(r.items, it)
	}
	return ctx, r, a.Options.Delete.refusal
}

func (r *rollout) scheduleDeletion() map[string][]*step {
	steps, cycles := r.schedule()
	if cycle := cycles[""]; cycle != nil {
		// The package can no longer be corrected, and the App must still be able to go.
		r.warn("deleting in the built-in order, because " + cycle.Error())
		for _, it := range r.items {
			it.Sequence.Rules = nil
		}
		steps, _ = r.schedule()
	}
	return steps
}

// saveRemains records what is left. In a namespace that is being deleted that
// may be refused, and the caller's copy is then the only one.
func (r *rollout) saveRemains(ctx context.Context) error {
	next := r.withEntries()
	next.Digest, next.Settled, next.Slots = "", false, nil
	err := r.save(ctx, next)
	if errors.Is(err, inventory.ErrStale) {
		return err
	} else if err != nil {
		r.stored = next
		r.warn(r.explain(err))
	}
	return nil
}

func (r *rollout) forget(ctx context.Context) error {
	r.stored = r.withEntries()
	if r.stored.Kapp != nil {
		if err := adopt.Forget(ctx, r.Client, r.Namespace, r.stored.Kapp); err != nil {
			return err
		}
	}
	if err := r.stored.Remove(ctx, r.Client); err != nil {
		return err
	}
	r.stored = &inventory.Inventory{Owner: r.stored.Owner}
	return nil
}
