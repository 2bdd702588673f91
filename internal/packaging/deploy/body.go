package deploy

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/packaging/deploy/kapp"
)

// createBody returns what to send for an object that the cluster lacks. A new version is rebased on the one before it.
func (r *rollout) createBody(ctx context.Context, obj *managedObject) (*unstructured.Unstructured, error) {
	body := obj.rendered.DeepCopy()
	if obj.previousVersion != nil && r.config.Rebases(obj.asRulesSeeIt()) {
		previous, err := r.Client.Get(ctx, obj.previousVersion.Ref)
		if err != nil {
			return nil, err
		}
		if previous != nil {
			body, _ = r.rebase(obj, previous, false)
		}
	}
	r.markOwned(body, nil)
	return body, nil
}

// updateBody returns what to send for an object that the cluster has.
func (r *rollout) updateBody(obj *managedObject, live *unstructured.Unstructured) *unstructured.Unstructured {
	body, rebased := r.rebase(obj, live, true)
	r.markOwned(body, live)
	if rebased {
		// What was read from the live object must not overwrite a later change to it.
		body.SetResourceVersion(live.GetResourceVersion())
	}
	return body
}

// pinnedFields returns the object with all that rebase rules copy from the live one, or nil
// if no rule selects it. updateBody leaves out such fields where berth does not manage them.
func (r *rollout) pinnedFields(obj *managedObject, live *unstructured.Unstructured) *unstructured.Unstructured {
	pinned, selected := r.rebase(obj, live, false)
	if !selected {
		return nil
	}
	return pinned
}

// markOwned marks a body as the App's. It comes after rebasing, which may copy any part of metadata. live may be nil.
func (r *rollout) markOwned(body, live *unstructured.Unstructured) {
	dropServerFields(body)
	kapp.AddLabels(body, kapp.NewPath("metadata.labels"), r.owner().Labels())
	kapp.AnnotateAdopted(r.stored.Kapp, body, live)
}
