package pipeline

import (
	"context"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	datapackaging "berth.dev/berth/api/datapackaging/v1alpha1"
	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/packaging/catalog"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/references"
)

// Live is a Reader that asks a cluster each time, as a person who may not be allowed to read everything.
type Live struct {
	Client *kube.Client
}

// Data implements Reader.
func (l Live) Data(ctx context.Context, namespace string, key references.Key) (references.Data, error) {
	ref := kube.Ref{APIVersion: "v1", Kind: string(key.Kind), Namespace: namespace, Name: key.Name}
	if key.Kind == references.Secret {
		secret, err := get[corev1.Secret](ctx, l.Client, ref)
		if secret == nil {
			return nil, err
		}
		return references.NewData(secret.Data, nil), nil
	}
	configMap, err := get[corev1.ConfigMap](ctx, l.Client, ref)
	if configMap == nil {
		return nil, err
	}
	return references.NewData(configMap.BinaryData, configMap.Data), nil
}

// Packages implements Reader. It returns those of every name.
func (l Live) Packages(ctx context.Context, namespaces []string, _ string) ([]datapackaging.Package, error) {
	resource, err := l.Client.Resource(ctx, datapackaging.GroupVersion.WithKind("Package"))
	if errors.Is(err, kube.ErrNotServed) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var packages []datapackaging.Package
	for _, namespace := range namespaces {
		objects, err := l.Client.List(ctx, resource, namespace, "")
		if err != nil {
			return nil, fmt.Errorf("listing the Packages of namespace %s: %w", namespace, err)
		}
		for i := range objects {
			var pkg datapackaging.Package
			if err := kube.Decode(&objects[i], &pkg); err != nil {
				return nil, fmt.Errorf("%s: %w", kube.RefOf(&objects[i]), err)
			}
			packages = append(packages, pkg)
		}
	}
	return packages, nil
}

// NamespaceAnnotations implements Reader.
func (l Live) NamespaceAnnotations(ctx context.Context, name string) (map[string]string, error) {
	namespace, err := getIfAllowed[corev1.Namespace](ctx, l.Client, kube.Ref{APIVersion: "v1", Kind: "Namespace", Name: name})
	if namespace == nil {
		return nil, err
	}
	return namespace.Annotations, nil
}

// GlobalNamespace returns the one that the controller's manifests name, or "" if that cannot be read.
func (l Live) GlobalNamespace(ctx context.Context) string {
	ref := kube.Ref{APIVersion: "apiextensions.k8s.io/v1", Kind: "CustomResourceDefinition", Name: "packagerepositories." + packaging.GroupVersion.Group}
	definition, _ := l.Client.Get(ctx, ref)
	if definition == nil {
		return ""
	}
	return definition.GetAnnotations()[catalog.GlobalNamespaceAnnotation]
}

// App implements Reader.
func (l Live) App(ctx context.Context, name types.NamespacedName) (*kappctrl.App, error) {
	ref := kube.Ref{APIVersion: kappctrl.GroupVersion.String(), Kind: "App", Namespace: name.Namespace, Name: name.Name}
	return getIfAllowed[kappctrl.App](ctx, l.Client, ref)
}

// Install implements Reader.
func (l Live) Install(ctx context.Context, name types.NamespacedName) (*packaging.PackageInstall, error) {
	ref := kube.Ref{APIVersion: packaging.GroupVersion.String(), Kind: "PackageInstall", Namespace: name.Namespace, Name: name.Name}
	return getIfAllowed[packaging.PackageInstall](ctx, l.Client, ref)
}

// getIfAllowed is for what only refines a render. Someone who may not read it can still apply their own files.
func getIfAllowed[T any](ctx context.Context, client *kube.Client, ref kube.Ref) (*T, error) {
	object, err := get[T](ctx, client, ref)
	if apierrors.IsForbidden(err) {
		return nil, nil
	}
	return object, err
}

func get[T any](ctx context.Context, client *kube.Client, ref kube.Ref) (*T, error) {
	object, err := client.Get(ctx, ref)
	if err != nil {
		return nil, fmt.Errorf("reading %s: %w", ref, err)
	}
	if object == nil {
		return nil, nil
	}
	typed := new(T)
	if err := kube.Decode(object, typed); err != nil {
		return nil, fmt.Errorf("reading %s: %w", ref, err)
	}
	return typed, nil
}
