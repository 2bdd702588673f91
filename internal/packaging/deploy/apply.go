package deploy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// Apply writes what has changed or drifted and prunes what has left the render,
// as far as the order allows. Call it again while Current is false.
//
// An error is the App's as a whole. What goes wrong with an object or a slot is in the Result.
func (a App) Apply(ctx context.Context, plan *Plan) (Result, error) {
	r, steps, inv := plan.rollout, plan.steps, plan.rollout.stored
	r.App = a
	ctx = r.listen(ctx)
	if r.deleting {
		return r.delete(ctx, steps)
	}
	var err error
	if slices.ContainsFunc(r.items, (*item).unrecorded) {
		// Saved before writing: after a crash, the next run still knows what to prune.
		if err := r.recordFirst(ctx); err != nil {
			return Result{Inventory: inv}, err
		}
	}
	r.advance(ctx, steps)
	wrote := slices.ContainsFunc(r.items, func(it *item) bool { return it.action != None })
	if r.stored.Stored() || inv.Kapp != nil || !r.anySlotFailed() {
		err = r.save(ctx, r.snapshot(wrote))
	}
	return r.result(), cmp.Or(ctx.Err(), err)
}

// Sync plans and applies.
func (a App) Sync(ctx context.Context, inv *inventory.Inventory, desired Desired) (Result, error) {
	plan, err := a.Plan(ctx, inv, desired)
	if err != nil {
		return Result{Inventory: inv}, err
	}
	return a.Apply(ctx, plan)
}

// plan runs the phases that write nothing.
func (r *rollout) plan(ctx context.Context) (map[string][]*step, error) {
	if err := r.prepare(ctx); err != nil {
		return nil, err
	}
	r.match()
	r.survey(ctx)
	r.addClaims(ctx)
	steps, cycles := r.schedule()
	if len(cycles) > 0 {
		for key, err := range cycles {
			r.refuse(cmp.Or(key, kappctrl.DefaultSlot), err)
		}
		r.survey(ctx)
		steps, _ = r.schedule()
	}
	return steps, ctx.Err()
}

// unrecorded reports whether a change is due that the stored inventory does not foresee. A repair is not one.
func (it *item) unrecorded() bool {
	return (it.Pending || it.Departing()) && (it.old == nil || !it.SameRecord(*it.old))
}

// recordFirst saves the inventory, after creating its namespace if the render has it.
func (r *rollout) recordFirst(ctx context.Context) error {
	err := r.save(ctx, r.snapshot(true))
	if !apierrors.IsNotFound(err) {
		return err
	}
	home := r.renderedNamespace(r.Namespace)
	if home == nil {
		return missingNamespace(r.Namespace)
	}
	if err := r.write(ctx, home); err != nil {
		return fmt.Errorf("%s: %s", home.Ref, r.explain(err))
	}
	return r.save(ctx, r.snapshot(true))
}

func (r *rollout) renderedNamespace(name string) *item {
	at := slices.IndexFunc(r.items, func(it *item) bool {
		return it.Pending && it.want != nil && it.GroupKind() == kube.Namespace && it.Name == name
	})
	if at < 0 {
		return nil
	}
	return r.items[at]
}

func missingNamespace(name string) error {
	return fmt.Errorf("namespace %s, which is to hold the App's inventory, does not exist; create it with `kubectl create namespace %[1]s`", name)
}

// snapshot returns the inventory of an apply as it now stands.
func (r *rollout) snapshot(advanced bool) *inventory.Inventory {
	next := r.withEntries()
	next.Digest, next.Options, next.Slots = r.desired.Digest, r.optionsDigest(), map[string]string{}
	if advanced {
		next.Changed = time.Now().UTC().Truncate(time.Second)
	}
	changing := map[string]bool{}
	for _, it := range r.items {
		changing[it.Slot] = changing[it.Slot] || !it.gone && (it.Pending || it.Departing() || it.due && it.Mode == inventory.Awaited)
	}
	next.Settled = true
	for name, slot := range r.slots {
		next.Settled = next.Settled && slot.err == nil && !changing[name]
		switch {
		case slot.err != nil && (slot.refused || name != kappctrl.DefaultSlot):
			next.Slots[name] = r.stored.Slots[name]
		case slot.err != nil || changing[name] && !slot.standing:
			// A default slot that failed to render still has its shared objects written.
			next.Slots[name] = ""
		case !slot.removed:
			next.Slots[name] = slot.key
		}
	}
	return next
}

// withEntries returns the stored inventory with the items' entries.
func (r *rollout) withEntries() *inventory.Inventory {
	next := *r.stored
	next.Entries = make([]inventory.Entry, 0, len(r.items))
	for _, it := range r.items {
		if !it.gone {
			next.Entries = append(next.Entries, it.Entry)
		}
	}
	inventory.Sort(next.Entries)
	return &next
}

// save makes next the rollout's inventory, and stores it if it says anything new.
func (r *rollout) save(ctx context.Context, next *inventory.Inventory) (err error) {
	if !next.Stored() || !next.SameRecord(r.stored) {
		if next, err = next.Save(ctx, r.Client); err != nil {
			return err
		}
	}
	r.stored = next
	return nil
}
