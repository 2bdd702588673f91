package deploy

import (
	"cmp"
	"context"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/base/manifest"
)

// lastRender returns an object as the revision before this one had it, or nil if that cannot be told.
func (r *rollout) lastRender(ctx context.Context, obj *managedObject) *unstructured.Unstructured {
	r.lastObjectsOnce.Do(func() { r.lastObjects = r.loadLastObjects(ctx) })
	for _, doc := range r.lastObjects {
		id := doc.ID()
		if id.Group != obj.GroupKind().Group || id.Kind != obj.Kind || id.Name != cmp.Or(obj.Base, obj.Name) {
			continue
		}
		namespace, _ := r.Options.Namespace(id.Namespace, r.defaultNamespace())
		if obj.Namespace != "" && namespace != obj.Namespace {
			continue
		}
		if object, err := doc.Unstructured(); err == nil && normalize(object) == nil {
			return object
		}
	}
	return nil
}

// loadLastObjects reads the newest revision that is not the one being applied. That one
// is stored before an apply, but not before a diff. An update can do without the answer, so errors are dropped.
func (r *rollout) loadLastObjects(ctx context.Context) manifest.Stream {
	if r.Revisions == nil {
		return nil
	}
	listing, err := r.Revisions.List(ctx)
	if err != nil {
		return nil
	}
	for _, record := range slices.Backward(listing.History) {
		stored, err := r.Revisions.Load(ctx, record.Number)
		if err != nil {
			return nil
		}
		if stored.Digest != r.desired.Digest {
			objects, _ := stored.Objects.Flatten()
			return objects
		}
	}
	return nil
}
