package deploy

import (
	"context"
	"regexp"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/adopt"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/rules"
)

// fate reads a departing object and returns what to do with it: Delete, Orphan, or None if it is not the App's.
func (r *rollout) fate(ctx context.Context, it *item) (Action, error) {
	if err := r.fetch(ctx, it); err != nil || it.live == nil {
		return None, err
	}
	ours := r.owns(it.live) || it.Mode == inventory.Dependent && it.live.GetUID() == it.UID
	// The namespace of an entry is a guess if its kind was unknown when it was recorded.
	if !ours || it.live.GetNamespace() != it.Namespace {
		return None, nil
	}
	if rules.Orphans(it.live) {
		return Orphan, nil
	}
	if r.spared(it) {
		r.warn(it.String() + " is left in the cluster, because it holds objects that are still in use")
		return Orphan, nil
	}
	return Delete, nil
}

func (r *rollout) remove(ctx context.Context, it *item) error {
	fate, err := r.fate(ctx, it)
	gone := true
	switch {
	case fate == Orphan:
		err = r.release(ctx, it)
	case fate == Delete && it.live.GetDeletionTimestamp() != nil:
		fate, gone = None, false
	case fate == Delete:
		gone, err = r.Client.Delete(ctx, kube.RefOf(it.live), metav1.Preconditions{UID: new(it.live.GetUID())})
	}
	if err != nil {
		return err
	}
	it.action, it.gone = fate, gone || !r.waitsForDeletion(it)
	if it.due = !it.gone; it.due {
		it.waiting = "is being deleted"
		for _, finalizer := range it.live.GetFinalizers() {
			it.waiting += ", and waits for the finalizer " + finalizer
		}
	}
	return nil
}

func (r *rollout) waitsForDeletion(it *item) bool {
	// The App's own namespace cannot go before the App, which is waiting for this call.
	home := it.GroupKind() == kube.Namespace && it.Name == r.Namespace
	return !home && !r.Options.NoWait && (it.Wait == nil || !it.Wait.Disabled)
}

// release takes the App's labels off an object, so that another may adopt it.
func (r *rollout) release(ctx context.Context, it *item) error {
	labels := map[string]*string{inventory.OwnerNameLabel: nil, inventory.OwnerNamespaceLabel: nil}
	adopt.Release(r.stored.Kapp, labels)
	if _, err := r.Client.Label(ctx, kube.RefOf(it.live), labels); !apierrors.IsNotFound(err) {
		return err
	}
	return nil
}

// addClaims adds the volume claims that are marked owned-for-deletion, for each
// StatefulSet that goes with its App or its slot. It reports whether it found any.
func (r *rollout) addClaims(ctx context.Context) (found bool) {
	for _, set := range r.items {
		if set.GroupKind().String() != "StatefulSet.apps" || !set.due || !set.Departing() || !r.deleting && !r.slots[set.Slot].removed {
			continue
		}
		var claims []unstructured.Unstructured
		claims, set.err = r.claimsOf(ctx, set)
		for _, claim := range claims {
			if ref := kube.RefOf(&claim); r.stored.Find(ref.ID()) == nil {
				entry := inventory.Entry{Ref: ref, Slot: set.Slot, Mode: inventory.Dependent, UID: claim.GetUID()}
				r.items, found = append(r.items, &item{Entry: entry, due: true}), true
			}
		}
	}
	return found
}

func (r *rollout) claimsOf(ctx context.Context, set *item) ([]unstructured.Unstructured, error) {
	if fate, err := r.fate(ctx, set); fate != Delete {
		return nil, err
	}
	var names []*regexp.Regexp
	templates, _, _ := unstructured.NestedSlice(set.live.Object, "spec", "volumeClaimTemplates")
	for _, fields := range templates {
		template := unstructured.Unstructured{}
		if template.Object, _ = fields.(map[string]any); rules.Annotated(&template, rules.OwnedForDeletion) {
			names = append(names, regexp.MustCompile("^"+regexp.QuoteMeta(template.GetName()+"-"+set.Name)+`-\d+$`))
		}
	}
	if len(names) == 0 {
		return nil, nil
	}
	resource, err := r.Client.AnyVersion(ctx, schema.GroupKind{Kind: "PersistentVolumeClaim"})
	if err != nil {
		return nil, err
	}
	selector, _, _ := unstructured.NestedStringMap(set.live.Object, "spec", "selector", "matchLabels")
	claims, err := r.Client.List(ctx, resource, set.Namespace, labels.Set(selector).String())
	return slices.DeleteFunc(claims, func(claim unstructured.Unstructured) bool {
		return !rules.Annotated(&claim, rules.OwnedForDeletion) || inventory.OwnerOf(claim.GetLabels()) != inventory.Owner{} ||
			!slices.ContainsFunc(names, func(name *regexp.Regexp) bool { return name.MatchString(claim.GetName()) })
	}), err
}
