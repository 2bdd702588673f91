package deploy

import (
	"context"
	"fmt"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/kapp"
	"berth.dev/berth/internal/packaging/deploy/merge"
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
	plan, err := r.planUpdate(ctx, obj, obj.live)
	if err != nil {
		return err
	}
	obj.update = nil
	written, err := plan.Apply(ctx, r.Client)
	if err != nil {
		return err
	}
	r.warnOfUpdate(obj, plan)
	obj.newGeneration = written.GetGeneration() != obj.live.GetGeneration()
	written, err = r.removeFields(ctx, obj, written)
	if err != nil {
		return err
	}
	r.recordWrite(obj, written, r.updateAction(obj.live, written))
	return nil
}

// previewUpdate returns what update would make of a live object, by dry runs.
func (r *rollout) previewUpdate(ctx context.Context, obj *managedObject, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	plan, err := r.planUpdate(ctx, obj, live)
	if err != nil {
		return nil, err
	}
	after, err := plan.Preview(ctx, r.Client)
	definition := obj.definition()
	redefining := definition != nil && definition.Pending
	// Under fallback-on-replace, a refusal is more likely to mean a replacement.
	mayPassLater := redefining && apierrors.IsInvalid(err) && r.updateStrategy(obj) != kapp.FallbackOnReplace
	if err != nil && !mayPassLater {
		return nil, err
	}
	r.warnOfUpdate(obj, plan)
	if redefining {
		after = plan.Foresee(after)
	} else {
		obj.update = plan
	}
	return after, r.previewRemoveFields(ctx, obj, live, after)
}

// planUpdate works out how to update the live object. It saves the dry runs if a preview has just made them.
func (r *rollout) planUpdate(ctx context.Context, obj *managedObject, live *unstructured.Unstructured) (*merge.Plan, error) {
	if obj.update != nil && obj.update.Holds(live) {
		return obj.update, nil
	}
	writtenBefore := obj.Fields != ""
	return merge.NewPlan(ctx, r.Client, merge.Update{
		Live:          live,
		Body:          r.updateBody(obj, live),
		Pinned:        r.pinnedFields(obj, live),
		Schema:        obj.schema(),
		RenderChanged: writtenBefore && obj.Pending,
		Edited:        writtenBefore && obj.Fields != inventory.Observe(live).Fields,
		LastRender:    sync.OnceValue(func() *unstructured.Unstructured { return r.lastRender(ctx, obj) }),
	})
}

func (r *rollout) warnOfUpdate(obj *managedObject, plan *merge.Plan) {
	for _, warning := range plan.Warnings {
		r.warn(obj.String() + ": " + r.hide(warning))
	}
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
