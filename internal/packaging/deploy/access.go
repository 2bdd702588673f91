package deploy

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	authenticationv1 "k8s.io/api/authentication/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/cluster/kube"
)

// An App may own what its own identity needs: its service account, its role
// bindings and their roles, and the namespaces that hold them. When the App is
// deleted these go last, after its inventory.

// accessOrder is the order in which they go. A namespace takes a while, so it can be asked for first.
var accessOrder = []string{
	"Namespace",
	"ServiceAccount",
	"ClusterRoleBinding." + rbacv1.GroupName,
	"RoleBinding." + rbacv1.GroupName,
	"Role." + rbacv1.GroupName,
	"ClusterRole." + rbacv1.GroupName,
}

func (obj *managedObject) accessRank() int {
	return slices.Index(accessOrder, obj.GroupKind().String())
}

func (obj *managedObject) isBinding() bool {
	return obj.GroupKind().Group == rbacv1.GroupName && strings.HasSuffix(obj.Kind, "RoleBinding")
}

// deferOwnAccess sets those objects aside, when the first object of such a kind has its turn. It returns the rest of the wave.
func (r *rollout) deferOwnAccess(ctx context.Context, wave []*managedObject) []*managedObject {
	mayGrantAccess := func(obj *managedObject) bool { return obj.accessRank() >= 0 }
	if !r.deleting || r.accessChecked || !slices.ContainsFunc(wave, mayGrantAccess) {
		return wave
	}
	r.accessChecked = true
	needed, err := r.findOwnAccess(ctx)
	if err != nil {
		for _, obj := range wave {
			obj.fail(err)
		}
		return nil
	}
	for _, obj := range r.objects {
		if obj.queued() && needed[obj.ID()] {
			obj.waitsFor = "is deleted last, since the App's own account needs it"
			obj.fire(deferred)
		}
	}
	return slices.DeleteFunc(wave, func(obj *managedObject) bool { return obj.phase == objectDeferred })
}

// findOwnAccess returns the bindings that name the client's user, and what they need. It makes no request for an App with no binding.
func (r *rollout) findOwnAccess(ctx context.Context) (map[manifest.ID]bool, error) {
	bindings := slices.DeleteFunc(slices.Clone(r.objects), func(obj *managedObject) bool { return !obj.isBinding() || !obj.queued() })
	if len(bindings) == 0 {
		return nil, nil
	}
	user, err := r.Client.User(ctx)
	if kube.Transient(err) {
		return nil, err
	}
	needed := map[manifest.ID]bool{}
	need := func(id manifest.ID) {
		needed[id] = true
		needed[manifest.ID{Kind: "Namespace", Name: id.Namespace}] = true
	}
	for _, obj := range bindings {
		if err := r.readDeparting(ctx, obj); kube.Transient(err) {
			return nil, err
		}
		// The two kinds of binding have the same fields.
		var binding rbacv1.RoleBinding
		if obj.live == nil || runtime.DefaultUnstructuredConverter.FromUnstructured(obj.live.Object, &binding) != nil {
			continue
		}
		for _, subject := range binding.Subjects {
			subject.Namespace = cmp.Or(subject.Namespace, obj.Namespace)
			if !isSubject(user, subject) {
				continue
			}
			need(obj.ID())
			need(roleOf(binding))
			if subject.Kind == rbacv1.ServiceAccountKind {
				need(manifest.ID{Kind: subject.Kind, Namespace: subject.Namespace, Name: subject.Name})
			}
		}
	}
	return needed, nil
}

func isSubject(user authenticationv1.UserInfo, subject rbacv1.Subject) bool {
	switch subject.Kind {
	case rbacv1.ServiceAccountKind:
		return user.Username == "system:serviceaccount:"+subject.Namespace+":"+subject.Name
	case rbacv1.GroupKind:
		return slices.Contains(user.Groups, subject.Name)
	}
	return user.Username == subject.Name
}

func roleOf(binding rbacv1.RoleBinding) manifest.ID {
	role := manifest.ID{Group: rbacv1.GroupName, Kind: binding.RoleRef.Kind, Name: binding.RoleRef.Name}
	if role.Kind == "Role" {
		role.Namespace = binding.Namespace
	}
	return role
}

// removeOwnAccess deletes the objects that were set aside. Any binding may be the one that takes the
// right to delete the rest with it, so those are first made its dependents, for the garbage collector.
func (r *rollout) removeOwnAccess(ctx context.Context) error {
	objects := r.inPhase(objectDeferred)
	slices.SortStableFunc(objects, func(a, b *managedObject) int { return cmp.Compare(a.accessRank(), b.accessRank()) })
	// All is read, and what is to stay loses its labels, while that is still allowed.
	var doomed []*managedObject
	for _, obj := range objects {
		action, err := r.removalAction(ctx, obj)
		if err != nil {
			return err
		}
		if action == Delete {
			doomed = append(doomed, obj)
			continue
		}
		if _, err := r.carryOutRemoval(ctx, obj, action); err != nil {
			return err
		}
		obj.action = action
		obj.fire(removed)
	}
	return r.deleteAccess(ctx, doomed)
}

// deleteAccess deletes objects one at a time, and expects to lose the right to on the way.
func (r *rollout) deleteAccess(ctx context.Context, objects []*managedObject) error {
	dependent := map[*managedObject]bool{}
	for i, obj := range objects {
		if obj.isBinding() {
			for _, later := range objects[i+1:] {
				dependent[later] = dependent[later] || r.makeDependent(ctx, later, obj)
			}
		}
		_, err := r.carryOutRemoval(ctx, obj, Delete)
		lostAccess := apierrors.IsForbidden(err) || apierrors.IsUnauthorized(err)
		if err != nil && !lostAccess {
			return err
		}
		obj.action = Delete
		if lostAccess && !dependent[obj] {
			r.warn(obj.String() + " is left in the cluster, because the App's account may not delete it")
			obj.action = Orphan
		}
		obj.fire(removed)
	}
	return nil
}

// makeDependent has the garbage collector delete an object once owner is gone. It reports whether it could.
func (r *rollout) makeDependent(ctx context.Context, obj, owner *managedObject) bool {
	if owner.Namespace != "" && owner.Namespace != obj.Namespace {
		return false
	}
	var change metav1.PartialObjectMetadata
	change.UID = obj.live.GetUID()
	change.OwnerReferences = []metav1.OwnerReference{{APIVersion: owner.APIVersion, Kind: owner.Kind, Name: owner.Name, UID: owner.live.GetUID()}}
	patch, err := json.Marshal(change)
	if err != nil {
		return false
	}
	_, err = r.Client.Patch(ctx, obj.Ref, types.MergePatchType, patch)
	return err == nil
}
