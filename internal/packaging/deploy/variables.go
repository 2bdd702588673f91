package deploy

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/packaging/deploy/kapp"
)

// environments are the places where the built-in kinds list a container's variables.
var environments = []kapp.Path{
	kapp.NewPath("spec.containers.*.env"),
	kapp.NewPath("spec.initContainers.*.env"),
	kapp.NewPath("spec.template.spec.containers.*.env"),
	kapp.NewPath("spec.template.spec.initContainers.*.env"),
	kapp.NewPath("spec.jobTemplate.spec.template.spec.containers.*.env"),
	kapp.NewPath("spec.jobTemplate.spec.template.spec.initContainers.*.env"),
}

// dropShadowedVariables keeps the last of each environment variable, which is the one that
// a container sees. Charts repeat a name to override it, and a server-side apply refuses that.
func dropShadowedVariables(object *unstructured.Unstructured) {
	for _, pattern := range environments {
		for _, path := range pattern.Expand(object.Object) {
			value, _ := path.Get(object.Object)
			variables, _ := value.([]any)
			var kept []any
			for i, variable := range variables {
				if !shadowed(variable, variables[i+1:]) {
					kept = append(kept, variable)
				}
			}
			if len(kept) < len(variables) {
				path.Set(object.Object, kept)
			}
		}
	}
}

// shadowed reports whether a variable is set again before anything has used it.
func shadowed(variable any, later []any) bool {
	name := variableField(variable, "name")
	for _, other := range later {
		if strings.Contains(variableField(other, "value"), "$("+name+")") {
			return false
		}
		if variableField(other, "name") == name {
			return true
		}
	}
	return false
}

func variableField(variable any, key string) string {
	fields, _ := variable.(map[string]any)
	value, _ := fields[key].(string)
	return value
}
