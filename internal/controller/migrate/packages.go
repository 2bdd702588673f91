package migrate

import (
	"context"
	"encoding/base32"
	"fmt"
	"maps"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/internal/packaging/catalog"
)

// kapp-controller stores a Package under this encoding of its name, which may hold a +.
var internalNames = base32.HexEncoding.WithPadding(base32.NoPadding)

// packageCopies are kapp-controller's stored objects as berth serves them. The
// originals stay, so that the operator can go back.
type packageCopies struct {
	packages, metadatas []*unstructured.Unstructured
	renamed             int
}

func readPackages(ctx context.Context, c cluster, owners map[string]types.NamespacedName) (packageCopies, error) {
	var copies packageCopies
	stored, err := c.list(ctx, internalPackages, "")
	if err != nil {
		return copies, err
	}
	for _, object := range stored {
		original, err := externalName(object)
		if err != nil {
			return copies, err
		}
		pkg := convert(object, "Package", catalog.ObjectName(original), owners)
		if pkg.GetName() != original {
			copies.renamed++
		}
		copies.packages = append(copies.packages, pkg)
	}
	stored, err = c.list(ctx, internalMetadata, "")
	for _, object := range stored {
		copies.metadatas = append(copies.metadatas, convert(object, "PackageMetadata", object.GetName(), owners))
	}
	return copies, err
}

func externalName(stored *unstructured.Unstructured) (string, error) {
	decoded, err := internalNames.DecodeString(strings.ToUpper(stored.GetName()))
	if err != nil {
		return "", fmt.Errorf("InternalPackage %s has a name that kapp-controller did not encode\n"+
			"  delete it with `kubectl -n %s delete internalpackage %s`, and migrate again",
			key(stored), stored.GetNamespace(), stored.GetName())
	}
	return string(decoded), nil
}

func convert(stored *unstructured.Unstructured, kind, name string, owners map[string]types.NamespacedName) *unstructured.Unstructured {
	object := &unstructured.Unstructured{Object: map[string]any{"spec": stored.Object["spec"]}}
	object.SetGroupVersionKind(packages.GroupVersion().WithKind(kind))
	object.SetNamespace(stored.GetNamespace())
	object.SetName(name)
	object.SetOwnerReferences(stored.GetOwnerReferences())

	labels, annotations := stored.GetLabels(), map[string]string{}
	maps.Copy(annotations, stored.GetAnnotations())
	// Early releases of kapp-controller recorded the repository in kapp's label alone.
	if owner, ok := owners[labels[kappAppLabel]]; ok && annotations[catalog.RepositoryAnnotation] == "" {
		annotations[catalog.RepositoryAnnotation] = owner.String()
	}
	// A Package that an App deployed keeps kapp's marks, by which that App adopts it.
	if annotations[catalog.RepositoryAnnotation] != "" {
		isKapps := func(key, _ string) bool { return strings.HasPrefix(key, kappPrefix) }
		maps.DeleteFunc(labels, isKapps)
		maps.DeleteFunc(annotations, isKapps)
	}
	object.SetLabels(labels)
	object.SetAnnotations(annotations)
	return object
}

func (p packageCopies) create(c cluster) step {
	what := fmt.Sprintf("copy %s and %s", counted(len(p.packages), "Package"), counted(len(p.metadatas), "PackageMetadata object"))
	if p.renamed > 0 {
		what += fmt.Sprintf(", renaming %d for the + in a version", p.renamed)
	}
	return step{what, func(ctx context.Context) error {
		if err := awaitServed(ctx, c); err != nil {
			return err
		}
		if err := createAll(ctx, c, metadatas, p.metadatas); err != nil {
			return err
		}
		if err := createAll(ctx, c, packages, p.packages); err != nil {
			return err
		}
		return markMigrated(ctx, c)
	}}
}

func createAll(ctx context.Context, c cluster, resource schema.GroupVersionResource, objects []*unstructured.Unstructured) error {
	return forEach(ctx, objects, func(ctx context.Context, entry **unstructured.Unstructured) error {
		object := *entry
		options := metav1.CreateOptions{FieldManager: fieldManager}
		if object.GetLabels()[kappAppLabel] != "" {
			// An App takes over the fields of this manager alone.
			options.FieldManager = "kapp"
		}
		_, err := c.Resource(resource).Namespace(object.GetNamespace()).Create(ctx, object, options)
		if apierrors.IsAlreadyExists(err) || apierrors.HasStatusCause(err, corev1.NamespaceTerminatingCause) {
			return nil
		}
		return describe(err, "creating", resource, object.GetNamespace(), object.GetName())
	})
}
