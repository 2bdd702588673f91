package deploy

import (
	"context"

	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// Check reports health and drift from the inventory alone. It writes nothing,
// except to record that a Job or Pod has finished.
func (a App) Check(ctx context.Context, inv *inventory.Inventory) (Result, error) {
	r := a.look(ctx, inv)
	err := ctx.Err()
	if err == nil && inv.Stored() {
		err = r.save(ctx, r.withEntries())
	}
	return r.result(), err
}

// Status is Check for a user who may only read.
func (a App) Status(ctx context.Context, inv *inventory.Inventory) (Result, error) {
	return a.look(ctx, inv).result(), ctx.Err()
}

func (a App) look(ctx context.Context, inv *inventory.Inventory) *rollout {
	ctx, r := a.newRollout(ctx, inv, Desired{})
	for name := range inv.Slots {
		r.slots[name] = &slot{}
	}
	for i := range inv.Entries {
		r.items = append(r.items, recordedItem(&inv.Entries[i]))
	}
	r.each(ctx, r.items, r.inspect)
	return r
}
