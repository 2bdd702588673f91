package deploy

import (
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// maskUnknownKinds hides any Secret value that a template has put in an apiVersion or a kind.
//
// A kind that the cluster serves, or that the App defines, is no secret. An object of
// any other cannot be written, so it can go by a masked Ref in messages and in the inventory.
func (r *rollout) maskUnknownKinds(ctx context.Context) {
	known := map[schema.GroupVersionKind]bool{}
	for _, obj := range r.objects {
		kind := obj.GroupVersionKind()
		if _, asked := known[kind]; !asked {
			known[kind] = r.kindIsKnown(ctx, obj)
		}
		if !known[kind] {
			obj.Ref = r.maskKind(obj.Ref)
		}
	}
}

func (r *rollout) kindIsKnown(ctx context.Context, obj *managedObject) bool {
	kind := obj.GroupVersionKind()
	switch obj.scope.source {
	case fromDiscovery:
		return true
	case fromDefinition:
		if r.definesVersionOf(kind) {
			return true
		}
		if _, err := r.Client.Resource(ctx, kind); !errors.Is(err, kube.ErrNotServed) {
			return true
		}
	}
	// One that has been written was served at the time.
	return slices.ContainsFunc(r.stored.Entries, func(entry inventory.Entry) bool {
		return entry.UID != "" && entry.APIVersion == obj.APIVersion && entry.Kind == obj.Kind
	})
}

// definesVersionOf reports whether a rendered definition lists a kind's version.
func (r *rollout) definesVersionOf(kind schema.GroupVersionKind) bool {
	return slices.ContainsFunc(r.objects, func(crd *managedObject) bool {
		if crd.Kind != kube.CRD.Kind {
			return false
		}
		defined, _ := kube.Defines(crd.rendered)
		return defined == kind.GroupKind() && definesVersion(crd.rendered, kind.Version)
	})
}

// maskedError has a message that is safe to show, and still tells what kind of error it was.
type maskedError struct {
	message string
	cause   error
}

func (e maskedError) Error() string { return e.message }
func (e maskedError) Unwrap() error { return e.cause }

func (r *rollout) maskKind(ref kube.Ref) kube.Ref {
	ref.APIVersion = r.hide(ref.APIVersion)
	ref.Kind = r.hide(ref.Kind)
	return ref
}

// kindIsMasked reports whether the object's Ref differs from what was rendered.
func (obj *managedObject) kindIsMasked() bool {
	return obj.APIVersion != obj.rendered.GetAPIVersion() || obj.Kind != obj.rendered.GetKind()
}

// maskSequence hides the same values in the names of change groups, which may be made from the kind.
func (r *rollout) maskSequence(obj *managedObject) {
	for i, group := range obj.Sequence.Groups {
		obj.Sequence.Groups[i] = r.hide(group)
	}
	for i, rule := range obj.Sequence.Rules {
		obj.Sequence.Rules[i].Group = r.hide(rule.Group)
	}
}
