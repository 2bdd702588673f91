// Package kube reads and writes objects of any kind, through client-go's dynamic
// and discovery clients. It adds what a deploy needs of them: it finds a kind's
// resource, tells an absent object from a kind that is not served, and says
// whether a delete has finished.
//
//	ref.go     the address of an object
//	client.go  the Client, and its reads and plain writes; apply.go, delete.go, list.go, history.go and user.go have the rest
//	kinds.go   where one kind is served, and the cache of that; groups.go asks about whole groups
//	decode.go  reading an answer in one pass
//	errors.go  what the server's errors mean, and its warnings
package kube

import (
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth.dev/berth/internal/base/manifest"
)

// Kinds that more than one part of a deploy treats specially.
var (
	Namespace = schema.GroupKind{Kind: "Namespace"}
	ConfigMap = schema.GroupKind{Kind: "ConfigMap"}
	Secret    = schema.GroupKind{Kind: "Secret"}
	CRD       = schema.GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
)

// Ref addresses one object.
type Ref struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
}

// RefOf returns an object's address.
func RefOf(object *unstructured.Unstructured) Ref {
	return Ref{object.GetAPIVersion(), object.GetKind(), object.GetNamespace(), object.GetName()}
}

// GroupVersionKind returns the object's type.
func (r Ref) GroupVersionKind() schema.GroupVersionKind {
	return schema.FromAPIVersionAndKind(r.APIVersion, r.Kind)
}

// GroupKind returns the object's type, whatever its version.
func (r Ref) GroupKind() schema.GroupKind { return r.GroupVersionKind().GroupKind() }

// ID returns the object's identity, which a change of version leaves alone.
func (r Ref) ID() manifest.ID {
	return manifest.ID{Group: r.GroupKind().Group, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name}
}

func (r Ref) String() string { return r.ID().String() }

// Custom reports whether the object's API group is one that Kubernetes does not ship.
func (r Ref) Custom() bool {
	group := r.GroupKind().Group
	name, upstream := strings.CutSuffix(group, ".k8s.io")
	if !upstream {
		return strings.Contains(group, ".")
	}
	switch name {
	case "admissionregistration", "apiextensions", "apiregistration", "authentication", "authorization",
		"certificates", "coordination", "discovery", "events", "flowcontrol.apiserver", "internal.apiserver",
		"networking", "node", "rbac.authorization", "resource", "scheduling", "storage", "storagemigration":
		return false
	}
	return true
}

// Defines returns the kind that a CustomResourceDefinition adds, and whether that kind has namespaces.
func Defines(crd *unstructured.Unstructured) (kind schema.GroupKind, namespaced bool) {
	kind.Group, _, _ = unstructured.NestedString(crd.Object, "spec", "group")
	kind.Kind, _, _ = unstructured.NestedString(crd.Object, "spec", "names", "kind")
	scope, _, _ := unstructured.NestedString(crd.Object, "spec", "scope")
	return kind, scope != "Cluster"
}
