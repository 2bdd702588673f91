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
	"k8s.io/apimachinery/pkg/runtime/schema"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/adopt"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/rules"
)

// prepare turns the render into items. A fault in the default slot, which holds
// what the others share, is the whole App's; one in another slot refuses that slot.
func (r *rollout) prepare(ctx context.Context) error {
	if err := r.readObjects(); err != nil {
		return err
	}
	r.keySlots()
	scopes := r.definedScopes()
	r.sift(func(it *item) error { return r.place(ctx, it, scopes) })
	r.mergeDuplicates()
	r.sift(r.describe)
	if shared := r.slots[kappctrl.DefaultSlot]; shared.refused {
		return shared.err
	}
	if len(r.items) == 0 && !r.Options.AllowEmpty && !r.anySlotFailed() {
		return errors.New("the render has no objects, and to apply it would delete all that the App has; " +
			"if that is meant, add --dangerous-allow-empty-list-of-resources to spec.deploy[0].kapp.rawOptions")
	}
	return r.nameVersions(ctx)
}

// sift runs a step for each item, and drops those that it fails for.
func (r *rollout) sift(step func(*item) error) {
	r.items = slices.DeleteFunc(r.items, func(it *item) bool {
		err := step(it)
		if err != nil {
			r.refuse(it.Slot, fmt.Errorf("%s: %w", it.Ref, err))
		}
		return err != nil
	})
}

func (r *rollout) refuse(name string, err error) {
	if slot := r.slots[name]; !slot.refused {
		slot.refused, slot.err = true, err
	}
}

func (r *rollout) anySlotFailed() bool {
	return slices.ContainsFunc(r.slotNames(), func(name string) bool { return r.slots[name].err != nil })
}

func (r *rollout) readObjects() error {
	bySlug := map[string]string{}
	for _, result := range r.desired.slots() {
		bySlug[result.Slug], r.slots[result.Name] = result.Name, &slot{}
		if result.Error != "" {
			r.slots[result.Name].err = errors.New(result.Error)
		}
	}
	stream, err := r.desired.Objects.Flatten()
	if err != nil {
		return err
	}
	for _, doc := range stream {
		if isUnappliedHook(doc) {
			continue
		}
		it := &item{Entry: inventory.Entry{
			Ref:  kube.Ref{APIVersion: doc.APIVersion, Kind: doc.Kind, Namespace: doc.Namespace, Name: doc.Name},
			Slot: cmp.Or(bySlug[doc.Slot()], kappctrl.DefaultSlot),
		}}
		if it.want, err = doc.Unstructured(); err != nil {
			r.refuse(it.Slot, err)
		} else if err := r.readConfig(it.want); err != nil {
			r.refuse(it.Slot, r.masker.Error(err))
		} else if !rules.IsConfig(it.want) {
			r.items = append(r.items, it)
		}
	}
	r.sift(func(it *item) error { return normalize(it.want) })
	for _, it := range r.items {
		r.masker.Secrets = append(r.masker.Secrets, secretValues(it.want)...)
		r.masker.Names = append(r.masker.Names, it.Name)
	}
	return nil
}

func (r *rollout) readConfig(object *unstructured.Unstructured) error {
	warnings, err := r.config.Read(object)
	for _, warning := range warnings {
		r.warn(warning)
	}
	return err
}

func (r *rollout) keySlots() {
	settings := inventory.Digest(r.optionsDigest(), r.config.Text)
	for _, result := range r.desired.slots() {
		if inputs := cmp.Or(result.Digest, r.desired.Digest); inputs != "" {
			slot := r.slots[result.Name]
			slot.key = inventory.Digest(inputs, settings)
			slot.standing = slot.key == r.stored.Slots[result.Name]
		}
	}
}

// definedScopes says which of the kinds that the render itself defines have namespaces.
func (r *rollout) definedScopes() map[schema.GroupVersionKind]bool {
	scopes := map[schema.GroupVersionKind]bool{}
	for _, it := range r.items {
		if it.GroupKind() == kube.CRD {
			if kind, namespaced := kube.Defines(it.want); kind.Kind != "" {
				scopes[kind.WithVersion("")] = namespaced
			}
		}
	}
	return scopes
}

