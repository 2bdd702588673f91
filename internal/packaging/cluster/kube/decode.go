package kube

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// onePassSerializers are the dynamic client's, except that JSON is read into an object in one pass.
// client-go reads it once more only to find the kind, which nearly doubles the cost of an answer.
type onePassSerializers struct{ runtime.NegotiatedSerializer }

func (s onePassSerializers) SupportedMediaTypes() []runtime.SerializerInfo {
	types := slices.Clone(s.NegotiatedSerializer.SupportedMediaTypes())
	for i := range types {
		if types[i].MediaType == runtime.ContentTypeJSON {
			types[i].Serializer = onePassJSON{types[i].Serializer}
		}
	}
	return types
}

type onePassJSON struct{ runtime.Serializer }

func (s onePassJSON) Decode(data []byte, defaults *schema.GroupVersionKind, into runtime.Object) (runtime.Object, *schema.GroupVersionKind, error) {
	if _, isObject := into.(*unstructured.Unstructured); isObject {
		return unstructured.UnstructuredJSONScheme.Decode(data, defaults, into)
	}
	return s.Serializer.Decode(data, defaults, into)
}
