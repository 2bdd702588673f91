package manifest

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Stream is documents in order.
type Stream []Document

// YAML returns the stream with a marker before each document.
func (s Stream) YAML() []byte {
	var out bytes.Buffer
	for _, doc := range s {
		out.WriteString("---\n")
		out.Write(doc.Text)
	}
	return out.Bytes()
}

// Digest identifies the stream's text.
func (s Stream) Digest() string {
	hash := sha256.New()
	for _, doc := range s {
		fmt.Fprintf(hash, "%d\x00", len(doc.Text))
		hash.Write(doc.Text)
	}
	return fmt.Sprintf("sha256:%x", hash.Sum(nil))
}

// Flatten returns the stream with each List replaced by its items.
func (s Stream) Flatten() (Stream, error) {
	flat := make(Stream, 0, len(s))
	for _, doc := range s {
		items, err := doc.items()
		if err != nil {
			return nil, err
		}
		flat = append(flat, items...)
	}
	return flat, nil
}

// items returns the objects in a List. Any other document stands for itself,
// even one of a custom kind whose name ends in List.
func (d Document) items() (Stream, error) {
	if !strings.HasSuffix(d.Kind, "List") {
		return Stream{d}, nil
	}
	object, err := d.Unstructured()
	if err != nil {
		return nil, err
	}
	items, isList := object.Object["items"].([]any)
	if !isList && d.Kind != "List" {
		return Stream{d}, nil
	}
	var stream Stream
	for i, item := range items {
		fields, _ := item.(map[string]any)
		doc, err := FromUnstructured(&unstructured.Unstructured{Object: fields})
		if err != nil || doc.Kind == "" {
			return nil, fmt.Errorf("item %d of a %s has no kind", i, d.Kind)
		}
		stream = append(stream, doc)
	}
	return stream.Flatten()
}
