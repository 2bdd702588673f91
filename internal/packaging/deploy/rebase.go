package deploy

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/kapp"
)

// secretFields are a Secret's data and stringData, before the second is folded into the first.
type secretFields struct {
	data, stringData map[string]any
}

// secretFieldsOf returns nil unless the object is a Secret with stringData.
func secretFieldsOf(object *unstructured.Unstructured) *secretFields {
	stringData, _ := object.Object["stringData"].(map[string]any)
	if len(stringData) == 0 || kube.RefOf(object).GroupKind() != kube.Secret {
		return nil
	}
	data, _ := object.Object["data"].(map[string]any)
	return &secretFields{data: maps.Clone(data), stringData: maps.Clone(stringData)}
}

// asRulesSeeIt returns the object as its author wrote it: under its rendered name, and with its stringData.
func (obj *managedObject) asRulesSeeIt() *unstructured.Unstructured {
	if obj.Base == "" && obj.secretFields == nil {
		return obj.rendered
	}
	object := obj.rendered.DeepCopy()
	if obj.Base != "" {
		object.SetName(obj.Base)
	}
	if fields := obj.secretFields; fields != nil {
		delete(object.Object, "data")
		if fields.data != nil {
			object.Object["data"] = fields.data
		}
		object.Object["stringData"] = fields.stringData
	}
	return object
}

// rebase returns a copy of the rendered object with kapp's rebase rules applied, and whether any selected it.
// inPlace says that live is the object to be updated, and not an earlier version of it.
func (r *rollout) rebase(obj *managedObject, live *unstructured.Unstructured, inPlace bool) (_ *unstructured.Unstructured, selected bool) {
	body, selected := r.config.Rebase(obj.asRulesSeeIt(), live, inPlace)
	body.SetName(obj.Name)
	if obj.secretFields != nil {
		// It cannot fail: the rendered fields were checked, and the live ones are the server's.
		_ = foldStringData(body.Object)
	}
	return body, selected
}

// fieldsToRemove returns the fields of a live object that rules of type remove take off it.
func (r *rollout) fieldsToRemove(obj *managedObject, live *unstructured.Unstructured) []kapp.Path {
	if len(r.config.RebaseRules) == 0 {
		return nil
	}
	rendered := obj.asRulesSeeIt()
	if !r.config.Removes(rendered) {
		return nil
	}
	body, _ := r.rebase(obj, live, true)
	r.markOwned(body, live)
	// Status and the server's own metadata are not berth's to remove.
	return r.config.Removals(rendered, content(live), body)
}

// gainedFieldToRemove reports whether someone has added a field that a rule takes off.
// One that the render has too is left until the object next changes, as kapp leaves it.
func (r *rollout) gainedFieldToRemove(obj *managedObject) bool {
	if obj.live == nil || obj.Mode != inventory.Applied {
		return false
	}
	return slices.ContainsFunc(r.fieldsToRemove(obj, obj.live), func(path kapp.Path) bool {
		_, rendered := path.Get(obj.rendered.Object)
		return !rendered
	})
}

// removeFields follows an apply, whose answer is applied. It removes what the apply could not, since others set it.
func (r *rollout) removeFields(ctx context.Context, obj *managedObject, applied *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	paths := r.fieldsToRemove(obj, applied)
	if len(paths) == 0 {
		return applied, nil
	}
	return patchOut(ctx, r.Client, applied, paths)
}

// previewRemoveFields is removeFields for the answer to a dry run, which it changes in place.
func (r *rollout) previewRemoveFields(ctx context.Context, obj *managedObject, live, applied *unstructured.Unstructured) error {
	paths := slices.DeleteFunc(r.fieldsToRemove(obj, applied), func(path kapp.Path) bool {
		_, found := path.Get(live.Object)
		return !found
	})
	if len(paths) == 0 {
		return nil
	}
	// The server may put a default back, so it is asked which of the fields would really go.
	unconditional := live.DeepCopy()
	unconditional.SetResourceVersion("")
	patched, err := patchOut(ctx, r.Client.DryRun(), unconditional, paths)
	if err != nil {
		return err
	}
	for _, path := range paths {
		if value, found := path.Get(patched.Object); found {
			path.Set(applied.Object, value)
		} else {
			path.Remove(applied.Object)
		}
	}
	return nil
}

// patchOut removes fields by a JSON patch. It meets a conflict if the object has changed since it was read.
func patchOut(ctx context.Context, client *kube.Client, live *unstructured.Unstructured, paths []kapp.Path) (*unstructured.Unstructured, error) {
	type operation struct {
		Op    string `json:"op"`
		Path  string `json:"path"`
		Value string `json:"value,omitempty"`
	}
	var operations []operation
	if version := live.GetResourceVersion(); version != "" {
		operations = append(operations, operation{Op: "replace", Path: "/metadata/resourceVersion", Value: version})
	}
	for _, path := range paths {
		operations = append(operations, operation{Op: "remove", Path: path.Pointer()})
	}
	patch, err := json.Marshal(operations)
	if err != nil {
		return nil, err
	}
	return client.Patch(ctx, kube.RefOf(live), types.JSONPatchType, patch)
}
