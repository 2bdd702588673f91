package kube

import (
	"context"
	"encoding/json"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
)

// Delete deletes an object if it meets the preconditions, and leaves its dependents to
// the garbage collector. It reports whether the object is gone already.
//
// The dynamic client throws away the server's answer, and to learn the same by a
// read would take one more request for each object. So this request is made here.
func (c *Client) Delete(ctx context.Context, ref Ref, only metav1.Preconditions) (gone bool, err error) {
	resource, err := c.Resource(ctx, ref.GroupVersionKind())
	if err != nil {
		return false, err
	}
	options := &metav1.DeleteOptions{
		Preconditions:     &only,
		PropagationPolicy: new(metav1.DeletePropagationBackground),
		DryRun:            c.dryRun,
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	result := address(c.rest.Delete(), resource, ref.Namespace).Name(ref.Name).Body(options).Do(ctx)
	switch err := result.Error(); {
	case isUnknownPath(err):
		c.kinds.forget(resource.GroupVersion())
		return false, errStray404
	case apierrors.IsNotFound(err):
		return true, nil
	case err != nil:
		return false, err
	}
	// The answer is a Status, or the object. One that finalizers hold has a deletionTimestamp.
	var answer metav1.PartialObjectMetadata
	body, _ := result.Raw()
	if err := json.Unmarshal(body, &answer); err != nil {
		return false, err
	}
	return answer.DeletionTimestamp == nil, nil
}

// address points a request at a resource in one namespace, or in all if namespace is empty.
func address(request *rest.Request, resource Resource, namespace string) *rest.Request {
	root := "apis"
	if resource.Group == "" {
		root = "api"
	}
	return request.AbsPath(root, resource.Group, resource.Version).
		NamespaceIfScoped(namespace, resource.Namespaced && namespace != "").
		Resource(resource.Resource)
}
