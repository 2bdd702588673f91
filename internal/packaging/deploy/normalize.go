package deploy

import (
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/kapp"
)

// isUnappliedHook is true of a Helm hook that runs on neither install nor upgrade.
func isUnappliedHook(doc manifest.Document) bool {
	hooks := doc.Annotations["helm.sh/hook"]
	return hooks != "" && !strings.Contains(hooks, "install") && !strings.Contains(hooks, "upgrade")
}

// normalize checks an object, and rewrites what means one thing to a create and
// another to a server-side apply.
func normalize(object *unstructured.Unstructured) error {
	metadata, _ := object.Object["metadata"].(map[string]any)
	_, namespaceIsText := metadata["namespace"].(string)
	switch {
	case object.GetAPIVersion() == "" || object.GroupVersionKind().Kind == "":
		return errors.New("an object needs a kind, and an apiVersion of the form v1 or GROUP/v1")
	case metadata["name"] == nil && object.GetGenerateName() != "":
		return fmt.Errorf("it has metadata.generateName %q and no name, so berth could not find it again to update or prune it; "+
			"give it a metadata.name, and to run a Job anew at each change annotate it kapp.k14s.io/update-strategy: always-replace", object.GetGenerateName())
	case object.GetName() == "":
		return errors.New("metadata.name must be a string that is not empty")
	case metadata["namespace"] != nil && !namespaceIsText:
		return errors.New("metadata.namespace must be a string; quote it")
	}
	dropServerFields(object)
	maps.DeleteFunc(metadata, isNull)
	for _, field := range []string{"labels", "annotations"} {
		if _, err := stringMap(metadata, field); err != nil {
			return fmt.Errorf("metadata.%w", err)
		}
	}
	if !kube.RefOf(object).Custom() {
		dropUnset(object)
		dropShadowedVariables(object)
	}
	if kube.RefOf(object).GroupKind() == kube.Secret {
		return foldStringData(object.Object)
	}
	return nil
}

func isNull(_ string, value any) bool { return value == nil }

func dropServerFields(object *unstructured.Unstructured) {
	for _, field := range []string{"uid", "resourceVersion", "generation", "creationTimestamp", "selfLink", "managedFields"} {
		unstructured.RemoveNestedField(object.Object, "metadata", field)
	}
}

var injectedBundles = []kapp.Path{
	kapp.NewPath("webhooks.*.clientConfig.caBundle"),
	kapp.NewPath("spec.conversion.webhook.clientConfig.caBundle"),
	kapp.NewPath("spec.caBundle"),
}

// dropUnset removes fields that are rendered blank for the cluster to fill in.
// To apply them would claim them, and each filling would count as drift.
func dropUnset(object *unstructured.Unstructured) {
	spec, _ := object.Object["spec"].(map[string]any)
	maps.DeleteFunc(spec, isNull)
	if object.GetKind() == "ClusterRole" && object.Object["aggregationRule"] != nil {
		delete(object.Object, "rules")
	}
	for _, pattern := range injectedBundles {
		for _, path := range pattern.Expand(object.Object) {
			bundle, _ := path.Get(object.Object)
			// Cg== is a newline, which generators write where the field is required.
			if bundle == nil || bundle == "" || bundle == "Cg==" {
				path.Remove(object.Object)
			}
		}
	}
}

// stringMap returns a map of strings in place, with null read as "". Its errors quote no value.
func stringMap(parent map[string]any, field string) (map[string]any, error) {
	entries, isMap := parent[field].(map[string]any)
	if !isMap && parent[field] != nil {
		return nil, fmt.Errorf("%s must be a map", field)
	}
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		if entries[key] == nil {
			entries[key] = ""
		}
		if _, isText := entries[key].(string); !isText {
			return nil, fmt.Errorf("%s[%q] must be a string; quote it", field, key)
		}
	}
	return entries, nil
}

// foldStringData moves stringData into data. The server tracks no owner for what
// it copies there, so a removed key would linger and an edit would go unseen.
func foldStringData(secret map[string]any) error {
	data, dataErr := stringMap(secret, "data")
	plain, plainErr := stringMap(secret, "stringData")
	if err := errors.Join(dataErr, plainErr); err != nil {
		return err
	}
	if data == nil {
		data = map[string]any{}
	}
	for key, value := range plain {
		data[key] = base64.StdEncoding.EncodeToString([]byte(value.(string)))
	}
	delete(secret, "stringData")
	secret["data"] = data
	if len(data) == 0 {
		delete(secret, "data")
	}
	return nil
}

// secretValues returns the data of a normalized Secret, and nothing for any other object.
func secretValues(object *unstructured.Unstructured) (values [][]byte) {
	if kube.RefOf(object).GroupKind() != kube.Secret {
		return nil
	}
	data, _, _ := unstructured.NestedStringMap(object.Object, "data")
	for _, encoded := range data {
		value, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil {
			value = []byte(encoded)
		}
		values = append(values, value)
	}
	return values
}

// firstDifference returns the path of the first key at which two maps differ.
func firstDifference(a, b map[string]any) string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	slices.Sort(keys)
	for _, key := range keys {
		_, inA := a[key]
		_, inB := b[key]
		if inA == inB && reflect.DeepEqual(a[key], b[key]) {
			continue
		}
		left, _ := a[key].(map[string]any)
		right, _ := b[key].(map[string]any)
		if left != nil && right != nil {
			return key + "." + firstDifference(left, right)
		}
		return key
	}
	return ""
}
