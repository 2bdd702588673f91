package deploy

import (
	"context"
	"fmt"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/kapp"
)

// currentVersions are the versioned objects that have their names so far.
type currentVersions struct {
	byRenderedName kapp.Versions
	byVersionName  map[string][]*managedObject
}

// nameVersions gives each versioned object the name NAME-ver-N, with a new N if
// it has changed, and points the objects that name it at that version.
func (r *rollout) nameVersions(ctx context.Context) error {
	current := currentVersions{byRenderedName: kapp.Versions{}, byVersionName: map[string][]*managedObject{}}
	histories := kapp.Histories(r.stored)
	unversioned := slices.DeleteFunc(slices.Clone(r.objects), (*managedObject).versioned)
	for _, obj := range r.versionedObjects() {
		if obj.policy.KeepOriginal {
			original := *obj
			original.rendered = obj.rendered.DeepCopy()
			r.objects = append(r.objects, &original)
			unversioned = append(unversioned, &original)
		}
		if err := r.nameVersion(ctx, obj, histories[obj.ID()], current); err != nil {
			return err
		}
	}
	for _, obj := range unversioned {
		if err := r.pointAtVersions(obj, current); err != nil {
			r.refuseSlot(obj.Slot, fmt.Errorf("%s: %w", obj.Ref, err))
		}
	}
	return nil
}

// nameVersion returns only an error that may pass. Any other refuses the object's slot.
func (r *rollout) nameVersion(ctx context.Context, obj *managedObject, history kapp.History, current currentVersions) error {
	asRendered := obj.rendered.DeepCopy()
	err := r.pointAtVersions(obj, current)
	if err == nil {
		err = r.chooseVersion(ctx, obj, history)
	}
	if kube.Transient(err) {
		return fmt.Errorf("%s: %w", obj.Ref, err)
	}
	if err != nil {
		r.refuseSlot(obj.Slot, fmt.Errorf("%s: %s", obj.Ref, r.explain(err)))
	}
	r.keepEarlierVersions(obj, history.Before(obj.Version))
	current.byRenderedName[obj.Base] = append(current.byRenderedName[obj.Base], kapp.Version{Object: asRendered, Name: obj.Name})
	current.byVersionName[obj.Name] = append(current.byVersionName[obj.Name], obj)
	return nil
}

func (obj *managedObject) versioned() bool { return obj.policy.Versioned && obj.written() }

// versionedObjects returns ConfigMaps and Secrets first, since a versioned Job may name them.
func (r *rollout) versionedObjects() []*managedObject {
	var first, rest []*managedObject
	for _, obj := range r.objects {
		switch {
		case !obj.versioned():
		case obj.GroupKind() == kube.ConfigMap || obj.GroupKind() == kube.Secret:
			first = append(first, obj)
		default:
			rest = append(rest, obj)
		}
	}
	return append(first, rest...)
}

// pointAtVersions rewrites an object's references to versioned objects, and notes which it uses.
func (r *rollout) pointAtVersions(obj *managedObject, current currentVersions) error {
	used, err := r.config.Repoint(obj.rendered, current.byRenderedName)
	if len(used) > 0 {
		obj.References = inventory.Digest(used...)
	}
	for _, name := range used {
		obj.versionsUsed = append(obj.versionsUsed, current.byVersionName[name]...)
	}
	return err
}

// chooseVersion keeps the latest version if the object has not changed, and otherwise takes the next.
func (r *rollout) chooseVersion(ctx context.Context, obj *managedObject, history kapp.History) error {
	obj.Base = obj.Name
	if len(history) == 0 {
		obj.setVersion(1)
		return nil
	}
	latest := history[0]
	obj.setVersion(latest.Version)
	sameText := latest.Text == obj.renderedDigest || r.slots[obj.Slot].unchanged
	if sameText && latest.References == obj.References {
		return nil
	}
	// The text may differ in what the server ignores or a rebase rule undoes, or kapp may have written it.
	changed, err := r.differsFromLive(ctx, obj)
	if changed {
		obj.setVersion(latest.Version + 1)
	}
	return err
}

func (r *rollout) differsFromLive(ctx context.Context, obj *managedObject) (bool, error) {
	live, err := r.Client.Get(ctx, obj.Ref)
	if err != nil {
		return false, err
	}
	if live == nil {
		return true, nil
	}
	after, err := r.previewUpdate(ctx, obj, live)
	if apierrors.IsInvalid(err) {
		// It differs in a field that cannot be changed.
		return true, nil
	}
	if err != nil {
		return false, err
	}
	return differ(live, after), nil
}

func (obj *managedObject) setVersion(version int) {
	obj.Version = version
	obj.Name = kapp.VersionName(obj.Base, version)
	obj.rendered.SetName(obj.Name)
}

// keepEarlierVersions saves the newest of them from being pruned.
func (r *rollout) keepEarlierVersions(current *managedObject, earlier kapp.History) {
	if len(earlier) > 0 {
		current.previousVersion = earlier[0]
	}
	for _, entry := range earlier.Kept(current.policy) {
		obj := recordedObject(entry)
		obj.retire()
		obj.Slot = current.Slot
		r.objects = append(r.objects, obj)
	}
}
