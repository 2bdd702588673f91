package deploy

import (
	"context"
	"fmt"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/packaging/deploy/kapp"
)

// updateOrReplace changes a live object, which is in obj.live, as its update strategy says.
func (r *rollout) updateOrReplace(ctx context.Context, obj *managedObject) error {
	strategy := r.updateStrategy(obj)
	if strategy == kapp.AlwaysReplace {
		after, err := r.previewUpdate(ctx, obj, obj.live)
		if err != nil && !apierrors.IsInvalid(err) {
			return err
		}
		if err != nil || differ(obj.live, after) {
			return r.replace(ctx, obj)
		}
	}
	err := r.update(ctx, obj)
	if apierrors.IsInvalid(err) && strategy == kapp.FallbackOnReplace {
		return r.replace(ctx, obj)
	}
	return adviseOnImmutable(err)
}

// update changes a live object in place.
func (r *rollout) update(ctx context.Context, obj *managedObject) error {
	live, err := kapp.TakeFields(ctx, r.Client, obj.live)
	if err != nil {
		return err
	}
	written, err := r.Client.Apply(ctx, r.updateBody(obj, live))
	if err != nil {
		return err
	}
	written, err = r.removeFields(ctx, obj, written)
	if err != nil {
		return err
	}
	r.recordWrite(obj, written, r.updateAction(obj.live, written))
	return nil
}

// previewUpdate returns what update would make of a live object, by dry runs.
func (r *rollout) previewUpdate(ctx context.Context, obj *managedObject, live *unstructured.Unstructured) (after *unstructured.Unstructured, err error) {
	dryRun := r.Client.DryRun()
	body := r.updateBody(obj, live)
	body.SetResourceVersion("")
	for range conflictRetries {
		after, err = dryRun.Apply(ctx, body)
		if err == nil {
			after, err = kapp.AsIfTaken(ctx, dryRun, after)
		}
		if !apierrors.IsConflict(err) {
			break
		}
	}
	if err != nil {
		return nil, err
	}
	return after, r.previewRemoveFields(ctx, obj, live, after)
}

// updateAction says what an update came to.
func (r *rollout) updateAction(before, after *unstructured.Unstructured) Action {
	switch {
	case !r.owns(before):
		return Adopt
	case differ(before, after):
		return Update
	}
	return None
}

// updateStrategy is the object's own, or else the App's.
func (r *rollout) updateStrategy(obj *managedObject) kapp.UpdateStrategy {
	if obj.policy.Update != nil {
		return *obj.policy.Update
	}
	return r.Options.UpdateStrategy
}

// adviseOnImmutable adds the way out to the refusal of a change to an immutable field.
func adviseOnImmutable(err error) error {
	if !apierrors.IsInvalid(err) {
		return err
	}
	if strings.Contains(err.Error(), "immutable") || strings.Contains(err.Error(), "updates to") {
		return fmt.Errorf("%w; to have it deleted and created again, annotate it kapp.k14s.io/update-strategy: fallback-on-replace", err)
	}
	return err
}
