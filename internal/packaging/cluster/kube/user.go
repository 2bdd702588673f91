package kube

import (
	"context"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
)

// User asks the server who it takes the client for.
func (c *Client) User(ctx context.Context) (authenticationv1.UserInfo, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	version := authenticationv1.SchemeGroupVersion
	question := &unstructured.Unstructured{}
	question.SetGroupVersionKind(version.WithKind("SelfSubjectReview"))
	answer, err := c.dynamic.Resource(version.WithResource("selfsubjectreviews")).Create(ctx, question, metav1.CreateOptions{})
	if err != nil {
		return authenticationv1.UserInfo{}, err
	}
	var review authenticationv1.SelfSubjectReview
	err = runtime.DefaultUnstructuredConverter.FromUnstructured(answer.Object, &review)
	return review.Status.UserInfo, err
}
