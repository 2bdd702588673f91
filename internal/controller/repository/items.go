package repository

import (
	"context"
	"maps"
	"slices"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	"berth.dev/berth/internal/packaging/catalog"
)

// itemKey identifies a Package or a PackageMetadata in one namespace.
type itemKey struct{ kind, name string }

func (k itemKey) String() string { return k.kind + " " + k.name }

// items are what a repository offers, or what a namespace holds. They are
// shared with a cache, and must be copied before a write.
type items map[itemKey]client.Object

func newItems(packages []datapackaging.Package, metadata []datapackaging.PackageMetadata) items {
	all := make(items, len(packages)+len(metadata))
	for i := range packages {
		all[itemKey{"Package", packages[i].Name}] = &packages[i]
	}
	for i := range metadata {
		all[itemKey{"PackageMetadata", metadata[i].Name}] = &metadata[i]
	}
	return all
}

func liveItems(ctx context.Context, c client.Reader, namespace string) (items, error) {
	var packages datapackaging.PackageList
	var metadata datapackaging.PackageMetadataList
	for _, list := range []client.ObjectList{&packages, &metadata} {
		if err := c.List(ctx, list, client.InNamespace(namespace), client.UnsafeDisableDeepCopy); err != nil {
			return nil, err
		}
	}
	return newItems(packages.Items, metadata.Items), nil
}

func (i items) sortedKeys() []itemKey {
	return slices.SortedFunc(maps.Keys(i), func(a, b itemKey) int { return strings.Compare(a.String(), b.String()) })
}

// ownerOf returns the repository that an item came from, as NAMESPACE/NAME.
func ownerOf(item client.Object) string { return item.GetAnnotations()[catalog.RepositoryAnnotation] }
