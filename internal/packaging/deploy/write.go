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
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/kapp"
	"berth.dev/berth/internal/packaging/deploy/merge"
)

const conflictRetries = 3

const (
	waitsForKind      = "waits for its kind to be served"
	waitsForOldObject = "is being deleted, and will then be created again"
)

// write brings one object to what the render says.
func (r *rollout) write(ctx context.Context, obj *managedObject) (err error) {
	if r.plannedWithoutKind(ctx, obj) {
		// The next plan gives it the right Ref.
		obj.wait(waitsForKind)
		return nil
	}
	if obj.justRedefined() {
		obj.wait(waitsForSchema)
		return nil
	}
	for range conflictRetries {
		err = r.writeOnce(ctx, obj)
		if !apierrors.IsConflict(err) {
			break
		}
		obj.liveRead = false
	}
	if errors.Is(err, kube.ErrFieldNotServed) {
		obj.wait(waitsForSchema)
		return nil
	}
	if !errors.Is(err, kube.ErrNotServed) {
		return err
	}
	if r.rendersDefinitionOf(obj) {
		// Discovery follows a definition by a moment.
		obj.wait(waitsForKind)
		return nil
	}
	return notServed(obj.Ref)
}

func (r *rollout) writeOnce(ctx context.Context, obj *managedObject) error {
	if err := r.readLive(ctx, obj); err != nil {
		return err
	}
	if obj.live == nil {
		return r.create(ctx, obj, Create)
	}
	if err := r.checkOwner(ctx, obj); err != nil {
		return err
	}
	if obj.live.GetDeletionTimestamp() != nil {
		obj.wait(waitsForOldObject)
		return nil
	}
	if r.updateStrategy(obj) == kapp.Skip {
		return r.keep(ctx, obj)
	}
	return r.updateOrReplace(ctx, obj)
}

// rendersDefinitionOf reports whether the App has a CustomResourceDefinition that serves the object's version.
func (r *rollout) rendersDefinitionOf(obj *managedObject) bool {
	kind := obj.GroupVersionKind()
	return slices.ContainsFunc(r.objects, func(crd *managedObject) bool {
		if crd.rendered == nil || crd.Sequence.Defines != kind.GroupKind().String() {
			return false
		}
		// One that is only awaited need not list its versions.
		return crd.Mode == inventory.Awaited || definesVersion(crd.rendered, kind.Version)
	})
}

func definesVersion(crd *unstructured.Unstructured, version string) bool {
	return slices.ContainsFunc(kapp.NewPath("spec.versions.*.name").Expand(crd.Object), func(path kapp.Path) bool {
		name, _ := path.Get(crd.Object)
		return name == version
	})
}

func notServed(ref kube.Ref) error {
	return fmt.Errorf("%w %s %s; install its CustomResourceDefinition first, or correct the apiVersion", kube.ErrNotServed, ref.APIVersion, ref.Kind)
}

// create writes an object that the cluster lacks. action is what to report.
func (r *rollout) create(ctx context.Context, obj *managedObject, action Action) error {
	body, err := r.createBody(ctx, obj)
	if err != nil {
		return err
	}
	if obj.presumedAbsent {
		body.SetResourceVersion(noObjectsVersion)
	}
	written, err := merge.Create(ctx, r.Client, body, obj.schema())
	if err != nil {
		return err
	}
	r.recordWrite(obj, written, action)
	return nil
}

// keep accepts an object that must not be updated. One that nobody owned stays so, and is never deleted.
func (r *rollout) keep(ctx context.Context, obj *managedObject) error {
	labelled := inventory.OwnerOf(obj.live.GetLabels()) == r.owner()
	if labelled || !r.owns(obj.live) {
		r.recordWrite(obj, obj.live, None)
		return nil
	}
	// kapp deployed it, so it is the App's but lacks berth's labels.
	labels := map[string]*string{}
	for key, value := range r.owner().Labels() {
		labels[key] = &value
	}
	live, err := r.Client.Label(ctx, obj.Ref, labels)
	if err != nil {
		return err
	}
	r.recordWrite(obj, live, None)
	return nil
}

// replace deletes an object, and creates it again once it is gone.
func (r *rollout) replace(ctx context.Context, obj *managedObject) error {
	if err := r.checkReplacement(ctx, obj); err != nil {
		return err
	}
	gone, err := r.Client.Delete(ctx, obj.Ref, metav1.Preconditions{UID: new(obj.live.GetUID())})
	if err != nil {
		return err
	}
	if !gone {
		obj.action = Replace
		obj.wait(waitsForOldObject)
		return nil
	}
	obj.live = nil
	return r.create(ctx, obj, Replace)
}

// checkReplacement saves an object from being deleted for one that the server would refuse.
func (r *rollout) checkReplacement(ctx context.Context, obj *managedObject) error {
	body := obj.rendered.DeepCopy()
	r.markOwned(body, nil)
	_, err := r.Client.DryRun().Create(ctx, body)
	// The name, and any address, port or quota, are the old object's until it goes.
	if err == nil || apierrors.IsAlreadyExists(err) {
		return nil
	}
	if strings.Contains(err.Error(), "already allocated") || strings.Contains(err.Error(), "exceeded quota") {
		return nil
	}
	return err
}

// recordWrite ends an object's turn. written is the server's answer to the last write.
func (r *rollout) recordWrite(obj *managedObject, written *unstructured.Unstructured, action Action) {
	obj.Pending = false
	obj.UID = written.GetUID()
	obj.Text = obj.renderedDigest
	obj.Fields = inventory.Observe(written).Fields
	// An object that must not be updated may never have been sent the labels.
	if action != None || obj.Mode == inventory.Applied {
		obj.Unlabelled = inventory.OwnerOf(written.GetLabels()) == inventory.Owner{}
	}
	r.recordHealth(obj, written)
	obj.drift = ""
	obj.action = action
	// The live object is not needed again, and a large App has many.
	obj.live = nil
	obj.fire(succeeded)
}
