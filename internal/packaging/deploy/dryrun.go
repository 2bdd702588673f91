package deploy

import (
	"context"
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/kapp"
	"berth.dev/berth/internal/packaging/deploy/merge"
)

// DryRun has the server try each of a plan's changes without storing it. It fills
// in their diffs and refusals, and leaves out those that change nothing. For an
// App that kapp deployed, taking over is no change in itself.
func (a App) DryRun(ctx context.Context, plan *Plan) error {
	r := plan.rollout
	if r == nil || r.phase != rolloutPlanned {
		return errPlanUsed
	}
	r.Client = a.Client.DryRun()
	ctx = r.collectWarnings(ctx)
	predicted := predictions{}
	for _, obj := range r.objects {
		predicted[obj] = &prediction{err: obj.err}
	}
	r.inParallel(r.inPhase(objectDue), func(obj *managedObject) {
		*predicted[obj] = r.tryChange(ctx, obj)
	})
	for _, obj := range r.objects {
		if r.excused(ctx, obj, predicted) {
			predicted[obj].err = nil
		}
		// A person may take a while over the plan, so Apply does not rely on what was read.
		if obj.Pending && obj.liveRead && obj.live == nil {
			obj.presumeAbsent()
		} else {
			obj.liveRead = false
		}
	}
	r.helm.withDiffs = true
	*plan = *r.plan(func(obj *managedObject) prediction { return *predicted[obj] })
	return ctx.Err()
}

// Diff returns a plan that has had its dry run.
func (a App) Diff(ctx context.Context, inv *inventory.Inventory, desired Desired) (*Plan, error) {
	plan, err := a.Plan(ctx, inv, desired)
	if err != nil {
		return nil, err
	}
	if err := a.DryRun(ctx, plan); err != nil {
		return nil, err
	}
	return plan, nil
}

// predictions holds one for each of a rollout's objects.
type predictions map[*managedObject]*prediction

// tryChange is the dry run of makeChange. If the server refuses it, the action and the diff are a best guess.
func (r *rollout) tryChange(ctx context.Context, obj *managedObject) prediction {
	if obj.Mode == inventory.Awaited {
		return prediction{}
	}
	if obj.Departing() {
		return r.tryRemove(ctx, obj)
	}
	if err := r.readLive(ctx, obj); err != nil {
		return prediction{err: err}
	}
	if obj.live == nil || obj.live.GetDeletionTimestamp() != nil {
		return r.tryCreate(ctx, obj)
	}
	if err := r.checkOwner(ctx, obj); err != nil {
		return prediction{err: err}
	}
	if obj.Mode == inventory.CreateOnly {
		return prediction{}
	}
	return r.tryUpdate(ctx, obj)
}

func (r *rollout) tryRemove(ctx context.Context, obj *managedObject) prediction {
	action, err := r.removalAction(ctx, obj)
	if errors.Is(err, errKindNotServed) {
		// It will be waited for, which is no refusal.
		return prediction{action: Delete}
	}
	if action != Delete {
		return prediction{action: action, err: err}
	}
	return prediction{action: Delete, diff: r.unified(obj.live, nil)}
}

func (r *rollout) tryUpdate(ctx context.Context, obj *managedObject) prediction {
	strategy := r.updateStrategy(obj)
	after, err := r.previewUpdate(ctx, obj, obj.live)
	if err == nil {
		action := r.updateAction(obj.live, after)
		if strategy == kapp.AlwaysReplace && differ(obj.live, after) {
			action = Replace
		}
		return prediction{action: action, diff: r.unified(obj.live, after)}
	}
	diff := r.unified(overlap(obj.live, obj.rendered), obj.rendered)
	mayReplace := strategy == kapp.AlwaysReplace || strategy == kapp.FallbackOnReplace
	if mayReplace && apierrors.IsInvalid(err) {
		return prediction{action: Replace, diff: diff, err: r.checkReplacement(ctx, obj)}
	}
	return prediction{action: Update, diff: diff, err: adviseOnImmutable(err)}
}

func (r *rollout) tryCreate(ctx context.Context, obj *managedObject) prediction {
	body, err := r.createBody(ctx, obj)
	if err != nil {
		return prediction{err: err}
	}
	result := prediction{action: Create, diff: r.unified(nil, body)}
	// A new version is easier to review beside the one before it.
	if obj.previousVersion != nil {
		previous, err := r.Client.Get(ctx, obj.previousVersion.Ref)
		if err == nil && previous != nil {
			result.diff = r.unified(previous, body)
		}
	}
	if obj.live != nil {
		// The old object is being deleted, and a dry run would be judged as an update to it.
		return result
	}
	_, result.err = merge.Create(ctx, r.Client, body, obj.schema())
	if errors.Is(result.err, kube.ErrNotServed) {
		result.err = notServed(obj.Ref)
	}
	if kube.IsMissingNamespace(result.err) && obj.Namespace != r.Namespace {
		// The server validates nothing in a namespace that is yet to be created, so borrow one.
		body.SetNamespace(r.Namespace)
		if _, verdict := r.Client.Create(ctx, body); apierrors.IsInvalid(verdict) {
			result.err = verdict
		}
	}
	return result
}
