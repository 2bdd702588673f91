package kube

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
)

// Decode fills in a typed value from an object. Use it for berth's own kinds: Kubernetes'
// converter passes over the UnmarshalJSON of a type that is no struct, such as a step's index.
func Decode[T any](object *unstructured.Unstructured, into *T) error {
	text, err := json.Marshal(object.Object)
	if err != nil {
		return err
	}
	return json.Unmarshal(text, into)
}
