package kube

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Replicas reads an object's scale subresource, through which autoscalers write. scalable is false if it has none.
func (c *Client) Replicas(ctx context.Context, ref Ref) (replicas int64, scalable bool, err error) {
	resource, err := c.Resource(ctx, ref.GroupVersionKind())
	if err != nil {
		return 0, false, err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	scale, err := c.objects(resource, ref.Namespace).Get(ctx, ref.Name, metav1.GetOptions{}, "scale")
	if apierrors.IsNotFound(err) {
		return 0, false, nil
	}
	if err != nil {
		return 0, false, err
	}
	replicas, _, err = unstructured.NestedInt64(scale.Object, "spec", "replicas")
	return replicas, true, err
}
