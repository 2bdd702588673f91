package ui

import (
	"encoding/base64"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/base/mask"
	"berth.dev/berth/internal/packaging/cluster/kube"
)

// secretFields are the fields of a Secret that hold its values.
var secretFields = []string{"data", "stringData"}

// hider returns a function that hides, in any text, the values of the Secrets
// that went into some renders and of those that came out. The second kind covers
// a generated password, and one that was given inline.
func hider(renders ...Manifests) (func(string) string, error) {
	var all mask.Masker
	for _, render := range renders {
		objects, err := render.Objects.Flatten()
		if err != nil {
			return nil, render.Masker.Error(err)
		}
		all.Secrets = append(all.Secrets, render.Masker.Secrets...)
		all.Names = append(all.Names, render.Masker.Names...)
		for _, object := range objects {
			if !isSecret(object) {
				continue
			}
			secret, err := object.Unstructured()
			if err != nil {
				return nil, fmt.Errorf("%s cannot be read, so its values cannot be hidden", object.ID())
			}
			all.Secrets = append(all.Secrets, secretValues(secret)...)
		}
	}
	return all.Func(), nil
}

func isSecret(object manifest.Document) bool {
	id := object.ID()
	return id.Group == kube.Secret.Group && id.Kind == kube.Secret.Kind
}

func secretValues(secret *unstructured.Unstructured) [][]byte {
	var values [][]byte
	for _, field := range secretFields {
		entries, _ := secret.Object[field].(map[string]any)
		for _, value := range entries {
			if value == nil {
				continue
			}
			text := fmt.Sprint(value)
			decoded, err := base64.StdEncoding.DecodeString(text)
			if field == "data" && err == nil {
				text = string(decoded)
			}
			values = append(values, []byte(text))
		}
	}
	return slices.DeleteFunc(values, func(value []byte) bool { return len(value) == 0 })
}

// hiddenObject returns an object with secrets hidden everywhere but in its
// identity, and in a Secret's own data. It works on the parsed object, so that
// no comment, folded line or unusual spelling of a value gets past hide.
func hiddenObject(object manifest.Document, hide func(string) string) (*unstructured.Unstructured, error) {
	parsed, err := object.Unstructured()
	if err != nil {
		return nil, fmt.Errorf("%s cannot be read", object.ID())
	}
	for field, value := range parsed.Object {
		isType := field == "apiVersion" || field == "kind"
		isData := isSecret(object) && slices.Contains(secretFields, field)
		if !isType && !isData {
			parsed.Object[field] = hideWithin(value, hide)
		}
	}
	// Names are not hidden anywhere in berth, and a diff pairs objects by them.
	parsed.SetName(object.Name)
	parsed.SetNamespace(object.Namespace)
	return parsed, nil
}

// hiddenYAML prints an object for the page.
func hiddenYAML(object manifest.Document, hide func(string) string) (string, error) {
	hidden, err := hiddenObject(object, hide)
	if err != nil {
		return "", err
	}
	if isSecret(object) {
		for _, field := range secretFields {
			blank(hidden.Object, field)
		}
	}
	text, err := yaml.Marshal(hidden.Object)
	return string(text), err
}

// blank keeps the keys of a Secret's data, and none of its values.
func blank(secret map[string]any, field string) {
	switch entries := secret[field].(type) {
	case nil:
	case map[string]any:
		for key := range entries {
			entries[key] = mask.Hidden
		}
	default:
		secret[field] = mask.Hidden
	}
}

// hideWithin hides secrets in each key and scalar, before printing folds or escapes them.
func hideWithin(value any, hide func(string) string) any {
	switch value := value.(type) {
	case map[string]any:
		hidden := make(map[string]any, len(value))
		for key, inner := range value {
			hidden[hide(key)] = hideWithin(inner, hide)
		}
		return hidden
	case []any:
		for i, inner := range value {
			value[i] = hideWithin(inner, hide)
		}
		return value
	case nil, bool:
		// Any Secret with a switch in it would hide every other.
		return value
	}
	text := fmt.Sprint(value)
	if hidden := hide(text); hidden != text {
		return hidden
	}
	return value
}
