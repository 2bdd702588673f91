package kube

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// Select is List with a field selector and a limit. It returns the first page alone.
func (c *Client) Select(ctx context.Context, resource Resource, namespace string, options metav1.ListOptions) ([]unstructured.Unstructured, error) {
	request := address(c.rest.Get(), resource, namespace)
	body, err := send(ctx, request.SpecificallyVersionedParams(&options, metav1.ParameterCodec, metav1.SchemeGroupVersion))
	if err != nil {
		return nil, err
	}
	var list unstructured.UnstructuredList
	err = list.UnmarshalJSON(body)
	return list.Items, err
}
