package environment

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/jellydator/ttlcache/v3"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/packaging/cluster"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/references"
)

// Metadata returns an empty holder for the metadata of a kind in the core group.
func Metadata[Kind ~string](kind Kind) *metav1.PartialObjectMetadata {
	return &metav1.PartialObjectMetadata{TypeMeta: metav1.TypeMeta{APIVersion: "v1", Kind: string(kind)}}
}

// Reader reads from the controller's caches. Of Secrets and ConfigMaps only the
// metadata is watched. A body is read when an App needs it, and kept while its resource version stands.
type Reader struct {
	live   client.Reader
	cache  client.Reader
	bodies *ttlcache.Cache[bodyKey, body]
}

type bodyKey struct {
	namespace string
	references.Key
}

type body struct {
	version string
	data    references.Data
}

const bodyCacheSize = 16 << 20

func newReader(live, cache client.Reader) *Reader {
	weigh := func(item ttlcache.CostItem[bodyKey, body]) uint64 { return item.Value.size() }
	bodies := ttlcache.New(ttlcache.WithMaxCost(bodyCacheSize, weigh))
	return &Reader{live: live, cache: cache, bodies: bodies}
}

// Version returns the resource version of an object of the core group, or "" if there is none.
func (r *Reader) Version(ctx context.Context, kind string, name types.NamespacedName) (string, error) {
	if len(validation.IsDNS1123Subdomain(name.Name)) > 0 {
		return "", nil
	}
	object := Metadata(kind)
	if err := r.cache.Get(ctx, name, object); err != nil {
		return "", client.IgnoreNotFound(err)
	}
	return object.ResourceVersion, nil
}

// WatchedKinds are those of the core group whose metadata the controller's cache holds for every object.
var WatchedKinds = []references.Kind{references.Secret, references.ConfigMap, cluster.ServiceAccount}

// Absent reports whether the cache holds all objects of a kind, and lacks this one.
func (r *Reader) Absent(ctx context.Context, ref kube.Ref) bool {
	if ref.APIVersion != "v1" || !slices.Contains(WatchedKinds, references.Kind(ref.Kind)) {
		return false
	}
	version, err := r.Version(ctx, ref.Kind, types.NamespacedName{Namespace: ref.Namespace, Name: ref.Name})
	return version == "" && err == nil
}

// Versions returns a text that changes when one of the objects changes, comes or goes.
func (r *Reader) Versions(ctx context.Context, namespace string, keys []references.Key) (string, error) {
	var versions strings.Builder
	for _, key := range keys {
		version, err := r.Version(ctx, string(key.Kind), types.NamespacedName{Namespace: namespace, Name: key.Name})
		if err != nil {
			return "", err
		}
		versions.WriteString(version + ",")
	}
	return versions.String(), nil
}

// Data implements pipeline.Reader.
func (r *Reader) Data(ctx context.Context, namespace string, key references.Key) (references.Data, error) {
	data, err := r.read(ctx, bodyKey{namespace, key})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("reading %s %s/%s: %w", key.Kind, namespace, key.Name, err)
	}
	return data, nil
}

func (r *Reader) read(ctx context.Context, key bodyKey) (references.Data, error) {
	name := types.NamespacedName{Namespace: key.namespace, Name: key.Name}
	version, err := r.Version(ctx, string(key.Kind), name)
	if err != nil {
		return nil, err
	}
	if kept := r.bodies.Get(key); kept != nil && kept.Value().version == version {
		return kept.Value().data, nil
	}
	// The cache may not have heard of a new object yet, so ask even when it knows of none.
	r.bodies.Delete(key)
	fresh, err := r.get(ctx, key.Kind, name)
	if err != nil {
		return nil, err
	}
	r.bodies.Set(key, fresh, ttlcache.NoTTL)
	return fresh.data, nil
}

func (r *Reader) get(ctx context.Context, kind references.Kind, name types.NamespacedName) (body, error) {
	if kind == references.Secret {
		var secret corev1.Secret
		err := r.live.Get(ctx, name, &secret)
		return body{secret.ResourceVersion, references.NewData(secret.Data, nil)}, err
	}
	var configMap corev1.ConfigMap
	err := r.live.Get(ctx, name, &configMap)
	return body{configMap.ResourceVersion, references.NewData(configMap.BinaryData, configMap.Data)}, err
}

func (b body) size() uint64 {
	const overhead = 512
	size := overhead
	for key, value := range b.data {
		size += len(key) + len(value)
	}
	return uint64(size)
}
