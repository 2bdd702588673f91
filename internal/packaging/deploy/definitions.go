package deploy

import (
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/merge"
)

const waitsForSchema = "waits for the change to its CustomResourceDefinition to take effect"

// followDefinitions has the App's custom resources written again when their definition
// changes. It may gain a field that they had to leave out, or give other defaults.
func (r *rollout) followDefinitions() {
	changing := map[string]bool{}
	for _, obj := range r.objects {
		if obj.Pending && obj.rendered != nil && obj.Sequence.Defines != "" {
			changing[obj.Sequence.Defines] = true
		}
	}
	for _, obj := range r.objects {
		if obj.rendered != nil && obj.Mode == inventory.Applied && changing[obj.GroupKind().String()] {
			obj.Pending = true
		}
	}
}

// definition returns the CustomResourceDefinition of the object's kind, if the App applies it. It has its turn before the object.
func (obj *managedObject) definition() *managedObject {
	for _, earlier := range obj.after {
		applied := earlier.rendered != nil && earlier.Mode == inventory.Applied
		if applied && earlier.Sequence.Defines == obj.GroupKind().String() {
			return earlier
		}
	}
	return nil
}

// schema returns what the App's own definition says of the object.
func (obj *managedObject) schema() merge.Schema {
	definition := obj.definition()
	if definition == nil {
		return merge.Schema{}
	}
	return merge.SchemaOf(definition.rendered, obj.GroupVersionKind().Version)
}

// justRedefined reports whether this rollout has changed the object's definition. The server
// goes by the old one for a moment longer, so the object is left to the next rollout.
func (obj *managedObject) justRedefined() bool {
	definition := obj.definition()
	return definition != nil && definition.newGeneration
}
