package deploy

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/adopt"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/rules"
)

const conflictRetries = 3

// write brings one object to what the render says.
func (r *rollout) write(ctx context.Context, it *item) (err error) {
	for range conflictRetries {
		if err = r.writeOnce(ctx, it); !apierrors.IsConflict(err) {
			break
		}
		it.read = false
	}
	if errors.Is(err, kube.ErrNotServed) {
		return r.explainUnserved(it)
	}
	return err
}

func (r *rollout) explainUnserved(it *item) error {
	kind := it.GroupKind().String()
	if slices.ContainsFunc(r.items, func(crd *item) bool { return crd.Sequence.Defines == kind && crd.servesVersion(it) }) {
		// Discovery follows a definition by a moment.
		it.waiting = "waits for its kind to be served"
		return nil
	}
	return unserved(it.Ref)
}

func unserved(ref kube.Ref) error {
	return fmt.Errorf("%w %s %s; install its CustomResourceDefinition first, or correct the apiVersion", kube.ErrNotServed, ref.APIVersion, ref.Kind)
}

func (it *item) servesVersion(resource *item) bool {
	if it.want == nil {
		return false
	}
	return it.Mode == inventory.Awaited || slices.ContainsFunc(rules.NewPath("spec.versions.*.name").Expand(it.want.Object), func(path rules.Path) bool {
		name, _ := path.Get(it.want.Object)
		return name == resource.GroupVersionKind().Version
	})
}

func (r *rollout) writeOnce(ctx context.Context, it *item) error {
	if err := r.fetch(ctx, it); err != nil {
		return err
	}
	if it.live == nil {
		return r.create(ctx, it, Create)
	}
	if err := r.claim(ctx, it.live); err != nil {
		return err
	}
	if it.live.GetDeletionTimestamp() != nil {
		it.waiting = "is being deleted, and will then be created again"
		return nil
	}
	switch r.strategy(it) {
	case rules.Skip:
		return r.keep(ctx, it)
	case rules.AlwaysReplace:
		if after, err := r.preview(ctx, it, it.live); apierrors.IsInvalid(err) || err == nil && differ(it.live, after) {
			return r.replace(ctx, it)
		} else if err != nil {
			return err
		}
	}
	err := r.update(ctx, it)
	if apierrors.IsInvalid(err) && r.strategy(it) == rules.FallbackOnReplace {
		return r.replace(ctx, it)
	}
	return adviseOnImmutable(err)
}

func adviseOnImmutable(err error) error {
	if apierrors.IsInvalid(err) && (strings.Contains(err.Error(), "immutable") || strings.Contains(err.Error(), "updates to")) {
		return fmt.Errorf("%w; to have it deleted and created again, annotate it kapp.k14s.io/update-strategy: fallback-on-replace", err)
	}
	return err
}

func (r *rollout) create(ctx context.Context, it *item, action Action) error {
	body, err := r.newBody(ctx, it)
	if err != nil {
		return err
	}
	written, err := r.Client.Apply(ctx, body)
	if err == nil {
		r.settle(it, written, action)
	}
	return err
}

func (r *rollout) update(ctx context.Context, it *item) error {
	live, err := adopt.TakeFields(ctx, r.Client, it.live)
	if err != nil {
		return err
	}
	written, err := r.Client.Apply(ctx, r.updateBody(it, live))
	if err == nil {
		r.settle(it, written, r.updateAction(it.live, written))
	}
	return err
}

func (r *rollout) updateAction(before, after *unstructured.Unstructured) Action {
	switch {
	case !r.owns(before):
		return Adopt
	case differ(before, after):
		return Update
	}
	return None
}

// keep accepts an object that must not be updated. One that nobody owned stays so, and is never deleted.
func (r *rollout) keep(ctx context.Context, it *item) (err error) {
	live := it.live
	if r.owns(live) && inventory.OwnerOf(live.GetLabels()) != r.owner() {
		labels := map[string]*string{}
		for key, value := range r.owner().Labels() {
			labels[key] = &value
		}
		if live, err = r.Client.Label(ctx, it.Ref, labels); err != nil {
			return err
		}
	}
	r.settle(it, live, None)
	return nil
}

func (r *rollout) replace(ctx context.Context, it *item) error {
	if err := r.checkReplacement(ctx, it); err != nil {
		return err
	}
	gone, err := r.Client.Delete(ctx, it.Ref, metav1.Preconditions{UID: new(it.live.GetUID())})
	if err != nil {
		return err
	}
	if !gone {
		it.action, it.waiting = Replace, "is being deleted, and will then be created again"
		return nil
	}
	it.live = nil
	return r.create(ctx, it, Replace)
}

// checkReplacement saves an object from being deleted for one that the server would refuse.
func (r *rollout) checkReplacement(ctx context.Context, it *item) error {
	_, err := r.Client.DryRun().Create(ctx, r.stamp(it.want.DeepCopy(), nil))
	// The name, and any address, port or quota, are the old object's until it goes.
	if err == nil || apierrors.IsAlreadyExists(err) || strings.Contains(err.Error(), "already allocated") || strings.Contains(err.Error(), "exceeded quota") {
		return nil
	}
	return err
}

// newBody returns what to create. A new version is rebased on the one before it.
func (r *rollout) newBody(ctx context.Context, it *item) (*unstructured.Unstructured, error) {
	body := it.want.DeepCopy()
	if it.previous != nil && r.config.Rebases(it.unversioned()) {
		previous, err := r.Client.Get(ctx, it.previous.Ref)
		if err != nil {
			return nil, err
		}
		if previous != nil {
			body, _ = r.config.Rebase(it.unversioned(), previous, false)
			body.SetName(it.Name)
		}
	}
	return r.stamp(body, nil), nil
}

func (r *rollout) updateBody(it *item, live *unstructured.Unstructured) *unstructured.Unstructured {
	body, rebased := r.config.Rebase(it.unversioned(), live, true)
	body.SetName(it.Name)
	if r.stamp(body, live); rebased {
		// What was read from the live object must not overwrite a later change to it.
		body.SetResourceVersion(live.GetResourceVersion())
	}
	return body
}

// unversioned returns the object under its rendered name, which is the one that rules select.
func (it *item) unversioned() *unstructured.Unstructured {
	if it.Base == "" {
		return it.want
	}
	object := it.want.DeepCopy()
	object.SetName(it.Base)
	return object
}

// stamp marks an object as the App's. It comes after rebasing, which may copy any part of metadata.
func (r *rollout) stamp(body, live *unstructured.Unstructured) *unstructured.Unstructured {
	dropServerFields(body)
	rules.AddLabels(body, rules.NewPath("metadata.labels"), r.owner().Labels())
	adopt.Annotate(r.stored.Kapp, body, live)
	return body
}

func (r *rollout) settle(it *item, live *unstructured.Unstructured, action Action) {
	it.Pending, it.due, it.drifted, it.action = false, false, false, action
	it.UID, it.Text, it.Fields = live.GetUID(), it.text, inventory.Observe(live).Fields
	r.judge(it, live)
	it.live = nil
}
