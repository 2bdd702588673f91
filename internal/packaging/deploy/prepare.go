package deploy

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/hooks"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/kapp"
)

// prepare turns the revision into objects. A fault in the default slot, which holds
// what the others share, is the whole App's. One in another slot refuses that slot.
func (r *rollout) prepare(ctx context.Context) error {
	if err := r.readObjects(); err != nil {
		return err
	}
	if err := r.readOwnHooks(); err != nil {
		return r.masker.Error(err)
	}
	r.forEachOrRefuse(func(obj *managedObject) error { return normalize(obj.rendered) })
	r.learnSecrets()
	r.digestSlots()
	r.assignNamespaces(ctx)
	r.maskUnknownKinds(ctx)
	r.mergeDuplicates()
	r.forEachOrRefuse(r.fillEntry)
	if shared := r.slots[kappctrl.DefaultSlot]; shared.refused {
		return shared.err
	}
	if err := r.checkNotEmpty(); err != nil {
		return err
	}
	return r.nameVersions(ctx)
}

// forEachOrRefuse runs work for each object. Where it fails, the object is dropped and its slot is refused.
func (r *rollout) forEachOrRefuse(work func(*managedObject) error) {
	r.objects = slices.DeleteFunc(r.objects, func(obj *managedObject) bool {
		err := work(obj)
		if err != nil {
			r.refuseSlot(obj.Slot, fmt.Errorf("%s: %w", r.maskKind(obj.Ref), err))
		}
		return err != nil
	})
}

// readObjects fills in the rollout's slots, objects and kapp Config.
func (r *rollout) readObjects() error {
	slotBySlug := map[string]string{}
	for _, rendered := range r.desired.slots() {
		slotBySlug[rendered.Slug] = rendered.Name
		r.slots[rendered.Name] = &slot{}
		if rendered.Error != "" {
			r.slots[rendered.Name].err = errors.New(rendered.Error)
		}
	}
	stream, err := r.desired.Objects.Flatten()
	if err != nil {
		return r.masker.Error(err)
	}
	for _, doc := range stream {
		if isUnappliedHook(doc) || r.desired.Helm.ReleaseOfHook(doc) != nil {
			continue
		}
		slot := cmp.Or(slotBySlug[doc.Slot()], kappctrl.DefaultSlot)
		if err := r.readObject(doc, slot); err != nil {
			r.refuseSlot(slot, err)
		}
	}
	return nil
}

func (r *rollout) readObject(doc manifest.Document, slot string) error {
	rendered, err := doc.Unstructured()
	if err != nil {
		return r.masker.Error(err)
	}
	warnings, err := r.config.Read(rendered)
	if err != nil {
		return r.masker.Error(err)
	}
	for _, warning := range warnings {
		r.warn(warning)
	}
	if kapp.IsConfig(rendered) {
		return nil
	}
	ref := kube.Ref{APIVersion: doc.APIVersion, Kind: doc.Kind, Namespace: doc.Namespace, Name: doc.Name}
	r.objects = append(r.objects, &managedObject{
		Entry:        inventory.Entry{Ref: ref, Slot: slot},
		rendered:     rendered,
		secretFields: secretFieldsOf(rendered),
		phase:        objectUnchecked,
	})
	return nil
}

// learnSecrets has the data of rendered Secrets masked too, and keeps the objects' names readable.
func (r *rollout) learnSecrets() {
	for _, obj := range r.objects {
		r.masker.Secrets = append(r.masker.Secrets, secretValues(obj.rendered)...)
		r.masker.Names = append(r.masker.Names, obj.Name)
	}
}

// mergeDuplicates keeps the first of each object, and refuses the slot of a second one that differs.
func (r *rollout) mergeDuplicates() {
	// The default slot has first claim to a name.
	slices.SortStableFunc(r.objects, func(a, b *managedObject) int { return cmp.Compare(slotKey(a.Slot), slotKey(b.Slot)) })
	seen := map[manifest.ID]*managedObject{}
	r.objects = slices.DeleteFunc(r.objects, func(obj *managedObject) bool {
		first, repeated := seen[obj.ID()]
		switch {
		case !repeated:
			seen[obj.ID()] = obj
		case first.Slot != obj.Slot:
			r.refuseSlot(obj.Slot, fmt.Errorf("%s: slot %s has an object of the same name", obj.Ref, first.Slot))
		case !reflect.DeepEqual(first.rendered.Object, obj.rendered.Object):
			field := firstDifference(first.rendered.Object, obj.rendered.Object)
			r.refuseSlot(obj.Slot, fmt.Errorf("%s is rendered twice, and the two differ at %s; rename or remove one", obj.Ref, field))
		}
		return repeated
	})
}

// fillEntry labels a rendered object, and fills in what the inventory is to say of it.
func (r *rollout) fillEntry(obj *managedObject) error {
	if obj.Ref == r.owner().Ref() {
		return errors.New("this is the name of the App's inventory; rename the object")
	}
	policy, err := r.config.Policy(obj.rendered)
	if err != nil {
		// It quotes an annotation, which may have been filled in from a Secret.
		return errors.New(r.hide(err.Error()))
	}
	for _, annotation := range policy.Unsupported {
		r.warn("the annotation " + annotation + " is not supported, and is ignored")
	}
	r.config.Label(obj.rendered, r.config.AdditionalLabels)
	kapp.LabelAdopted(r.stored.Kapp, &r.config, obj.rendered)
	text, err := json.Marshal(obj.rendered.Object)
	if err != nil {
		return err
	}
	if r.heldByRollback(obj) {
		policy.Update = new(kapp.Skip)
	}
	obj.policy = policy
	obj.renderedDigest = inventory.Digest(string(text))
	obj.Text = obj.renderedDigest
	obj.Sequence = policy.Sequence
	if obj.kindIsMasked() {
		r.maskSequence(obj)
	}
	obj.Wait = policy.Wait
	obj.Expires = expires(obj.rendered)
	obj.Keep = obj.Keep || hooks.KeptByHelm(obj.rendered)
	obj.Mode = r.mode(obj)
	return nil
}

func (r *rollout) mode(obj *managedObject) inventory.Mode {
	switch {
	case obj.policy.Noop:
		return inventory.Ignored
	case obj.policy.Exists:
		return inventory.Awaited
	case r.updateStrategy(obj) == kapp.Skip:
		return inventory.CreateOnly
	}
	return inventory.Applied
}

// expires is true of a Job that the cluster removes once it has finished.
func expires(object *unstructured.Unstructured) bool {
	ttl, _, _ := unstructured.NestedFieldNoCopy(object.Object, "spec", "ttlSecondsAfterFinished")
	return ttl != nil && kube.RefOf(object).GroupKind().String() == "Job.batch"
}
