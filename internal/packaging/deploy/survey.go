package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/adopt"
	"berth.dev/berth/internal/packaging/deploy/health"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// survey finds what is due. A slot that wants another App's object is refused before any of it is written.
func (r *rollout) survey(ctx context.Context) {
	r.each(ctx, r.items, r.inspect)
	for _, it := range r.items {
		if owned, ok := errors.AsType[ownedError](it.err); ok && it.Pending {
			r.refuse(it.Slot, fmt.Errorf("%s: %w", it.Ref, owned))
		}
	}
	r.holdFailedSlots()
	// What has just been put back has yet to be looked at as the inventory has it.
	r.each(ctx, slices.DeleteFunc(slices.Clone(r.items), func(it *item) bool { return it.inspected || it.err != nil }), r.inspect)
}

func (r *rollout) inspect(ctx context.Context, it *item) error {
	it.inspected = true
	if it.Departing() || it.Mode == inventory.Retired || it.Mode == inventory.Ignored {
		return nil
	}
	if it.Pending {
		it.due = it.want != nil
		// One that an earlier call let through is read when its turn comes.
		if !it.due || it.old != nil && it.old.Pending && it.old.Text == it.Text {
			return nil
		}
		if err := r.fetch(ctx, it); err != nil {
			return err
		}
		return r.claim(ctx, it.live)
	}
	retry := it.want != nil && it.Finished && it.State == Failed &&
		(r.desired.Retry || r.desired.Digest != r.stored.Digest && !r.slots[it.Slot].standing)
	if !retry && r.unchanged(it) {
		return nil
	}
	if err := r.fetch(ctx, it); err != nil {
		return err
	}
	if retry && it.live == nil {
		it.Pending, it.due = true, true
		return nil
	}
	r.compare(it)
	return nil
}

// unchanged reports whether the watch shows that all that is known of an object still holds.
func (r *rollout) unchanged(it *item) bool {
	if r.Watch == nil || it.State != Ready && (it.Message == "" || it.Wait.Timed()) {
		return false
	}
	if it.Mode == inventory.Awaited {
		// It does not carry the App's labels, so no watch has it.
		return it.State == Ready
	}
	seen, known := r.Watch(it.Entry)
	return known && !it.Drifted(seen) && !it.Stale(seen) && (seen != nil || it.State == Ready || it.Finished)
}

func (r *rollout) fetch(ctx context.Context, it *item) (err error) {
	if !it.read {
		it.live, err = r.Client.Get(ctx, it.Ref)
		it.read = err == nil
	}
	return err
}

// compare holds a live object against its entry.
func (r *rollout) compare(it *item) {
	if it.live != nil {
		// A fresh read cannot lag, whatever its version.
		it.ResourceVersion = ""
		it.drifted = it.Drifted(inventory.Observe(it.live))
		r.judge(it, it.live)
	} else if it.drifted = it.Drifted(nil); it.Mode == inventory.Awaited {
		it.due, it.State = true, Progressing
	} else if it.Finished && it.State == Failed {
		it.Message = "failed, and has been removed"
	} else if !it.drifted {
		it.State = Ready
	}
	it.due = it.due || it.drifted && it.want != nil
}

func (r *rollout) judge(it *item, live *unstructured.Unstructured) {
	verdict := health.Of(live, it.Wait)
	// Counts of replicas are no secret, but conditions hold what other programs wrote.
	if verdict.State == Failed || verdict.State != Ready && it.Custom() {
		verdict.Message = r.hide(verdict.Message)
	}
	it.Finished = verdict.Finished
	it.Seen = inventory.Seen{ResourceVersion: live.GetResourceVersion(), State: verdict.State, Message: verdict.Message, Unblocks: verdict.Unblocks}
}

type ownedError struct{ owner string }

func (e ownedError) Error() string {
	return "it belongs to " + e.owner + "; remove it from one of the two, or take it with " +
		"--dangerous-override-ownership-of-existing-resources in spec.deploy[0].kapp.rawOptions"
}

// owns reports whether a live object is this App's.
func (r *rollout) owns(live *unstructured.Unstructured) bool {
	owner := inventory.OwnerOf(live.GetLabels())
	return owner == r.owner() || owner == inventory.Owner{} && adopt.Owns(r.stored.Kapp, live)
}

// claim refuses an object that belongs to another App, so long as that App is still on record.
func (r *rollout) claim(ctx context.Context, live *unstructured.Unstructured) error {
	if live == nil || r.owns(live) || r.Options.OverrideOwnership {
		return nil
	}
	if owner := inventory.OwnerOf(live.GetLabels()); owner != (inventory.Owner{}) {
		record, err := r.Client.Get(ctx, owner.Ref())
		if kube.Transient(err) {
			return err
		} else if record != nil || err != nil {
			return ownedError{"the App " + owner.String()}
		}
	}
	if owner := adopt.Claimant(ctx, r.Client, r.stored.Kapp, live); owner != "" {
		return ownedError{owner}
	}
	return nil
}
