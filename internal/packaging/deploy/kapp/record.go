package kapp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime/schema"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

const (
	recordLabel  = "kapp.k14s.io/is-app"
	historyLabel = "kapp.k14s.io/is-app-change"
)

// record is data.spec of the ConfigMap that kapp keeps for an app.
type record struct {
	LabelKey   string                `json:"labelKey"`
	LabelValue string                `json:"labelValue"`
	UsedGVs    []schema.GroupVersion `json:"usedGVs"`
	UsedGKs    []schema.GroupKind    `json:"usedGKs"`
	LastChange struct {
		Namespaces []string `json:"namespaces"`
	} `json:"lastChange"`
}

func readRecord(configMap *unstructured.Unstructured) (record, error) {
	var r record
	text, _, _ := unstructured.NestedString(configMap.Object, "data", "spec")
	err := json.Unmarshal([]byte(text), &r)
	// What the label selects is adopted and may be pruned, so it must select by one whole value.
	_, invalid := labels.ValidatedSelectorFromSet(labels.Set{r.LabelKey: r.LabelValue})
	if err != nil || invalid != nil || r.LabelValue == "" {
		return r, fmt.Errorf("kapp's record, %s, has no labelKey and labelValue in data.spec; restore it, or delete it to adopt by name only", kube.RefOf(configMap))
	}
	return r, nil
}

// RecordRefs returns where kapp's record of an App may be. The second name is from older releases of kapp-controller.
func RecordRefs(namespace, app string) []kube.Ref {
	return []kube.Ref{
		{APIVersion: "v1", Kind: "ConfigMap", Namespace: namespace, Name: app + ".app"},
		{APIVersion: "v1", Kind: "ConfigMap", Namespace: namespace, Name: app + "-ctrl"},
	}
}

// FindApp returns an inventory of what kapp deployed for an App, or nil if kapp has no record of it.
// If it may not list a kind across the cluster, it looks in the namespaces given and those that kapp noted.
func FindApp(ctx context.Context, client *kube.Client, owner inventory.Owner, app string, namespaces ...string) (*inventory.Inventory, error) {
	for _, ref := range RecordRefs(owner.Namespace, app) {
		configMap, err := client.Get(ctx, ref)
		if err != nil {
			return nil, fmt.Errorf("looking for kapp's record of the App: %w", err)
		}
		if configMap == nil || !labels.Set(configMap.GetLabels()).Has(recordLabel) {
			continue
		}
		r, err := readRecord(configMap)
		if err != nil {
			return nil, err
		}
		inv := &inventory.Inventory{Owner: owner, Kapp: &inventory.Kapp{ConfigMap: ref.Name, LabelKey: r.LabelKey, LabelValue: r.LabelValue}}
		inv.Entries, err = r.entries(ctx, client, namespaces)
		if err != nil {
			return nil, fmt.Errorf("finding the objects that kapp deployed: %w", err)
		}
		return inv, nil
	}
	return nil, nil
}

// entries returns one for each object that kapp deployed, and none for their children.
func (r record) entries(ctx context.Context, client *kube.Client, namespaces []string) (entries []inventory.Entry, err error) {
	resources, err := r.resources(ctx, client)
	if err != nil {
		return nil, err
	}
	for _, resource := range resources {
		objects, err := r.list(ctx, client, resource, namespaces)
		if err != nil {
			return nil, err
		}
		for i := range objects {
			if deployedByKapp(&objects[i]) {
				entries = append(entries, EntryFor(&objects[i]))
			}
		}
	}
	inventory.Sort(entries)
	return entries, nil
}

