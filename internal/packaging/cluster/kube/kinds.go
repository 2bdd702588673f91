package kube

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// ErrNotServed is the error for a kind that the cluster does not have.
var ErrNotServed = errors.New("the cluster does not serve")

// Resource is where the API server keeps one kind.
type Resource struct {
	schema.GroupVersionResource
	Kind       string
	Namespaced bool
	// Deletable is true if its objects can be listed and deleted.
	Deletable bool
}

// Kinds remembers one cluster's discovery, for every Client of that cluster.
// It asks for a group version when a kind in it is first missed, so a broken
// aggregated API troubles only those who use it.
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

func (k *Kinds) set(version schema.GroupVersion, resources []Resource) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	if len(resources) == 0 {
		delete(k.versions, version)
		return
	}
	k.versions[version] = resources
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
	return Resource{}, fmt.Errorf("%w %s %s", ErrNotServed, kind.GroupVersion(), kind.Kind)
}

// AnyVersion returns where a kind is served in the first version that has it, or ErrNotServed.
func (c *Client) AnyVersion(ctx context.Context, kind schema.GroupKind) (Resource, error) {
	if kind.Group == "" {
		return c.Resource(ctx, kind.WithVersion("v1"))
	}
	var group metav1.APIGroup
	if err := c.document(ctx, &group, "apis", kind.Group); err != nil {
		return Resource{}, err
	}
	for _, version := range group.Versions {
		if resource, err := c.Resource(ctx, kind.WithVersion(version.Version)); !errors.Is(err, ErrNotServed) {
			return resource, err
		}
	}
	return Resource{}, fmt.Errorf("%w %s", ErrNotServed, kind)
}

// Resources returns the kinds of the given group versions, each once. With none given, it returns every kind.
func (c *Client) Resources(ctx context.Context, versions []schema.GroupVersion) ([]Resource, error) {
	if len(versions) == 0 {
		var list metav1.APIGroupList
		if err := c.document(ctx, &list, "apis"); err != nil {
			return nil, err
		}
		versions = []schema.GroupVersion{{Version: "v1"}}
		for _, group := range list.Groups {
			for _, version := range group.Versions {
				versions = append(versions, schema.GroupVersion{Group: group.Name, Version: version.Version})
			}
		}
	}
	var all []Resource
	seen := map[schema.GroupResource]bool{}
	for _, version := range versions {
		resources, err := c.discover(ctx, version)
		if err != nil {
			return nil, err
		}
		for _, resource := range resources {
			if !seen[resource.GroupResource()] {
				seen[resource.GroupResource()] = true
				all = append(all, resource)
			}
		}
	}
	return all, nil
}

func (c *Client) discover(ctx context.Context, version schema.GroupVersion) ([]Resource, error) {
	var list metav1.APIResourceList
	if err := c.document(ctx, &list, prefix(version)...); err != nil {
		return nil, err
	}
	var resources []Resource
	for _, r := range list.APIResources {
		if !strings.Contains(r.Name, "/") {
			deletable := slices.Contains(r.Verbs, "list") && slices.Contains(r.Verbs, "delete")
			resources = append(resources, Resource{version.WithResource(r.Name), r.Kind, r.Namespaced, deletable})
		}
	}
	c.kinds.set(version, resources)
	return resources, nil
}

// document reads a discovery document. One that is not there leaves into empty.
func (c *Client) document(ctx context.Context, into any, path ...string) error {
	// Group and version come from a manifest, and must not steer the request elsewhere.
	if slices.ContainsFunc(path, func(s string) bool { return s == "" || s[0] == '.' || strings.ContainsAny(s, "/%") }) {
		return nil
	}
	body, err := send(ctx, c.rest.Get().AbsPath(path...))
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return fmt.Errorf("discovering /%s: %w", strings.Join(path, "/"), err)
	}
	return json.Unmarshal(body, into)
}

func prefix(version schema.GroupVersion) []string {
	if version.Group == "" {
		return []string{"api", version.Version}
	}
	return []string{"apis", version.Group, version.Version}
}
