package hooks

import (
	"context"
	"fmt"
	"slices"

	release "helm.sh/helm/v4/pkg/release/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

const timeToLiveField = "ttlSecondsAfterFinished"

// timeToLive returns the seconds after which the cluster is to remove a Job that has ended.
func (h *Hook) timeToLive() (seconds int64, expires bool) {
	if h.Ref().GroupKind() != jobKind {
		return 0, false
	}
	seconds, expires, _ = unstructured.NestedInt64(h.Object.Object, "spec", timeToLiveField)
	return seconds, expires
}

// needsCleanup reports whether there may be anything to do to the hook's object after its end.
func (h *Hook) needsCleanup() bool {
	_, expires := h.timeToLive()
	return expires || h.deletedWhen(release.HookSucceeded) || h.deletedWhen(release.HookFailed)
}

// cleanUp applies the deletion policies to steps that have ended, the last one first.
func (r *Runner) cleanUp(ctx context.Context, steps []*Step) error {
	due := slices.DeleteFunc(steps, func(step *Step) bool { return !step.NeedsCleanup })
	if len(due) == 0 {
		return nil
	}
	// Once an object is gone, only the stored outcome says that it has run.
	if err := r.Save(ctx); err != nil {
		return err
	}
	for _, step := range slices.Backward(due) {
		err := r.cleanUpStep(ctx, step)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		// A conflict means that the name is another object's by now.
		settled := err == nil || apierrors.IsNotFound(err) || apierrors.IsConflict(err)
		if !settled && kube.Transient(err) {
			step.holdUp(r.Hide(err.Error()))
			return nil
		}
		if !settled {
			r.Warn(fmt.Sprintf("the hook %s could not be cleaned up: %s", step.Ref, r.Hide(err.Error())))
		}
		step.holdUp("")
		step.NeedsCleanup = false
	}
	return nil
}

// holdUp says why a step is not over. The message of one that failed stays.
func (s *Step) holdUp(reason string) {
	if s.Phase != Failed {
		s.Message = reason
	}
}

func (r *Runner) cleanUpStep(ctx context.Context, step *Step) error {
	hook, err := r.hookOf(step)
	if err != nil {
		return err
	}
	policy := release.HookSucceeded
	if step.Phase == Failed {
		policy = release.HookFailed
	}
	if hook.deletedWhen(policy) && !KeptByHelm(hook.Object) {
		_, err := r.Client.Delete(ctx, step.Ref, metav1.Preconditions{UID: &step.UID})
		return err
	}
	if seconds, expires := hook.timeToLive(); expires {
		patch := fmt.Appendf(nil, `{"metadata": {"uid": %q}, "spec": {%q: %d}}`, step.UID, timeToLiveField, seconds)
		_, err = r.Client.Patch(ctx, step.Ref, types.MergePatchType, patch)
	}
	return err
}
