package deploy

import (
	"context"
	"errors"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth.dev/berth/internal/packaging/cluster/kube"
)

// scope says whether a kind's objects have namespaces.
type scope struct {
	namespaced bool
	source     scopeSource
}

// scopeSource says how a scope is known.
type scopeSource int

const (
	fromDiscovery scopeSource = iota
	// fromDefinition is for a kind that the render defines.
	fromDefinition
	// fromGuess is for a kind that the cluster does not serve, and the render does not define.
	fromGuess
)

// assignNamespaces puts each object in its namespace, or in none if its kind has none.
func (r *rollout) assignNamespaces(ctx context.Context) {
	defined := r.definedScopes()
	discovered := map[schema.GroupVersionKind]scope{}
	r.forEachOrRefuse(func(obj *managedObject) error {
		kind := obj.GroupVersionKind()
		if found, ok := defined[kind.GroupKind()]; ok {
			return r.assignNamespace(obj, found)
		}
		if found, ok := discovered[kind]; ok {
			return r.assignNamespace(obj, found)
		}
		found, err := r.discoverScope(ctx, obj)
		if err != nil {
			return err
		}
		discovered[kind] = found
		return r.assignNamespace(obj, found)
	})
}

// definedScopes returns the scopes of the kinds that the render itself defines.
func (r *rollout) definedScopes() map[schema.GroupKind]scope {
	scopes := map[schema.GroupKind]scope{}
	for _, obj := range r.objects {
		if obj.GroupKind() != kube.CRD {
			continue
		}
		if kind, namespaced := kube.Defines(obj.rendered); kind.Kind != "" {
			scopes[kind] = scope{namespaced: namespaced, source: fromDefinition}
		}
	}
	return scopes
}

func (r *rollout) discoverScope(ctx context.Context, obj *managedObject) (scope, error) {
	resource, err := r.Client.Resource(ctx, obj.GroupVersionKind())
	if err == nil {
		return scope{namespaced: resource.Namespaced}, nil
	}
	if !errors.Is(err, kube.ErrNotServed) {
		// The error names the apiVersion.
		return scope{}, maskedError{r.hide(err.Error()), err}
	}
	// A kind may yet arrive with a nested install. Until then its objects cannot be written, so a guess does no harm.
	recordedWithoutNamespace := obj.Namespace == "" && r.stored.Find(obj.ID()) != nil
	return scope{namespaced: !recordedWithoutNamespace, source: fromGuess}, nil
}

func (r *rollout) assignNamespace(obj *managedObject, kindScope scope) (err error) {
	namespace := ""
	if kindScope.namespaced {
		namespace, err = r.Options.Namespace(obj.Namespace, r.defaultNamespace())
		if err != nil {
			return err
		}
	}
	obj.rendered.SetNamespace(namespace)
	obj.Ref = kube.RefOf(obj.rendered)
	obj.scope = kindScope
	return nil
}

// plannedWithoutKind reports whether an object's kind has arrived since the plan was made, and the
// object's Ref is not right for it: its scope was guessed wrongly, or its kind was masked.
func (r *rollout) plannedWithoutKind(ctx context.Context, obj *managedObject) bool {
	if obj.scope.source != fromGuess && !obj.kindIsMasked() {
		return false
	}
	resource, err := r.Client.Resource(ctx, obj.rendered.GroupVersionKind())
	if err != nil {
		return false
	}
	return resource.Namespaced != obj.scope.namespaced || obj.kindIsMasked()
}
