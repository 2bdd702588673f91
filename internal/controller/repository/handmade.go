package repository

import (
	"encoding/json"
	"maps"
	"reflect"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/packaging/catalog"
)

// A repository takes over a Package or PackageMetadata of the same name that no
// repository made, as under kapp-controller. Unlike there, it never deletes
// one: when it lets go, the object is put back as its maker left it.

// originalAnnotation holds such an object as it was, in JSON. The number is the version of that format.
const originalAnnotation = "berth.dev/original-v1"

const (
	// maxOriginal leaves room for others in the 256 KiB that all of an object's annotations may have.
	maxOriginal = 192 << 10
	// originalTooLarge stands in for an original past that. The object then keeps the repository's content.
	originalTooLarge = "too large to keep"
)

func isHandMade(item client.Object) bool {
	return ownerOf(item) == "" || item.GetAnnotations()[originalAnnotation] != ""
}

// keepOriginal notes on next what existing was before any repository took it over.
func keepOriginal(existing, next client.Object) {
	annotations := next.GetAnnotations()
	delete(annotations, originalAnnotation)
	if ownerOf(existing) == "" {
		annotations[originalAnnotation] = encodeOriginal(existing)
	} else if isHandMade(existing) {
		annotations[originalAnnotation] = existing.GetAnnotations()[originalAnnotation]
	}
	next.SetAnnotations(annotations)
}

func encodeOriginal(existing client.Object) string {
	original := existing.DeepCopyObject().(client.Object)
	original.SetManagedFields(nil)
	text, err := json.Marshal(original)
	if err != nil || len(text) > maxOriginal {
		return originalTooLarge
	}
	return string(text)
}

// handBack returns a hand-made object as it should be once no repository offers it.
func handBack(existing client.Object) client.Object {
	original := reflect.New(reflect.TypeOf(existing).Elem()).Interface().(client.Object)
	err := json.Unmarshal([]byte(existing.GetAnnotations()[originalAnnotation]), original)
	if err != nil {
		original = existing.DeepCopyObject().(client.Object)
	}
	annotations := maps.Clone(original.GetAnnotations())
	delete(annotations, originalAnnotation)
	delete(annotations, catalog.RepositoryAnnotation)
	original.SetAnnotations(annotations)

	// Whoever may edit the object may edit the annotation, so it must not say where the controller writes.
	original.SetNamespace(existing.GetNamespace())
	original.SetName(existing.GetName())
	original.SetUID(existing.GetUID())
	original.SetResourceVersion(existing.GetResourceVersion())
	original.SetFinalizers(existing.GetFinalizers())
	return original
}
