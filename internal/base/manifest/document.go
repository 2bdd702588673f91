// Package manifest is the YAML that steps pass on, and the Kubernetes objects
// in it. A document keeps the text that its step printed.
//
//	parse.go     splits text into a Stream, and reads each document's identity
//	document.go  is one Document, and converts it to and from an object
//	stream.go    joins documents, digests them and opens Lists
//	print.go     prints either as YAML or JSON
//	diff.go      names the fields in which two documents differ
package manifest

import (
	"errors"
	"fmt"
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

// Document is one YAML document. Between steps it need not be an object, and
// then the fields other than Text are empty.
type Document struct {
	// Text ends in a newline and holds no document marker.
	Text []byte

	APIVersion, Kind    string
	Namespace, Name     string
	Labels, Annotations map[string]string
}

// ID identifies an object, whatever its API version.
type ID struct {
	Group, Kind, Namespace, Name string
}

// String returns the ID as `Deployment demo/web`.
func (id ID) String() string {
	if id.Namespace == "" {
		return id.Kind + " " + id.Name
	}
	return id.Kind + " " + id.Namespace + "/" + id.Name
}

// ID returns the object's identity as written: no namespace is filled in.
func (d Document) ID() ID {
	group, _, hasGroup := strings.Cut(d.APIVersion, "/")
	if !hasGroup {
		group = ""
	}
	return ID{Group: group, Kind: d.Kind, Namespace: d.Namespace, Name: d.Name}
}

// IsObject reports whether the document has what Kubernetes needs to tell its type.
func (d Document) IsObject() bool { return d.APIVersion != "" && d.Kind != "" }

// Slot returns the slug of the slot that the object belongs to.
func (d Document) Slot() string {
	if slug := d.Labels[kappctrl.SlotLabel]; slug != "" {
		return slug
	}
	return kappctrl.DefaultSlot
}

// JSON returns the document as kubectl would send it, with sorted keys.
func (d Document) JSON() ([]byte, error) {
	data, err := yaml.YAMLToJSON(d.Text)
	if err != nil {
		// The library's message would print the value.
		return nil, fmt.Errorf("%s holds a key or a number that JSON cannot; quote it", d.ID())
	}
	return data, nil
}

// Unstructured returns a new copy of the object.
func (d Document) Unstructured() (*unstructured.Unstructured, error) {
	data, err := d.JSON()
	if err != nil {
		return nil, err
	}
	object := &unstructured.Unstructured{}
	if err := json.Unmarshal(data, &object.Object); err != nil {
		return nil, errors.New("a document is not a map, so it is no Kubernetes object")
	}
	return object, nil
}

// FromUnstructured prints an object as a document.
func FromUnstructured(object *unstructured.Unstructured) (Document, error) {
	text, err := yamlv2.Marshal(object.Object)
	return Document{
		Text:        text,
		APIVersion:  object.GetAPIVersion(),
		Kind:        object.GetKind(),
		Namespace:   object.GetNamespace(),
		Name:        object.GetName(),
		Labels:      stringsAt(object, "labels"),
		Annotations: stringsAt(object, "annotations"),
	}, err
}

// stringsAt keeps the other entries when one is not a string, which GetLabels does not.
func stringsAt(object *unstructured.Unstructured, field string) map[string]string {
	found, _, _ := unstructured.NestedFieldNoCopy(object.Object, "metadata", field)
	entries, _ := found.(map[string]any)
	if len(entries) == 0 {
		return nil
	}
	texts := make(map[string]string, len(entries))
	for key, value := range entries {
		if value != nil {
			texts[key] = fmt.Sprint(value)
		}
	}
	return texts
}

// SetMetadata sets one entry of an object's "labels" or "annotations", and
// leaves the others as they are, even those that are not strings.
func SetMetadata(object *unstructured.Unstructured, field, key, value string) error {
	for _, path := range [][]string{{"metadata"}, {"metadata", field}} {
		// A key with nothing after it is null, and nothing can be set below a null.
		found, exists, _ := unstructured.NestedFieldNoCopy(object.Object, path...)
		if exists && found == nil {
			unstructured.RemoveNestedField(object.Object, path...)
		}
	}
	if unstructured.SetNestedField(object.Object, value, "metadata", field, key) != nil {
		return fmt.Errorf("%s %s: metadata.%s is not a map", object.GetKind(), object.GetName(), field)
	}
	return nil
}
