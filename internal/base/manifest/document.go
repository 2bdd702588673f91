// Package manifest is the YAML that steps pass on, and the Kubernetes objects
// in it. A document keeps the text that its step printed.
package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	yamlv2 "go.yaml.in/yaml/v2"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/yaml"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/yamldoc"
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
		Text:       text,
		APIVersion: object.GetAPIVersion(), Kind: object.GetKind(),
		Namespace: object.GetNamespace(), Name: object.GetName(),
		Labels: stringsAt(object, "labels"), Annotations: stringsAt(object, "annotations"),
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
		if found, ok, _ := unstructured.NestedFieldNoCopy(object.Object, path...); ok && found == nil {
			unstructured.RemoveNestedField(object.Object, path...)
		}
	}
	if unstructured.SetNestedField(object.Object, value, "metadata", field, key) != nil {
		return fmt.Errorf("%s %s: metadata.%s is not a map", object.GetKind(), object.GetName(), field)
	}
	return nil
}

type head struct {
	APIVersion string `yaml:"apiVersion"`
	Kind       string `yaml:"kind"`
	Metadata   struct {
		Namespace   string            `yaml:"namespace"`
		Name        string            `yaml:"name"`
		Labels      map[string]string `yaml:"labels"`
		Annotations map[string]string `yaml:"annotations"`
	} `yaml:"metadata"`
}

// parseDocument checks the syntax of all of text but decodes only its head.
// It returns nil for a document that is empty or null.
func parseDocument(text []byte) (*Document, *yamldoc.Error) {
	if err := yamldoc.CheckLimits(text); err != nil {
		return nil, err
	}
	var h *head
	err := yamlv2.Unmarshal(text, &h)
	if _, mistyped := errors.AsType[*yamlv2.TypeError](err); err != nil && !mistyped {
		return nil, yamldoc.SyntaxError(err)
	}
	if h == nil {
		return nil, nil
	}
	if !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text[:len(text):len(text)], '\n')
	}
	meta := h.Metadata
	return &Document{text, h.APIVersion, h.Kind, meta.Namespace, meta.Name, meta.Labels, meta.Annotations}, nil
}
