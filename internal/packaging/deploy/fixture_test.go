package deploy_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/revision"
	"berth.dev/berth/internal/testbed/cluster"
)

func TestMain(m *testing.M) { cluster.Main(m) }

var (
	kinds      = kube.NewKinds()
	namespaces atomic.Int32
)

// fixture is one App in a namespace of its own. In manifests, NS stands for that namespace.
type fixture struct {
	testing.TB
	deploy.App
	ctx     context.Context
	inv     *inventory.Inventory
	traffic *traffic
	// admin and other make requests that are not counted, the second as another field manager.
	admin *kube.Client
	other dynamic.Interface
}

func newFixture(t testing.TB) *fixture {
	if t, ok := t.(*testing.T); ok {
		t.Parallel()
	}
	config := cluster.Shared(t).Config
	f := &fixture{TB: t, ctx: t.Context(), traffic: &traffic{}, other: dynamic.NewForConfigOrDie(config)}
	f.admin = must(kube.NewClient(config, nil, kinds))
	f.App = deploy.App{Namespace: fmt.Sprintf("test%d", namespaces.Add(1)), Name: "shop"}
	f.connect(config)
	f.create("{apiVersion: v1, kind: Namespace, metadata: {name: NS}}")
	return f
}

func (f *fixture) connect(config *rest.Config) {
	config = rest.CopyConfig(config)
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { f.traffic.next = next; return f.traffic })
	f.Client = must(kube.NewClient(config, nil, kinds))
}

