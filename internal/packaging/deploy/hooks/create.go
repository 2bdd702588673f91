package hooks

import (
	"context"
	"errors"
	"strings"

	release "helm.sh/helm/v4/pkg/release/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/merge"
)

// tokenAnnotation holds Step.Token.
const tokenAnnotation = "berth.dev/hook-run"

var (
	errOldOneRemains = errors.New("the earlier object of its name is being deleted")
	errNameTaken     = errors.New("an object of its name exists, and is no hook; delete it, or add before-hook-creation to " + release.HookDeleteAnnotation)
)

// start creates a step's object, or finds the one that an interrupted call created.
func (r *Runner) start(ctx context.Context, step *Step) {
	hook, err := r.hookOf(step)
	var live *unstructured.Unstructured
	if err == nil {
		live, err = r.create(ctx, step, hook)
	}
	switch {
	case r.Run.Deleting && namespaceIsGone(err):
		// To insist would keep the App from ever being deleted.
		r.Warn("the " + string(step.Event) + " hook " + step.String() + " is skipped, because its namespace is being deleted")
		succeedUntouched(step)
	case errors.Is(err, errOldOneRemains) || kube.Transient(err) || ctx.Err() != nil && err != nil:
		step.Phase = Starting
		step.Message = r.Hide(err.Error())
	case err != nil:
		step.Phase = Refused
		step.Message = r.Hide(err.Error())
	case live == nil:
		succeedUntouched(step)
	default:
		step.UID = live.GetUID()
		step.ResourceVersion = live.GetResourceVersion()
		step.NeedsCleanup = hook.needsCleanup()
		r.judge(ctx, step, live)
	}
}

func succeedUntouched(step *Step) {
	step.Phase = Succeeded
	step.Message = ""
}

func namespaceIsGone(err error) bool {
	return kube.IsMissingNamespace(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause)
}

// create returns the step's object. It returns nil if another of its name is to stay in its place.
func (r *Runner) create(ctx context.Context, step *Step, hook *Hook) (*unstructured.Unstructured, error) {
	body, err := bodyOf(step, hook)
	if err != nil {
		return nil, err
	}
	// The read comes first, since a quota or a webhook may refuse a second copy before the server notices the name.
	live, err := r.Client.Get(ctx, step.Ref)
	if err != nil {
		return nil, err
	}
	if live == nil {
		return r.send(ctx, step, body, r.Client.Create)
	}
	if live.GetAnnotations()[tokenAnnotation] == step.Token {
		return live, nil
	}
	claimed, err := r.Claim(ctx, live)
	if err != nil || !claimed {
		return nil, err
	}
	if !hook.runsToAnEnd() && !mayReplace(hook, live) {
		return r.send(ctx, step, body, r.apply)
	}
	if err := r.deleteEarlier(ctx, hook, live); err != nil {
		return nil, err
	}
	return r.send(ctx, step, body, r.Client.Create)
}

// mayReplace reports whether a live object is deleted before its hook is created again.
func mayReplace(hook *Hook, live *unstructured.Unstructured) bool {
	return hook.deletedWhen(release.HookBeforeHookCreation) && !KeptByHelm(live)
}

// ResourcePolicyAnnotation is Helm's, for hooks and other objects alike.
const ResourcePolicyAnnotation = "helm.sh/resource-policy"

// KeptByHelm reports whether an object has Helm's annotation that asks for it never to be deleted.
func KeptByHelm(object *unstructured.Unstructured) bool {
	policy := object.GetAnnotations()[ResourcePolicyAnnotation]
	return strings.EqualFold(strings.TrimSpace(policy), "keep")
}

// deleteEarlier makes way for a hook. A Job or a Pod can run again in no other way, whatever its policy.
func (r *Runner) deleteEarlier(ctx context.Context, hook *Hook, live *unstructured.Unstructured) error {
	_, isHook := live.GetAnnotations()[Annotation]
	if !isHook && !mayReplace(hook, live) {
		return errNameTaken
	}
	if live.GetDeletionTimestamp() != nil {
		return errOldOneRemains
	}
	gone, err := r.Client.Delete(ctx, kube.RefOf(live), metav1.Preconditions{UID: new(live.GetUID())})
	if err == nil && !gone {
		return errOldOneRemains
	}
	return err
}

// apply updates an object in place, and gives its nulls the meaning that they have in a create.
func (r *Runner) apply(ctx context.Context, body *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	return merge.Create(ctx, r.Client, body, merge.Schema{})
}

// writer is Client.Create or apply.
type writer func(context.Context, *unstructured.Unstructured) (*unstructured.Unstructured, error)

func (r *Runner) send(ctx context.Context, step *Step, body *unstructured.Unstructured, write writer) (*unstructured.Unstructured, error) {
	written, err := write(ctx, body)
	if apierrors.IsAlreadyExists(err) {
		// Another controller has carried on with the same step. The next call finds its object by the token.
		return nil, apierrors.NewConflict(corev1.Resource(step.Kind), step.Name, err)
	}
	if err == nil && r.Created != nil {
		r.Created(step)
	}
	return written, err
}

// bodyOf returns what to send. A Job's time to live is held back until its outcome
// is stored, or one that ended while the controller was down would leave no trace.
func bodyOf(step *Step, hook *Hook) (*unstructured.Unstructured, error) {
	body := hook.Object.DeepCopy()
	body.SetNamespace(step.Namespace)
	body.SetName(step.Name)
	if _, expires := hook.timeToLive(); expires {
		unstructured.RemoveNestedField(body.Object, "spec", timeToLiveField)
	}
	return body, manifest.SetMetadata(body, "annotations", tokenAnnotation, step.Token)
}
