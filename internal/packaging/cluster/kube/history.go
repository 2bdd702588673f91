package kube

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/watch"
)

// replaySeconds bounds a watch that is only meant to replay the past.
const replaySeconds = 2

// LastState returns an object as it was when it was deleted, some time after it had the
// given resourceVersion. It returns nil if the server's history no longer reaches back so far.
func (c *Client) LastState(ctx context.Context, ref Ref, since string) (*unstructured.Unstructured, error) {
	if since == "" {
		return nil, nil
	}
	resource, err := c.Resource(ctx, ref.GroupVersionKind())
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	events, err := c.objects(resource, ref.Namespace).Watch(ctx, metav1.ListOptions{
		FieldSelector:   fields.OneTermEqualSelector("metadata.name", ref.Name).String(),
		ResourceVersion: since,
		TimeoutSeconds:  new(int64(replaySeconds)),
	})
	if err != nil {
		return nil, err
	}
	defer events.Stop()
	for event := range events.ResultChan() {
		if last, ok := event.Object.(*unstructured.Unstructured); ok && event.Type == watch.Deleted {
			return last, nil
		}
	}
	return nil, ctx.Err()
}