// neighbour returns another App in the same namespace.
func (f *fixture) neighbour(name string) *fixture {
	g := *f
	g.App.Name, g.inv = name, nil
	return &g
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// traffic records the App's requests, apart from discovery, which all Apps share.
type traffic struct {
	next     http.RoundTripper
	mutex    sync.Mutex
	requests []string
	// before, if set, sees each request first and may fail it.
	before func(request string) error
}

func (t *traffic) RoundTrip(r *http.Request) (*http.Response, error) {
	parts := strings.Split(strings.Trim(r.URL.Path, "/"), "/")
	if depth := map[string]int{"api": 2, "apis": 3}[parts[0]]; len(parts) > depth {
		parts = parts[depth:]
		if len(parts) > 2 && parts[0] == "namespaces" {
			parts = parts[2:]
		}
		request := r.Method + " " + strings.Join(parts, "/")
		if r.URL.Query().Has("dryRun") {
			request = "DRY " + request
		}
		t.mutex.Lock()
		t.requests = append(t.requests, request)
		t.mutex.Unlock()
		if t.before != nil {
			if err := t.before(request); err != nil {
				return nil, err
			}
		}
	}
	return t.next.RoundTrip(r)
}

// requests returns the requests since the last call.
func (f *fixture) requests() []string {
	requests := f.traffic.requests
	f.traffic.requests = nil
	return requests
}

// writes returns the writes since the last call, apart from those to the inventory.
func (f *fixture) writes() []string {
	return slices.DeleteFunc(f.requests(), func(request string) bool {
		return strings.HasPrefix(request, "GET") || strings.HasPrefix(request, "DRY") ||
			strings.HasSuffix(request, ".berth") || request == "POST configmaps"
	})
}

func (f *fixture) wantWrites(want ...string) {
	f.Helper()
	if got := f.writes(); !slices.Equal(got, want) {
		f.Fatalf("the writes were\n%q, want\n%q", got, want)
	}
}

func (f *fixture) stream(docs ...string) manifest.Stream {
	return must(manifest.Parse([]byte(strings.ReplaceAll(strings.Join(docs, "\n---\n"), "NS", f.Namespace))))
}

func (f *fixture) desired(docs ...string) deploy.Desired {
	stream := f.stream(docs...)
	return deploy.Desired{Revision: revision.Revision{Digest: stream.Digest(), Objects: stream}}
}

func (f *fixture) inventory() *inventory.Inventory {
	if f.inv == nil {
		f.inv = must(f.Inventory(f.ctx))
	}
	return f.inv
}

// restart forgets what a process would.
func (f *fixture) restart() { f.inv = nil }

func (f *fixture) try(desired deploy.Desired) (deploy.Result, error) {
	result, err := f.Sync(f.ctx, f.inventory(), desired)
	f.inv = result.Inventory
	return result, err
}

func (f *fixture) keep(result deploy.Result, err error) deploy.Result {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
	f.inv = result.Inventory
	return result
}

// step calls Apply once.
func (f *fixture) step(desired deploy.Desired) deploy.Result {
	f.Helper()
	return f.keep(f.try(desired))
}

// apply calls Apply until it has nothing left to write.
func (f *fixture) apply(docs ...string) (result deploy.Result) {
	f.Helper()
	f.eventually(func() string {
		if result = f.step(f.desired(docs...)); result.State() == deploy.Failed {
			f.Fatal(result.Summary())
		} else if !f.inv.Settled {
			return result.Summary() + "."
		}
		return ""
	})
	return result
}

func (f *fixture) check() deploy.Result {
	f.Helper()
	return f.keep(f.Check(f.ctx, f.inventory()))
}

func (f *fixture) diff(docs ...string) *deploy.Plan {
	f.Helper()
	plan, err := f.Diff(f.ctx, f.inventory(), f.desired(docs...))
	if err != nil {
		f.Fatal(err)
	}
	return plan
}

func (f *fixture) deleteAll() {
	f.Helper()
	f.eventually(func() string { return f.keep(f.Delete(f.ctx, f.inventory())).Summary() })
}

// eventually polls until there is nothing left to complain of.
func (f *fixture) eventually(complaint func() string) {
	f.Helper()
	for deadline := time.Now().Add(2 * time.Minute); ; time.Sleep(50 * time.Millisecond) {
		if last := complaint(); last == "" {
			return
		} else if time.Now().After(deadline) {
			f.Fatal(last)
		}
	}
}

func (f *fixture) wantState(result deploy.Result, state deploy.State, parts ...string) {
	f.Helper()
	if result.State() != state {
		f.Fatalf("the App is %s, want %s: %s", result.State(), state, result.Summary())
	}
	f.wantText(result.Summary(), parts...)
}

func (f *fixture) wantText(text string, parts ...string) {
	f.Helper()
	for _, part := range parts {
		if part = strings.ReplaceAll(part, "NS", f.Namespace); !strings.Contains(text, part) {
			f.Fatalf("missing %q in:\n%s", part, text)
		}
	}
}

func (f *fixture) options(raw ...string) {
	f.Helper()
	var err error
	if f.Options, _, err = deploy.ParseOptions([]kappctrl.Deploy{{Kapp: &kappctrl.Kapp{RawOptions: raw}}}, nil); err != nil {
		f.Fatal(err)
	}
}

// watch gives the App a cache of metadata that is never behind. Like the
// controller's, it holds only objects that have the owner label.
func (f *fixture) watch() {
	f.Watch = func(entry inventory.Entry) (*inventory.Observation, bool) {
		if live := must(f.admin.Get(f.ctx, entry.Ref)); live != nil && live.GetLabels()[inventory.OwnerNamespaceLabel] != "" {
			return inventory.Observe(live), true
		}
		return nil, true
	}
}

var apiVersions = map[string]string{
	"Deployment":               "apps/v1",
	"StatefulSet":              "apps/v1",
	"Job":                      "batch/v1",
	"Role":                     "rbac.authorization.k8s.io/v1",
	"RoleBinding":              "rbac.authorization.k8s.io/v1",
	"ClusterRole":              "rbac.authorization.k8s.io/v1",
	"ClusterRoleBinding":       "rbac.authorization.k8s.io/v1",
	"CustomResourceDefinition": "apiextensions.k8s.io/v1",
}

// ref reads "Kind/name".
func (f *fixture) ref(object string) kube.Ref {
	kind, name, _ := strings.Cut(strings.ReplaceAll(object, "NS", f.Namespace), "/")
	ref := kube.Ref{APIVersion: "v1", Kind: kind, Namespace: f.Namespace, Name: name}
	if version, found := apiVersions[kind]; found {
		ref.APIVersion = version
	} else if kind == "Widget" {
		ref.APIVersion = f.Namespace + ".example.com/v1"
	}
	return ref
}

func (f *fixture) get(object string) *unstructured.Unstructured {
	return must(f.admin.Get(f.ctx, f.ref(object)))
}

// field prints the value at a dotted path, or "<nil>".
func (f *fixture) field(object, path string) string {
	f.Helper()
	live := f.get(object)
	if live == nil {
		f.Fatalf("%s does not exist", object)
		return ""
	}
	value, _, _ := unstructured.NestedFieldNoCopy(live.Object, strings.Split(path, ".")...)
	return fmt.Sprint(value)
}

func (f *fixture) wantField(object, path, want string) {
	f.Helper()
	if got := f.field(object, path); got != want {
		f.Fatalf("%s has %s = %s, want %s", object, path, got, want)
	}
}

func (f *fixture) wantPresent(objects ...string) { f.Helper(); f.wantExistence(true, objects) }
func (f *fixture) wantAbsent(objects ...string)  { f.Helper(); f.wantExistence(false, objects) }

func (f *fixture) wantExistence(want bool, objects []string) {
	f.Helper()
	for _, object := range objects {
		if live := f.get(object); (live != nil && live.GetDeletionTimestamp() == nil) != want {
			f.Fatalf("%s: present is %t, want %t", object, !want, want)
		}
	}
}

func (f *fixture) resource(ref kube.Ref) dynamic.ResourceInterface {
	resource := must(f.admin.Resource(f.ctx, ref.GroupVersionKind()))
	if !resource.Namespaced {
		return f.other.Resource(resource.GroupVersionResource)
	}
	return f.other.Resource(resource.GroupVersionResource).Namespace(f.Namespace)
}

func (f *fixture) create(docs ...string) { f.createAs("someone", docs...) }

func (f *fixture) createAs(manager string, docs ...string) {
	for _, doc := range f.stream(docs...) {
		object := must(doc.Unstructured())
		must(f.resource(kube.RefOf(object)).Create(f.ctx, object, metav1.CreateOptions{FieldManager: manager}))
	}
}

// edit sends a merge patch, written as YAML, as somebody else.
func (f *fixture) edit(object, patch string, subresource ...string) {
	ref := f.ref(object)
	must(f.resource(ref).Patch(f.ctx, ref.Name, types.MergePatchType, must(f.stream(patch)[0].JSON()), metav1.PatchOptions{FieldManager: "someone"}, subresource...))
}

func (f *fixture) remove(object string) {
	must(f.admin.Delete(f.ctx, f.ref(object), metav1.Preconditions{}))
}
