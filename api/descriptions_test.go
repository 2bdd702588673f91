package api

import (
	"io/fs"
	"strings"
	"testing"

	apiextensions "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"sigs.k8s.io/yaml"
)

// `kubectl explain` and the API reference print these descriptions.
func TestEveryFieldIsDescribed(t *testing.T) {
	paths, err := fs.Glob(CRDs, "crds/*.yaml")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no CRDs are embedded: %v", err)
	}
	for _, path := range paths {
		text, err := CRDs.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var crd apiextensions.CustomResourceDefinition
		if err := yaml.Unmarshal(text, &crd); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		for _, version := range crd.Spec.Versions {
			root := version.Schema.OpenAPIV3Schema
			// A CRD may say nothing of metadata. The API server describes it.
			delete(root.Properties, "metadata")
			for _, field := range undescribed(crd.Spec.Names.Kind, root) {
				t.Errorf("%s has no description: give it a doc comment and run scripts/generate", field)
			}
		}
	}
}

// undescribed returns the paths of the fields below schema that lack a description.
func undescribed(path string, schema *apiextensions.JSONSchemaProps) []string {
	var missing []string
	for name, field := range schema.Properties {
		if strings.TrimSpace(field.Description) == "" {
			missing = append(missing, path+"."+name)
		}
		missing = append(missing, undescribed(path+"."+name, &field)...)
	}
	if schema.Items != nil {
		missing = append(missing, undescribed(path+"[]", schema.Items.Schema)...)
	}
	if values := schema.AdditionalProperties; values != nil && values.Schema != nil {
		missing = append(missing, undescribed(path+".*", values.Schema)...)
	}
	return missing
}
