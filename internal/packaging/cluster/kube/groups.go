package kube

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

var core = schema.GroupVersion{Version: "v1"}

// Resources returns the kinds of the given group versions, each once. With none given, it returns every kind.
func (c *Client) Resources(ctx context.Context, versions []schema.GroupVersion) (_ []Resource, err error) {
	if len(versions) == 0 {
		versions, err = c.groupVersions(ctx)
		if err != nil {
			return nil, err
		}
	}
	return c.discoverAll(ctx, versions, func(error) bool { return false })
}

// Listable returns every kind whose objects can be listed and deleted. It passes over an aggregated API that is down.
func (c *Client) Listable(ctx context.Context) ([]Resource, error) {
	versions, err := c.groupVersions(ctx)
	if err != nil {
		return nil, err
	}
	all, err := c.discoverAll(ctx, versions, apierrors.IsServiceUnavailable)
	return slices.DeleteFunc(all, func(resource Resource) bool { return !resource.Deletable }), err
}

// discoverAll returns each kind in the first of the versions that has it. It passes over a version whose error is tolerable.
func (c *Client) discoverAll(ctx context.Context, versions []schema.GroupVersion, tolerable func(error) bool) (all []Resource, _ error) {
	seen := map[schema.GroupResource]bool{}
	for _, version := range versions {
		resources, err := c.discover(ctx, version)
		if err != nil && !tolerable(err) {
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

// CheckGroup returns an error if the cluster lists a version of the group, and then has no kinds for it.
// That a kind of such a group is not served says nothing of its objects.
func (c *Client) CheckGroup(ctx context.Context, group string) error {
	versions, err := c.versionsOf(ctx, group)
	if err != nil {
		return err
	}
	for _, version := range versions {
		resources, err := c.discover(ctx, version)
		if err != nil {
			return err
		}
		if resources == nil {
			return fmt.Errorf("discovering %s: %w", version, errStray404)
		}
	}
	return nil
}

// groupVersions returns all that the cluster lists, with the versions of each group in order of preference.
func (c *Client) groupVersions(ctx context.Context) ([]schema.GroupVersion, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	// The discovery client would also ask for /api, whose answer is always the same.
	var list metav1.APIGroupList
	err := c.rest.Get().AbsPath("apis").Do(ctx).Into(&list)
	if apierrors.IsNotFound(err) {
		err = errStray404
	}
	if err != nil {
		return nil, fmt.Errorf("discovering /apis: %w", err)
	}
	versions := []schema.GroupVersion{core}
	for _, group := range list.Groups {
		for _, version := range group.Versions {
			versions = append(versions, schema.GroupVersion{Group: group.Name, Version: version.Version})
		}
	}
	return versions, nil
}

func (c *Client) versionsOf(ctx context.Context, group string) ([]schema.GroupVersion, error) {
	if group == core.Group {
		return []schema.GroupVersion{core}, nil
	}
	versions, err := c.groupVersions(ctx)
	return slices.DeleteFunc(versions, func(version schema.GroupVersion) bool { return version.Group != group }), err
}
