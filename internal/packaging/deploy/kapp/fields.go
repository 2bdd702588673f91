package kapp

import (
	"context"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/util/csaupgrade"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"
	"sigs.k8s.io/structured-merge-diff/v6/value"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

const kappManager = "kapp"

func isKapp(entry metav1.ManagedFieldsEntry) bool {
	return entry.Manager == kappManager && entry.Operation == metav1.ManagedFieldsOperationUpdate && entry.Subresource == ""
}

// TakeFields makes berth the manager of the fields that kapp set, so that the
// next apply removes those that are no longer rendered. It returns the object as it then is.
func TakeFields(ctx context.Context, client *kube.Client, live *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	if !slices.ContainsFunc(live.GetManagedFields(), isKapp) {
		return live, nil
	}
	patch, err := csaupgrade.UpgradeManagedFieldsPatch(live, sets.New(kappManager), kube.FieldManager)
	if err != nil {
		return nil, err
	}
	return client.Patch(ctx, kube.RefOf(live), types.JSONPatchType, patch)
}

// AsIfTaken corrects the answer to a dry-run apply for what TakeFields, which a
// dry run cannot precede, would have changed. The client must make dry runs.
func AsIfTaken(ctx context.Context, client *kube.Client, answer *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	kapps, others := &fieldpath.Set{}, &fieldpath.Set{}
	for _, entry := range answer.GetManagedFields() {
		fields := &fieldpath.Set{}
		if entry.FieldsV1 == nil {
			continue
		} else if err := fields.FromJSON(entry.FieldsV1.GetRawReader()); err != nil {
			return nil, err
		}
		if isKapp(entry) {
			kapps = kapps.Union(fields)
		} else {
			others = others.Union(fields)
		}
	}
	if kapps.Empty() {
		return answer, nil
	}
	drop(answer.Object, kapps, others, nil)
	answer.SetManagedFields(nil)
	// Most of what went were defaults, which the server now fills in again.
	return client.Update(ctx, answer)
}

// drop returns node without the fields that only gone has. keys identify node in its list, and stay.
func drop(node any, gone, kept *fieldpath.Set, keys value.FieldList) any {
	dropped := func(element fieldpath.PathElement) bool {
		return gone.Members.Has(element) && !kept.Members.Has(element) && kept.WithPrefix(element).Empty()
	}
	switch node := node.(type) {
	case map[string]any:
		for name, child := range node {
			element := fieldpath.PathElement{FieldName: &name}
			if dropped(element) && !slices.ContainsFunc(keys, func(key value.Field) bool { return key.Name == name }) {
				delete(node, name)
			} else if within := gone.WithPrefix(element); !within.Empty() {
				node[name] = drop(child, within, kept.WithPrefix(element), nil)
			}
		}
	case []any:
		elements := slices.AppendSeq(slices.Collect(gone.Members.All()), gone.Children.All())
		var items []any
		for _, item := range node {
			at := slices.IndexFunc(elements, func(element fieldpath.PathElement) bool { return selects(element, item) })
			switch {
			case at < 0:
				items = append(items, item)
			case dropped(elements[at]):
			case elements[at].Key == nil:
				items = append(items, item)
			default:
				items = append(items, drop(item, gone.WithPrefix(elements[at]), kept.WithPrefix(elements[at]), *elements[at].Key))
			}
		}
		return items
	}
	return node
}

func selects(element fieldpath.PathElement, item any) bool {
	if element.Value != nil {
		return value.Equals(*element.Value, value.NewValueInterface(item))
	}
	fields, _ := item.(map[string]any)
	return element.Key != nil && !slices.ContainsFunc(*element.Key, func(key value.Field) bool {
		return !value.Equals(key.Value, value.NewValueInterface(fields[key.Name]))
	})
}
