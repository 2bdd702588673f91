package kube

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"
)

// ErrNotServed is the error for a kind that the cluster does not have.
var ErrNotServed = errors.New("the cluster does not serve")

func notServed(kind schema.GroupVersionKind) error {
	return fmt.Errorf("%w %s %s", ErrNotServed, kind.GroupVersion(), kind.Kind)
}

// Resource is where the API server keeps one kind.
type Resource struct {
	schema.GroupVersionResource
	Kind       string
	Namespaced bool
	// Deletable is true if its objects can be listed and deleted.
	Deletable bool
}

// Kinds remembers one cluster's discovery, for every Client of that cluster.
//
// It asks for one group version when a kind in it is missed, so a broken aggregated
// API troubles only those who use it. client-go's REST mapper would read all of
// discovery again at each miss: BenchmarkFindKinds compares the two.
type Kinds struct {
	mutex    sync.Mutex
	versions map[schema.GroupVersion][]Resource
}

// NewKinds returns an empty cache.
func NewKinds() *Kinds { return &Kinds{versions: map[schema.GroupVersion][]Resource{}} }

func (k *Kinds) find(kind schema.GroupVersionKind) (Resource, bool) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	return findKind(k.versions[kind.GroupVersion()], kind.Kind)
}

func (k *Kinds) remember(version schema.GroupVersion, resources []Resource) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	k.versions[version] = resources
}

func (k *Kinds) forget(version schema.GroupVersion) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	delete(k.versions, version)
}

func findKind(resources []Resource, kind string) (Resource, bool) {
	at := slices.IndexFunc(resources, func(r Resource) bool { return r.Kind == kind })
	if at < 0 {
		return Resource{}, false
	}
	return resources[at], true
}

// Resource returns where a kind is served, or ErrNotServed.
func (c *Client) Resource(ctx context.Context, kind schema.GroupVersionKind) (Resource, error) {
	if resource, ok := c.kinds.find(kind); ok {
		return resource, nil
	}
	resources, err := c.discover(ctx, kind.GroupVersion())
	if err != nil {
		return Resource{}, err
	}
	if resource, ok := findKind(resources, kind.Kind); ok {
		return resource, nil
	}
	return Resource{}, notServed(kind)
}

// AnyVersion returns where a kind is served in the first version that has it, or ErrNotServed.
func (c *Client) AnyVersion(ctx context.Context, kind schema.GroupKind) (Resource, error) {
	versions, err := c.versionsOf(ctx, kind.Group)
	if err != nil {
		return Resource{}, err
	}
	for _, version := range versions {
		resource, err := c.Resource(ctx, version.WithKind(kind.Kind))
		if !errors.Is(err, ErrNotServed) {
			return resource, err
		}
	}
	return Resource{}, fmt.Errorf("%w %s", ErrNotServed, kind)
}

// discover asks for the kinds of one group version. It returns nil for one that is not served.
func (c *Client) discover(ctx context.Context, version schema.GroupVersion) ([]Resource, error) {
	if !wellFormed(version) {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	list, err := c.discovery.ServerResourcesForGroupVersionWithContext(ctx, version.String())
	if apierrors.IsNotFound(err) {
		c.kinds.forget(version)
		return nil, nil
	}
	if err == nil && version == core && len(list.APIResources) == 0 {
		// The discovery client hides this 404. Every API server has the core group.
		err = errStray404
	}
	if err != nil {
		return nil, fmt.Errorf("discovering %s: %w", version, err)
	}
	resources := []Resource{}
	for _, found := range list.APIResources {
		if isSubresource := strings.Contains(found.Name, "/"); isSubresource {
			continue
		}
		resources = append(resources, Resource{
			GroupVersionResource: version.WithResource(found.Name),
			Kind:                 found.Kind,
			Namespaced:           found.Namespaced,
			Deletable:            slices.Contains(found.Verbs, "list") && slices.Contains(found.Verbs, "delete"),
		})
	}
	c.kinds.remember(version, resources)
	return resources, nil
}

// wellFormed keeps a group and a version, which come from a manifest, from steering a request elsewhere.
func wellFormed(version schema.GroupVersion) bool {
	if version.Group == core.Group {
		return version == core
	}
	return len(validation.IsDNS1123Subdomain(version.Group)) == 0 && len(validation.IsDNS1123Label(version.Version)) == 0
}
