package kube

import (
	"context"
	"errors"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/pager"
)

// List returns the objects that match a label selector, in every namespace if namespace is empty.
func (c *Client) List(ctx context.Context, resource Resource, namespace, selector string) ([]unstructured.Unstructured, error) {
	return c.list(ctx, resource, namespace, metav1.ListOptions{LabelSelector: selector})
}

func (c *Client) list(ctx context.Context, resource Resource, namespace string, options metav1.ListOptions) ([]unstructured.Unstructured, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	list, err := c.objects(resource, namespace).List(ctx, options)
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}

var errFound = errors.New("found")

// Match says whether an object is the one that a Search is for.
type Match func(*metav1.PartialObjectMetadata) (bool, error)

// Search returns the first object that match accepts, or nil. It reads only metadata,
// a page at a time, so its memory does not grow with the number of objects.
func (c *Client) Search(ctx context.Context, resource Resource, namespace, selector string, match Match) (found *metav1.PartialObjectMetadata, err error) {
	client, err := c.metadata()
	if err != nil {
		return nil, err
	}
	if !resource.Namespaced {
		namespace = ""
	}
	pages := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		return client.Resource(resource.GroupVersionResource).Namespace(namespace).List(ctx, options)
	})
	pages.PageBufferSize = 0
	// That a kind is deprecated is no news to someone who did not ask for it.
	quiet := WithWarnings(ctx, func(string) {})
	err = pages.EachListItem(quiet, metav1.ListOptions{LabelSelector: selector}, func(item runtime.Object) error {
		object := item.(*metav1.PartialObjectMetadata)
		matches, err := match(object)
		if err == nil && matches {
			found = object
			return errFound
		}
		return err
	})
	if errors.Is(err, errFound) {
		return found, nil
	}
	return nil, err
}

// Defined reports whether a CustomResourceDefinition defines a kind, served or not. It needs only the right to list them.
func (c *Client) Defined(ctx context.Context, kind schema.GroupKind) (bool, error) {
	definitions, err := c.Resource(ctx, CRD.WithVersion("v1"))
	if err == nil {
		var found *metav1.PartialObjectMetadata
		found, err = c.Search(ctx, definitions, "", "", func(crd *metav1.PartialObjectMetadata) (bool, error) {
			return c.defines(ctx, definitions, crd.Name, kind)
		})
		if found != nil {
			return true, nil
		}
	}
	// Every API server has definitions.
	if errors.Is(err, ErrNotServed) || apierrors.IsNotFound(err) {
		return false, errStray404
	}
	return false, err
}

// defines reads a definition in full only if its name, PLURAL.GROUP, has the kind's group.
func (c *Client) defines(ctx context.Context, definitions Resource, name string, kind schema.GroupKind) (bool, error) {
	if _, group, _ := strings.Cut(name, "."); group != kind.Group {
		return false, nil
	}
	byName := metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("metadata.name", name).String()}
	crds, err := c.list(ctx, definitions, "", byName)
	if len(crds) == 0 {
		return false, err
	}
	defined, _ := Defines(&crds[0])
	return defined == kind, nil
}
