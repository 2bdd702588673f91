package kube

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Select is List with a field selector and a limit. It returns the first page alone.
func (c *Client) Select(ctx context.Context, resource Resource, namespace string, options metav1.ListOptions) ([]unstructured.Unstructured, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	list, err := c.objects(resource, namespace).List(ctx, options)
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}
