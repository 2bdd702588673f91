package deploy

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/kapp"
)

// excused reports whether a dry run may have failed only because the changes before it were dry runs too.
func (r *rollout) excused(ctx context.Context, obj *managedObject, predicted predictions) bool {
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
	if lacksRoleOrWebhook(err) {
		return slices.ContainsFunc(r.objects, changes)
	}
	// Validation looks at the object alone. Only admission and authorization read others.
	if !apierrors.IsForbidden(err) && !deniedByPolicy(err) {
		return false
	}
	consulted := r.consultedFor(ctx, obj, err)
	return slices.ContainsFunc(r.objects, func(other *managedObject) bool {
		inTime := other.rendered != nil && other.rank <= obj.rank
		return inTime && changes(other) && consulted(other)
	})
}

// lacksRoleOrWebhook is true of the refusal of a binding with no role, and of a webhook with no server.
func lacksRoleOrWebhook(err error) bool {
	lacksRole := apierrors.IsNotFound(err) && !kube.IsMissingNamespace(err)
	return lacksRole || kube.IsWebhookDown(err)
}

func deniedByPolicy(err error) bool {
	return strings.Contains(err.Error(), "denied request") || strings.Contains(err.Error(), "denied the request")
}

// consultedFor returns a test of whether the server may have refused obj because of what another object now says.
func (r *rollout) consultedFor(ctx context.Context, obj *managedObject, refusal error) func(other *managedObject) bool {
	// Every refusal names the object itself, whose name many others in a render share.
	message := strings.Replace(refusal.Error(), `"`+obj.Name+`"`, "", 1)
	words := strings.FieldsFunc(message, func(c rune) bool { return strings.ContainsRune(` "'/,;()[]`, c) })
	names := func(name string) bool { return slices.Contains(words, name) || slices.Contains(words, name+":") }
	if strings.Contains(message, "attempting to grant RBAC permissions") || strings.Contains(message, `" cannot `) {
		return func(other *managedObject) bool { return bindsRoleOf(obj, other) || grantsTo(other, message) }
	}
	isParameter := r.parametersOf(ctx, message)
	return func(other *managedObject) bool {
		switch other.GroupKind().String() {
		case "Namespace":
			// Its labels choose the Pod Security level, and which policies apply.
			return other.Name == obj.Namespace
		case "LimitRange":
			return other.Namespace == obj.Namespace
		case "StorageClass.storage.k8s.io":
			return obj.Kind == "PersistentVolumeClaim"
		}
		// A quota, an account or a class is named in the refusal, and a webhook mostly names what it misses.
		return names(other.Name) || isParameter(other)
	}
}

// bindsRoleOf reports whether a binding refers to the role.
func bindsRoleOf(binding, role *managedObject) bool {
	kind, _, _ := unstructured.NestedString(binding.rendered.Object, "roleRef", "kind")
	name, _, _ := unstructured.NestedString(binding.rendered.Object, "roleRef", "name")
	return kind == role.Kind && name == role.Name
}

// grantsTo reports whether a binding has the user that a refusal names among its subjects.
func grantsTo(binding *managedObject, message string) bool {
	return slices.ContainsFunc(kapp.NewPath("subjects.*.name").Expand(binding.rendered.Object), func(path kapp.Path) bool {
		value, _ := path.Get(binding.rendered.Object)
		name, _ := value.(string)
		return strings.Contains(message, `ser "`+name+`"`) || strings.Contains(message, ":"+name+`"`)
	})
}

var policyBinding = regexp.MustCompile(`ValidatingAdmissionPolicy '[^']+' with binding '([^']+)'`)

// parametersOf returns a test of whether an object is a parameter of the admission policy that a refusal names.
func (r *rollout) parametersOf(ctx context.Context, message string) func(*managedObject) bool {
	none := func(*managedObject) bool { return false }
	match := policyBinding.FindStringSubmatch(message)
	if match == nil {
		return none
	}
	binding, err := r.Client.Get(ctx, kube.Ref{APIVersion: "admissionregistration.k8s.io/v1", Kind: "ValidatingAdmissionPolicyBinding", Name: match[1]})
	if err != nil || binding == nil {
		return none
	}
	name, _, _ := unstructured.NestedString(binding.Object, "spec", "paramRef", "name")
	_, bySelector, _ := unstructured.NestedMap(binding.Object, "spec", "paramRef", "selector")
	return func(other *managedObject) bool { return bySelector || other.Name == name }
}
