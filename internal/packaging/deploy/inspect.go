package deploy

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// findChanges decides which objects are Due. A slot that wants another App's object is refused before any of it is written.
func (r *rollout) findChanges(ctx context.Context) {
	r.inspectAll(ctx)
	for _, obj := range r.inPhase(objectRefused) {
		if owned, ok := errors.AsType[ownedError](obj.err); ok {
			r.refuseSlot(obj.Slot, fmt.Errorf("%s: %w", obj.Ref, owned))
		}
	}
	r.holdFailedSlots()
	// What has just been put back has yet to be looked at as the inventory has it.
	r.inspectAll(ctx)
}

// inspectAll moves every object on from Unchecked.
func (r *rollout) inspectAll(ctx context.Context) {
	r.inParallel(r.inPhase(objectUnchecked), func(obj *managedObject) {
		due, err := r.inspect(ctx, obj)
		switch {
		case err != nil && obj.Pending:
			obj.fail(err)
		case err != nil:
			obj.err = err
			obj.fire(readFailed)
		case due:
			obj.fire(foundChange)
		default:
			obj.fire(foundNothing)
		}
	})
}

// inspect reports whether there is something to do about an object.
func (r *rollout) inspect(ctx context.Context, obj *managedObject) (due bool, err error) {
	switch {
	case ctx.Err() != nil:
		return false, ctx.Err()
	case obj.Departing() || obj.Mode == inventory.Retired || obj.Mode == inventory.Ignored:
		return false, nil
	case obj.Pending && obj.rendered == nil:
		return false, nil
	case obj.Pending:
		return true, r.checkPending(ctx, obj)
	}
	retry := r.shouldRetry(obj)
	if !retry && r.watchShowsNoChange(obj) {
		return false, nil
	}
	if err := r.readLive(ctx, obj); err != nil {
		return false, err
	}
	if retry && obj.live == nil {
		obj.Pending = true
		return true, nil
	}
	return r.compareWithLive(ctx, obj), nil
}

// checkPending makes sure that an object which is to be written is not another App's.
func (r *rollout) checkPending(ctx context.Context, obj *managedObject) error {
	// One that an earlier call let through is read when its turn comes.
	if obj.recorded != nil && obj.recorded.Pending && obj.recorded.Text == obj.Text {
		return nil
	}
	if !obj.liveRead && obj.UID == "" && r.knownAbsent(ctx, obj.Ref) {
		obj.presumeAbsent()
		return nil
	}
	if err := r.readLive(ctx, obj); err != nil {
		return err
	}
	return r.checkOwner(ctx, obj)
}

// shouldRetry reports whether a Job or Pod that failed is to run again, if it has been removed.
func (r *rollout) shouldRetry(obj *managedObject) bool {
	if obj.rendered == nil || !obj.Finished || obj.State != Failed {
		return false
	}
	newInputs := r.desired.Digest != r.stored.Digest && !r.slots[obj.Slot].unchanged
	return r.desired.Retry || newInputs
}

// watchShowsNoChange reports whether all that is known of an object still holds, so that it need not be read.
func (r *rollout) watchShowsNoChange(obj *managedObject) bool {
	// The inventory does not store why an object is not ready, and a rule with a timeout can fail by itself.
	verdictMayBeOld := obj.Message == "" || obj.Wait.Timed()
	needsJudging := obj.State != Ready && verdictMayBeOld
	if r.Watch == nil || needsJudging {
		return false
	}
	if obj.Mode == inventory.Awaited {
		// It does not carry the App's labels, so no watch has it.
		return obj.State == Ready
	}
	seen, known := r.Watch(obj.Entry)
	if !known || obj.Drifted(seen) || obj.Stale(seen) {
		return false
	}
	return seen != nil || obj.State == Ready || obj.Finished
}

// readLive reads the object from the cluster, unless it has been read already.
func (r *rollout) readLive(ctx context.Context, obj *managedObject) error {
	if obj.liveRead {
		return nil
	}
	live, err := r.Client.Get(ctx, obj.Ref)
	if err != nil {
		return err
	}
	obj.live = live
	obj.liveRead = true
	obj.presumedAbsent = false
	return nil
}

// compareWithLive notes an object's drift and health, and reports whether there is something to do about it.
func (r *rollout) compareWithLive(ctx context.Context, obj *managedObject) (due bool) {
	switch {
	case obj.live != nil:
		// A fresh read cannot lag, whatever its version.
		obj.ResourceVersion = ""
		if obj.Drifted(inventory.Observe(obj.live)) {
			r.recordEdit(obj)
		}
		if obj.Mode == inventory.CreateOnly {
			// It is never written again, so nothing else would record that it was restored.
			obj.UID = obj.live.GetUID()
		}
		r.recordHealth(obj, obj.live)
		r.judgeUnboundClaim(ctx, obj)
	case obj.Mode == inventory.Awaited:
		obj.State = Progressing
		return true
	case obj.Drifted(nil):
		obj.drift = "was deleted"
	default:
		r.judgeRemovedJob(ctx, obj)
	}
	if obj.rendered == nil {
		return false
	}
	return obj.drift != "" || r.gainedFieldToRemove(obj)
}

// recordEdit notes that the live object has drifted, and who is likely to have done it.
func (r *rollout) recordEdit(obj *managedObject) {
	obj.drift = "was edited"
	obj.editors = inventory.LaterManagers(obj.live)
	if len(obj.editors) > 0 {
		obj.drift += " by " + strings.Join(obj.editors, " or ")
	}
}
