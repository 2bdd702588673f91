package merge

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// operation is one step of a JSON patch (RFC 6902). A patch, unlike an update, needs no right that an apply does not.
type operation struct {
	Op    string `json:"op"`
	Path  string `json:"path"`
	Value any    `json:"value"`
}

// patch replaces the object's content with the body and the extras that are kept.
// The server fills in its defaults as it would on a create. With a resourceVersion,
// the patch meets a conflict if the object has changed.
func (p *Plan) patch(ctx context.Context, client *kube.Client, kept selection, resourceVersion string) (*unstructured.Unstructured, error) {
	entries, err := p.managedFields()
	if err != nil {
		return nil, err
	}
	var operations []operation
	if resourceVersion != "" {
		operations = append(operations, operation{Op: "replace", Path: "/metadata/resourceVersion", Value: resourceVersion})
	}
	if len(entries) > 0 {
		operations = append(operations, operation{Op: "add", Path: "/metadata/managedFields", Value: entries})
	}
	target := p.target(kept)
	liveMetadata, _ := p.Live.Object["metadata"].(map[string]any)
	metadata, _ := target["metadata"].(map[string]any)
	isEditable := func(name string) bool { return slices.Contains(editableMetadata, name) }
	operations = append(operations, replaceFields("/metadata", liveMetadata, metadata, isEditable)...)
	operations = append(operations, replaceFields("", p.Live.Object, target, isContent)...)
	return sendPatch(ctx, client, p.Live, operations)
}

// target returns the body with the extras that are kept.
func (p *Plan) target(kept selection) map[string]any {
	target := p.Body.DeepCopy().Object
	for _, e := range p.extras {
		if kept[e] {
			graft(target, p.Live.Object, e.path)
		}
	}
	return target
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// replaceFields returns the operations that give some fields of the map at pointer their values in target.
func replaceFields(pointer string, live, target map[string]any, selected func(name string) bool) (operations []operation) {
	both := maps.Clone(live)
	maps.Copy(both, target)
	for _, name := range slices.Sorted(maps.Keys(both)) {
		if !selected(name) {
			continue
		}
		path := pointer + "/" + pointerEscapes.Replace(name)
		if value, wanted := target[name]; wanted {
			operations = append(operations, operation{Op: "add", Path: path, Value: value})
		} else {
			operations = append(operations, operation{Op: "remove", Path: path})
		}
	}
	return operations
}

func sendPatch(ctx context.Context, client *kube.Client, live *unstructured.Unstructured, operations []operation) (*unstructured.Unstructured, error) {
	patch, err := json.Marshal(operations)
	if err != nil {
		return nil, err
	}
	return client.Patch(ctx, kube.RefOf(live), types.JSONPatchType, patch)
}

// managedFields returns the entries that a rewrite leaves. Those of predecessors go, and so does that of the last rewrite.
func (p *Plan) managedFields() ([]metav1.ManagedFieldsEntry, error) {
	managers := slices.DeleteFunc(slices.Clone(p.managers), func(m *manager) bool { return m.role == predecessor || m.role == rewriter })
	if len(managers) == 0 && len(p.managers) > 0 {
		// An empty list would make the next apply invent a manager that has every field.
		managers = append(managers, p.placeholderManager())
	}
	type identity struct {
		manager, subresource, version string
		operation                     metav1.ManagedFieldsOperationType
	}
	places := map[identity]int{}
	var entries []metav1.ManagedFieldsEntry
	var fields []*fieldpath.Set
	for _, m := range managers {
		entry := m.ManagedFieldsEntry
		if p.versionGone {
			entry.APIVersion = p.Body.GetAPIVersion()
		}
		// A manager that wrote in two versions has two entries, which may now be one.
		id := identity{entry.Manager, entry.Subresource, entry.APIVersion, entry.Operation}
		if at, seen := places[id]; seen {
			fields[at] = fields[at].Union(m.fields)
			continue
		}
		places[id] = len(entries)
		entries = append(entries, entry)
		fields = append(fields, m.fields)
	}
	for i := range entries {
		text, err := fields[i].ToJSON()
		if err != nil {
			return nil, err
		}
		entries[i].FieldsV1 = metav1.NewFieldsV1(string(text))
	}
	return entries, nil
}

// placeholderManager is an apply of berth's that has set nothing yet.
func (p *Plan) placeholderManager() *manager {
	return &manager{
		ManagedFieldsEntry: metav1.ManagedFieldsEntry{
			Manager:    kube.FieldManager,
			Operation:  metav1.ManagedFieldsOperationApply,
			APIVersion: p.Body.GetAPIVersion(),
			FieldsType: "FieldsV1",
		},
		fields: fieldpath.NewSet(fieldpath.Path{field("metadata"), field("name")}),
	}
}

// namesGoneVersion reports whether an apply failed because the server cannot convert the object to the version of one of its managers.
func (p *Plan) namesGoneVersion(refusal error) bool {
	if kube.Transient(refusal) {
		return false
	}
	return slices.ContainsFunc(p.managers, func(m *manager) bool {
		return m.APIVersion != p.Body.GetAPIVersion() && strings.Contains(refusal.Error(), "group/version: "+m.APIVersion)
	})
}
