package deploy

import (
	"context"

	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// Check reports health and drift from the inventory alone. It writes nothing,
// except to record that a Job or Pod has finished.
func (a App) Check(ctx context.Context, inv *inventory.Inventory) (Result, error) {
	r := a.inspectInventory(ctx, inv)
	err := ctx.Err()
	if err == nil && inv.Stored() {
		err = r.save(ctx, r.withEntries())
	}
	return r.result(), err
}

// Status is Check for a user who may only read.
func (a App) Status(ctx context.Context, inv *inventory.Inventory) (Result, error) {
	return a.inspectInventory(ctx, inv).result(), ctx.Err()
}

// inspectInventory compares each entry with the cluster. With no render, nothing can be repaired.
func (a App) inspectInventory(ctx context.Context, inv *inventory.Inventory) *rollout {
	r := a.newRollout(inv, Desired{})
	for name := range inv.Slots {
		r.slots[name] = &slot{}
	}
	for i := range inv.Entries {
		r.objects = append(r.objects, recordedObject(&inv.Entries[i]))
	}
	r.inspectAll(r.collectWarnings(ctx))
	return r
}