// place decides an object's namespace.
func (r *rollout) place(ctx context.Context, it *item, scopes map[schema.GroupVersionKind]bool) error {
	kind := it.GroupVersionKind()
	namespaced, known := scopes[kind.GroupKind().WithVersion("")]
	if !known {
		namespaced, known = scopes[kind]
	}
	if !known {
		resource, err := r.Client.Resource(ctx, kind)
		if err != nil && !errors.Is(err, kube.ErrNotServed) {
			return err
		}
		// A kind may yet arrive with a nested install. Until then its objects cannot be written, so a guess does no harm.
		namespaced = resource.Namespaced || err != nil && (it.Namespace != "" || r.stored.Find(it.ID()) == nil)
		scopes[kind] = namespaced
	}
	namespace := ""
	if namespaced {
		namespace = cmp.Or(r.Options.IntoNamespace, it.Namespace, r.defaultNamespace())
		if len(r.Options.MapNamespaces) > 0 {
			mapped, found := r.Options.MapNamespaces[namespace]
			if !found {
				return fmt.Errorf("mapNs does not say where namespace %s goes; add %[1]s=NAMESPACE", namespace)
			}
			namespace = mapped
		}
	}
	it.want.SetNamespace(namespace)
	it.Ref = kube.RefOf(it.want)
	return nil
}

func (r *rollout) mergeDuplicates() {
	// The default slot has first claim to a name.
	slices.SortStableFunc(r.items, func(a, b *item) int { return cmp.Compare(slotKey(a.Slot), slotKey(b.Slot)) })
	first := map[manifest.ID]*item{}
	r.items = slices.DeleteFunc(r.items, func(it *item) bool {
		other, repeated := first[it.ID()]
		switch {
		case !repeated:
			first[it.ID()] = it
		case other.Slot != it.Slot:
			r.refuse(it.Slot, fmt.Errorf("%s: slot %s has an object of the same name", it.Ref, other.Slot))
		case !reflect.DeepEqual(other.want.Object, it.want.Object):
			r.refuse(it.Slot, fmt.Errorf("%s is rendered twice, and the two differ at %s; rename or remove one", it.Ref, firstDifference(other.want.Object, it.want.Object)))
		}
		return repeated
	})
}

// slotKey is a slot's name, or "" for the default slot.
func slotKey(name string) string {
	if name == kappctrl.DefaultSlot {
		return ""
	}
	return name
}

// describe labels an object, and fills in its entry.
func (r *rollout) describe(it *item) (err error) {
	if it.Ref == r.owner().Ref() {
		return errors.New("this is the name of the App's inventory; rename the object")
	}
	if it.policy, err = r.config.Policy(it.want); err != nil {
		// It quotes an annotation, which may have been filled in from a Secret.
		return errors.New(r.hide(err.Error()))
	}
	for _, annotation := range it.policy.Unsupported {
		r.warn("the annotation " + annotation + " is not supported, and is ignored")
	}
	r.config.Label(it.want, r.config.AdditionalLabels)
	adopt.Label(r.stored.Kapp, &r.config, it.want)
	text, err := json.Marshal(it.want.Object)
	it.text = inventory.Digest(string(text))
	it.Text, it.Sequence, it.Wait = it.text, it.policy.Sequence, it.policy.Wait
	ttl, _, _ := unstructured.NestedFieldNoCopy(it.want.Object, "spec", "ttlSecondsAfterFinished")
	it.Expires = ttl != nil && it.GroupKind().String() == "Job.batch"
	switch {
	case it.policy.Noop:
		it.Mode = inventory.Ignored
	case it.policy.Exists:
		it.Mode = inventory.Awaited
	case r.strategy(it) == rules.Skip:
		it.Mode = inventory.CreateOnly
	}
	return err
}

func (r *rollout) strategy(it *item) rules.UpdateStrategy {
	if it.policy.Update != nil {
		return *it.policy.Update
	}
	return r.Options.UpdateStrategy
}
