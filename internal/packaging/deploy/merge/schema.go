package merge

import (
	"context"
	"maps"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// Schema is what a rendered CustomResourceDefinition says of an object, or of a part
// of one. The server may not know it yet: a dry run does not store the definition,
// and a real one takes effect a moment after it is written. The zero value says nothing.
type Schema struct {
	openAPI map[string]any
}

// SchemaOf returns the schema of one version of a definition.
func SchemaOf(definition *unstructured.Unstructured, version string) Schema {
	found, _, _ := unstructured.NestedFieldNoCopy(definition.Object, "spec", "versions")
	versions, _ := found.([]any)
	for _, item := range versions {
		if fields, _ := item.(map[string]any); fields["name"] == version {
			return Schema{fields}.at("schema").at("openAPIV3Schema")
		}
	}
	return Schema{}
}

func (s Schema) at(keyword string) Schema {
	inner, _ := s.openAPI[keyword].(map[string]any)
	return Schema{inner}
}

// field returns the schema of a field of an object, or of a list's objects.
func (s Schema) field(name string) Schema {
	if items := s.at("items"); items.openAPI != nil {
		return items.field(name)
	}
	if property := s.at("properties").at(name); property.openAPI != nil {
		return property
	}
	return s.at("additionalProperties")
}

func (s Schema) preservesUnknownFields() bool {
	return s.openAPI["x-kubernetes-preserve-unknown-fields"] == true
}

// declares reports whether the schema has a field, given by the names on the way to it.
func (s Schema) declares(names []string) bool {
	if names[0] == "metadata" {
		return false
	}
	for _, name := range names {
		next := s.field(name)
		if next.openAPI == nil {
			return s.preservesUnknownFields() || s.at("items").preservesUnknownFields()
		}
		s = next
	}
	return true
}

// apply is a server-side apply that does not leave out a field which the server is about to learn of.
func (s Schema) apply(ctx context.Context, client *kube.Client, body *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	return client.ApplyExpecting(ctx, body, s.declares)
}

// Foresee corrects a preview for a definition that is yet to be written. It adds the fields that the
// definition gains, gives its new defaults, and removes the fields that it loses. If the old
// definition refused the preview, after is nil.
func (p *Plan) Foresee(after *unstructured.Unstructured) *unstructured.Unstructured {
	kept := p.usualSelection()
	if p.outcome != nil {
		kept = p.outcome.kept
	}
	sent := &unstructured.Unstructured{Object: p.target(kept)}
	if after == nil {
		after = sent.DeepCopy()
	}
	content := contentOf(after)
	p.Schema.foresee(content, contentOf(sent))
	maps.DeleteFunc(after.Object, func(name string, _ any) bool { return isContent(name) })
	for name, value := range content {
		if isContent(name) {
			after.Object[name] = value
		}
	}
	return after
}

// foresee changes after, which is what the old schema made of sent.
func (s Schema) foresee(after, sent any) {
	if items, isList := after.([]any); isList {
		sentItems, _ := sent.([]any)
		for i, item := range items {
			s.at("items").foresee(item, counterpartOf(items, i, sentItems))
		}
		return
	}
	fields, isMap := after.(map[string]any)
	if !isMap || s.openAPI == nil {
		return
	}
	sentFields, _ := sent.(map[string]any)
	for name, value := range sentFields {
		if _, found := fields[name]; !found && value != nil {
			fields[name] = value
		}
	}
	for name := range s.at("properties").openAPI {
		if value := s.field(name).openAPI["default"]; value != nil && sentFields[name] == nil {
			fields[name] = runtime.DeepCopyJSONValue(value)
		}
	}
	keepsAll := s.preservesUnknownFields() || s.openAPI["x-kubernetes-embedded-resource"] == true
	for name, value := range fields {
		if s.field(name).openAPI == nil && !keepsAll {
			delete(fields, name)
		}
		s.field(name).foresee(value, sentFields[name])
	}
}
