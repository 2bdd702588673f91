package generated

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/base/manifest"
)

// IsSecret reports whether a document is a Kubernetes Secret.
func IsSecret(doc manifest.Document) bool { return doc.APIVersion == "v1" && doc.Kind == "Secret" }

// objectsOf returns a stream with its Lists unpacked. A broken List is reported when it is applied.
func objectsOf(stream manifest.Stream) manifest.Stream {
	flat, err := stream.Flatten()
	if err != nil {
		return stream
	}
	return flat
}

// DataOf returns the keys of a Secret or a ConfigMap as the API server would store them, decoded.
func DataOf(object *unstructured.Unstructured) map[string]string {
	encoded := "data"
	plain := "stringData"
	if object.GetKind() == "ConfigMap" {
		encoded = "binaryData"
		plain = "data"
	}
	data := map[string]string{}
	for key, text := range scalarsAt(object, encoded) {
		// The server refuses what is no base64, so that text matters little.
		decoded, _ := base64.StdEncoding.DecodeString(text)
		data[key] = string(decoded)
	}
	maps.Copy(data, scalarsAt(object, plain))
	return data
}

func scalarsAt(object *unstructured.Unstructured, field string) map[string]string {
	entries, _ := object.Object[field].(map[string]any)
	texts := make(map[string]string, len(entries))
	for key, value := range entries {
		if value != nil {
			texts[key] = fmt.Sprint(value)
		}
	}
	return texts
}

// secretField is one key of a rendered Secret, with its text.
type secretField struct {
	Field

	text string
	// isEncoded says that the template put a draw in data with no b64enc, as suits randBytes. The text is then base64.
	isEncoded bool
}

// fieldsOf returns a rendered Secret's keys in order. Namespace is the one that it has if it names none.
func (p *Pass) fieldsOf(secret manifest.Document, namespace string) []secretField {
	object, err := secret.Unstructured()
	if err != nil {
		return nil
	}
	data := DataOf(object)
	encoded := scalarsAt(object, "data")
	var fields []secretField
	for _, key := range slices.Sorted(maps.Keys(data)) {
		field := secretField{Field: Field{Namespace: cmp.Or(secret.Namespace, namespace), Secret: secret.Name, Key: key}, text: data[key]}
		if found := p.tokens.whole[encoded[key]]; found != nil && found.call.id.name != "b64enc" {
			field.text = encoded[key]
			field.isEncoded = true
		}
		fields = append(fields, field)
	}
	return fields
}

// withField returns a Secret with one key set.
func withField(secret manifest.Document, key string, text []byte) (manifest.Document, error) {
	object, err := secret.Unstructured()
	if err != nil {
		return secret, err
	}
	unstructured.RemoveNestedField(object.Object, "stringData", key)
	if object.Object["data"] == nil {
		delete(object.Object, "data")
	}
	if err := unstructured.SetNestedField(object.Object, base64.StdEncoding.EncodeToString(text), "data", key); err != nil {
		return secret, fmt.Errorf("the data of %s is not a map", secret.ID())
	}
	return manifest.FromUnstructured(object)
}
