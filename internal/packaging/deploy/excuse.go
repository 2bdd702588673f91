package deploy

import (
	"errors"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// excused reports whether a dry run may have failed only because the changes before it were dry runs too.
func (r *rollout) excused(obj *managedObject, predicted predictions) bool {
	err := predicted[obj].err
	if err == nil || predicted[obj].action == None || obj.Departing() {
		return false
	}
	anotherAppMayHelp := errors.Is(err, kube.ErrNotServed) || apierrors.IsNotFound(err) || kube.IsWebhookDown(err)
	if r.desired.FollowsOthers && anotherAppMayHelp {
		return true
	}
	changes := func(other *managedObject) bool {
		yetToAppear := other.Mode == inventory.Awaited && other.phase == objectDue
		return other != obj && (predicted[other].action != None || yetToAppear)
	}
	explains := func(earlier *managedObject) bool {
		// A new namespace excuses only its own absence.
		relevant := earlier.GroupKind() != kube.Namespace || kube.IsMissingNamespace(err)
		return relevant && changes(earlier)
	}
	if slices.ContainsFunc(obj.after, explains) {
		return true
	}
	return lacksAnotherObject(obj, err) && slices.ContainsFunc(r.objects, changes)
}

// lacksAnotherObject is true of the refusal of a binding with no role, a Pod with no account, or a webhook with no server.
func lacksAnotherObject(obj *managedObject, err error) bool {
	lacksRole := apierrors.IsNotFound(err) && !kube.IsMissingNamespace(err)
	lacksAccount := apierrors.IsForbidden(err) && obj.Kind == "Pod"
	return lacksRole || lacksAccount || kube.IsWebhookDown(err)
}
