package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"berth.dev/berth/internal/packaging/deploy/hooks"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

// planHelmDeletion is planHooks for an App that is being deleted.
func (r *rollout) planHelmDeletion(ctx context.Context) error {
	if r.helm.takingOver {
		// The release is still Helm's. To give up on taking it over must not harm it.
		r.objects = slices.DeleteFunc(r.objects, func(obj *managedObject) bool { return obj.Mode == inventory.Dependent })
		clear(r.helm.slots)
	}
	if err := r.recallLostHooks(ctx); err != nil {
		return err
	}
	for _, name := range r.helm.slotNames() {
		if err := r.planDeleteHooks(ctx, name); err != nil {
			return err
		}
	}
	return nil
}

// recallLostHooks learns from the latest revision what a lost inventory said of delete hooks.
func (r *rollout) recallLostHooks(ctx context.Context) error {
	isLost := r.stored.Rebuilt && len(r.stored.Entries) > 0 && len(r.stored.Helm.Hooks) == 0
	if !isLost || r.SkipDeleteHooks {
		return nil
	}
	latest, err := r.latestRevision(ctx)
	if latest == nil {
		return err
	}
	sets, err := readHooks(latest)
	for name, set := range sets {
		if r.slots[name] != nil && set.hasDeleteHooks() {
			r.helm.slots[name] = &slotHooks{run: &hooks.Run{Revision: latest.Record.Number, HasDeleteHooks: true}}
		}
	}
	return err
}

// planDeleteHooks starts or resumes a slot's delete hooks. They are those of the revision that it was last deployed from.
func (r *rollout) planDeleteHooks(ctx context.Context, name string) error {
	slot := r.helm.slots[name]
	if !slot.run.HasDeleteHooks || r.SkipDeleteHooks || r.Revisions == nil {
		slot.run = nil
		return nil
	}
	if slot.run.Deleting && (r.RetryDeleteHooks || r.desired.Retry) {
		slot.run.Retry()
	}
	if slot.run.Deleting && slot.run.Ended() {
		slot.active = true
		return nil
	}
	sets, err := r.loadHooks(ctx, slot.run.Revision)
	if err != nil {
		return r.withoutDeleteHooks(slot, err)
	}
	slot.hookSet = sets[name]
	slot.active = true
	if slot.run.Deleting {
		return nil
	}
	before, beforeErr := r.stepsAt(ctx, slot.hookSet, hooks.PreDelete)
	after, afterErr := r.stepsAt(ctx, slot.hookSet, hooks.PostDelete)
	slot.run = &hooks.Run{Revision: slot.run.Revision, HasDeleteHooks: true, Deleting: true, Steps: slices.Concat(before, after)}
	slot.before = nil
	return errors.Join(beforeErr, afterErr)
}

func (r *rollout) loadHooks(ctx context.Context, number int) (map[string]hookSet, error) {
	stored, err := r.Revisions.Load(ctx, number)
	if err != nil {
		return nil, err
	}
	return readHooks(stored)
}

// withoutDeleteHooks decides whether a deletion goes on although its hooks cannot be read.
func (r *rollout) withoutDeleteHooks(slot *slotHooks, err error) error {
	_, damaged := errors.AsType[*revision.DamagedError](err)
	if !damaged && !apierrors.IsForbidden(err) {
		return err
	}
	// A pre-delete hook may be what backs the data up, so only a person may decide to do without it.
	pastPreDelete := slot.run.Deleting && slot.run.Unfinished(hooks.BeforeObjects) == nil
	if damaged && r.deleting && !pastPreDelete {
		return fmt.Errorf("its delete hooks cannot be read: %w; to delete it without them, turn helmTemplate.lifecycle off, or pass --helm-lifecycle=false", err)
	}
	r.warn("the delete hooks are skipped: " + err.Error())
	slot.run = nil
	return nil
}
