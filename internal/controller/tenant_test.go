package controller_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/controller/controllertest"
	"berth.dev/berth/internal/testbed/cluster"
)

// tenant is one test's namespace, with the account "deployer", which may do anything.
type tenant struct {
	*testing.T
	site
	controller *controllertest.Process
	namespace  string
}

var tenants atomic.Int32

func newTenant(t *testing.T, s site) *tenant {
	n := &tenant{T: t, site: s, namespace: fmt.Sprintf("tenant-%03d", tenants.Add(1))}
	n.apply(`
{apiVersion: v1, kind: Namespace, metadata: {name: $NS}}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: deployer}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: $NS}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: cluster-admin}
subjects: [{kind: ServiceAccount, name: deployer, namespace: $NS}]`)
	t.Cleanup(n.dismiss)
	return n
}

// dismiss takes the tenant's resources away, so that they do not move the next controller's metrics.
func (n *tenant) dismiss() {
	ctx := context.WithoutCancel(n.Context())
	for _, list := range []client.ObjectList{&packaging.PackageRepositoryList{}, &packaging.PackageInstallList{}, &kappctrl.AppList{}} {
		n.must(n.admin.List(ctx, list, client.InNamespace(n.namespace)))
		n.must(meta.EachListItem(list, func(item runtime.Object) error {
			object := item.(client.Object)
			release := client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"finalizers":null}}`))
			return errors.Join(client.IgnoreNotFound(n.admin.Delete(ctx, object)), client.IgnoreNotFound(n.admin.Patch(ctx, object, release)))
		}))
	}
}

// apply applies documents, in which $NS stands for the tenant's namespace.
func (n *tenant) apply(documents ...string) {
	n.Helper()
	controllertest.Apply(n, n.admin, n.namespace, strings.ReplaceAll(strings.Join(documents, "\n---\n"), "$NS", n.namespace))
}

func (n *tenant) kubectl(args ...string) string {
	n.Helper()
	return n.cluster.Kubectl(n, "", append([]string{"-n", n.namespace}, args...)...)
}

func (n *tenant) must(err error) {
	n.Helper()
	if err != nil {
		n.Fatal(err)
	}
}

func (n *tenant) eventually(check func() error) {
	n.Helper()
	controllertest.Eventually(n, check)
}

func (n *tenant) get(name string, into client.Object) error {
	return n.admin.Get(n.Context(), types.NamespacedName{Namespace: n.namespace, Name: name}, into)
}

// patch merges JSON into the named object of the empty object's kind.
func (n *tenant) patch(name string, object client.Object, patch string) {
	n.Helper()
	object.SetNamespace(n.namespace)
	object.SetName(name)
	n.must(n.admin.Patch(n.Context(), object, client.RawPatch(types.MergePatchType, []byte(patch))))
}

func (n *tenant) delete(name string, object client.Object) {
	n.Helper()
	object.SetNamespace(n.namespace)
	object.SetName(name)
	n.must(n.admin.Delete(n.Context(), object))
}

func (n *tenant) exists(name string, object client.Object) bool {
	n.Helper()
	err := n.get(name, object)
	n.must(client.IgnoreNotFound(err))
	return err == nil
}

func (n *tenant) awaitGone(name string, object client.Object) {
	n.Helper()
	n.eventually(func() error {
		if err := n.get(name, object); !apierrors.IsNotFound(err) {
			return fmt.Errorf("%s is still there (%w): %s", name, err, toJSON(object))
		}
		return nil
	})
}

// awaitValue waits until a ConfigMap's key "value" is want.
func (n *tenant) awaitValue(name, want string) (found *corev1.ConfigMap) {
	n.Helper()
	n.eventually(func() error {
		found = &corev1.ConfigMap{}
		if err := n.get(name, found); err != nil || found.Data["value"] != want {
			return fmt.Errorf("ConfigMap %s has %q, want %q (%w)", name, found.Data["value"], want, err)
		}
		return nil
	})
	return found
}

// await waits until the latest generation has a condition that is True, and a status that holds each text.
func await[T any, P interface {
	*T
	client.Object
}](n *tenant, name, condition string, texts []string, statusOf func(P) kappctrl.Status) (object P) {
	n.Helper()
	n.eventually(func() error {
		object = new(T)
		if err := n.get(name, object); err != nil {
			return err
		}
		status := statusOf(object)
		matches := status.ObservedGeneration == object.GetGeneration() && status.Is(condition)
		for _, text := range texts {
			matches = matches && strings.Contains(fmt.Sprint(status), text)
		}
		if !matches {
			return fmt.Errorf("%s at generation %d is not %s with %q: %s", name, object.GetGeneration(), condition, texts, toJSON(status))
		}
		return nil
	})
	return object
}

func (n *tenant) awaitApp(name, condition string, texts ...string) *kappctrl.App {
	n.Helper()
	return await(n, name, condition, texts, func(o *kappctrl.App) kappctrl.Status { return o.Status.Status })
}

func (n *tenant) awaitInstall(name, condition string, texts ...string) *packaging.PackageInstall {
	n.Helper()
	return await(n, name, condition, texts, func(o *packaging.PackageInstall) kappctrl.Status { return o.Status.Status })
}

func (n *tenant) awaitRepository(name, condition string, texts ...string) *packaging.PackageRepository {
	n.Helper()
	return await(n, name, condition, texts, func(o *packaging.PackageRepository) kappctrl.Status { return o.Status.Status })
}

// awaitPaused waits as kctrl does.
func (n *tenant) awaitPaused(name string) (app *kappctrl.App) {
	n.Helper()
	n.eventually(func() error {
		app = &kappctrl.App{}
		if err := n.get(name, app); err != nil || app.Status.ObservedGeneration != app.Generation || app.Status.FriendlyDescription != "Canceled/paused" {
			return fmt.Errorf("App %s is not paused (%w): %s", name, err, toJSON(app.Status))
		}
		return nil
	})
	return app
}

// resync makes an App sync with no change, and waits for the end.
func (n *tenant) resync(name string) *kappctrl.App {
	n.Helper()
	app := n.awaitApp(name, kappctrl.Ready)
	before := app.Status.ConsecutiveReconcileSuccesses
	n.patch(name, &kappctrl.App{}, fmt.Sprintf(`{"metadata":{"annotations":{"resync":"%d"}}}`, before))
	n.eventually(func() error {
		if err := n.get(name, app); err != nil || app.Status.ConsecutiveReconcileSuccesses <= before {
			return fmt.Errorf("App %s has not synced again (%w): %s", name, err, toJSON(app.Status))
		}
		return nil
	})
	return app
}

func (n *tenant) events(namespace string) string {
	n.Helper()
	var events eventsv1.EventList
	n.must(n.admin.List(n.Context(), &events, client.InNamespace(namespace)))
	var lines strings.Builder
	for _, event := range events.Items {
		fmt.Fprintln(&lines, event.Type, event.Regarding.Kind, event.Regarding.Name, event.Reason, event.Note)
	}
	return lines.String()
}

func (n *tenant) awaitEvent(namespace, text string) {
	n.Helper()
	n.eventually(func() error {
		if events := n.events(namespace); !strings.Contains(events, text) {
			return fmt.Errorf("no event has %q:\n%s", text, events)
		}
		return nil
	})
}

// rollOut does for a Deployment what the cluster's missing nodes would.
func (n *tenant) rollOut(name string) {
	n.Helper()
	var deployment appsv1.Deployment
	n.eventually(func() error {
		if err := n.get(name, &deployment); err != nil {
			return err
		}
		deployment.Status = appsv1.DeploymentStatus{
			ObservedGeneration: deployment.Generation, Replicas: 1, UpdatedReplicas: 1, ReadyReplicas: 1, AvailableReplicas: 1,
			Conditions: []appsv1.DeploymentCondition{
				{Type: appsv1.DeploymentAvailable, Status: corev1.ConditionTrue},
				{Type: appsv1.DeploymentProgressing, Status: corev1.ConditionTrue, Reason: "NewReplicaSetAvailable"},
			},
		}
		return n.admin.Status().Update(n.Context(), &deployment)
	})
}

// recordRequests returns a function that lists what the controller has since asked of the tenant's namespace.
func (n *tenant) recordRequests() func() []cluster.Request {
	n.Helper()
	recorded := n.cluster.Record(n)
	return func() (requests []cluster.Request) {
		for _, request := range recorded() {
			if request.User.Username == controllertest.User && request.ObjectRef.Namespace == n.namespace && request.ObjectRef.Resource != "events" {
				requests = append(requests, request)
			}
		}
		return requests
	}
}

// written returns the objects that requests wrote, as RESOURCE/NAME, leaving out statuses and inventories.
func written(requests []cluster.Request) (objects []string) {
	for _, request := range requests {
		if ref := request.ObjectRef; request.Writes() && ref.Subresource == "" && !strings.HasSuffix(ref.Name, ".berth") {
			objects = append(objects, ref.Resource+"/"+ref.Name)
		}
	}
	return objects
}

func toJSON[T any](value T) string {
	text, _ := json.Marshal(value)
	return string(text)
}

func linesWith(text, word string) string {
	var lines strings.Builder
	for line := range strings.Lines(text) {
		if strings.Contains(line, word) {
			lines.WriteString(line)
		}
	}
	return lines.String()
}