// resources returns the kinds that kapp noted. An older record has only their group versions, or nothing.
func (r record) resources(ctx context.Context, client *kube.Client) (resources []kube.Resource, err error) {
	if r.UsedGKs == nil {
		resources, err = client.Resources(ctx, r.UsedGVs)
		return slices.DeleteFunc(resources, func(r kube.Resource) bool { return !r.Deletable }), err
	}
	for _, kind := range r.UsedGKs {
		resource, err := client.AnyVersion(ctx, kind)
		if errors.Is(err, kube.ErrNotServed) {
			continue
		} else if err != nil {
			return nil, err
		}
		if !slices.Contains(resources, resource) {
			resources = append(resources, resource)
		}
	}
	return resources, nil
}

// list passes over what the account may not list, as kapp did: it cannot have pruned those either.
func (r record) list(ctx context.Context, client *kube.Client, resource kube.Resource, namespaces []string) ([]unstructured.Unstructured, error) {
	selector := r.LabelKey + "=" + r.LabelValue
	objects, err := client.List(ctx, resource, "", selector)
	if !apierrors.IsForbidden(err) {
		return objects, err
	}
	for _, namespace := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(namespaces, r.LastChange.Namespaces)))) {
		if !resource.Namespaced || namespace == "" || namespace == "(cluster)" {
			continue
		}
		some, err := client.List(ctx, resource, namespace, selector)
		if err != nil && !apierrors.IsForbidden(err) {
			return nil, err
		}
		objects = append(objects, some...)
	}
	return objects, nil
}

// EntryFor returns what an inventory can say of a live object from its own annotations.
func EntryFor(object *unstructured.Unstructured) inventory.Entry {
	// Annotations that cannot be read cost the object only its place in the order of deletion.
	policy, _ := new(Config).Policy(object)
	entry := inventory.Entry{
		Ref: kube.RefOf(object), UID: object.GetUID(), Slot: kappctrl.DefaultSlot,
		Sequence: policy.Sequence, Wait: policy.Wait,
	}
	if Annotated(object, Versioned) {
		entry.Base, entry.Version = SplitVersion(entry.Name)
	}
	return entry
}

// Claimant describes the kapp app, other than ours, that owns an object. It returns "" if there is none.
func Claimant(ctx context.Context, client *kube.Client, ours *inventory.Kapp, live *unstructured.Unstructured) string {
	value := live.GetLabels()[appLabel]
	if value == "" || !deployedByKapp(live) || Owns(ours, live) {
		return ""
	}
	records, err := configMaps(ctx, client, "", recordLabel)
	for _, configMap := range records {
		if r, _ := readRecord(&configMap); r.LabelValue == value {
			return "the kapp app " + configMap.GetNamespace() + "/" + configMap.GetName()
		}
	}
	if err != nil {
		return "the kapp app with the label " + appLabel + "=" + value
	}
	return ""
}

// Forget deletes kapp's record of an App, and its history.
func Forget(ctx context.Context, client *kube.Client, namespace string, app *inventory.Kapp) error {
	found, err := configMaps(ctx, client, namespace, historyLabel)
	refs := []kube.Ref{}
	for _, configMap := range found {
		// Older releases of kapp tie a change to its app by name.
		byLabel := configMap.GetLabels()["kapp.k14s.io/app-change-app-label"] == app.LabelValue
		byName := configMap.GetLabels()["kapp.k14s.io/app-change-app"] == app.ConfigMap
		if byLabel || byName {
			refs = append(refs, kube.RefOf(&configMap))
		}
	}
	for _, ref := range append(refs, kube.Ref{APIVersion: "v1", Kind: "ConfigMap", Namespace: namespace, Name: app.ConfigMap}) {
		_, failure := client.Delete(ctx, ref, metav1.Preconditions{})
		err = cmp.Or(err, failure)
	}
	if err != nil {
		return fmt.Errorf("deleting kapp's record of the App: %w", err)
	}
	return nil
}

func configMaps(ctx context.Context, client *kube.Client, namespace, selector string) ([]unstructured.Unstructured, error) {
	resource, err := client.AnyVersion(ctx, kube.ConfigMap)
	if err != nil {
		return nil, err
	}
	return client.List(ctx, resource, namespace, selector)
}
