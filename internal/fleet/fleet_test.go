package fleet

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/testbed"
	"berth.dev/berth/internal/testbed/cluster"
	"berth.dev/berth/internal/testbed/scene"
)

func TestMain(m *testing.M) { cluster.Main(m) }

const (
	succeeded = `observedGeneration: 1, conditions: [{type: ReconcileSucceeded, status: "True"}, {type: Ready, status: "True"}]`
	failed    = `observedGeneration: 1, usefulErrorMessage: no such tag,
		conditions: [{type: ReconcileFailed, status: "True"}, {type: Ready, status: "False", reason: FetchFailed}]`
)

var installCRDs sync.Once

func newScene(t *testing.T) scene.Scene {
	t.Parallel()
	c := cluster.Shared(t)
	installCRDs.Do(func() {
		crds := filepath.Join(testbed.Root(), "api/crds")
		c.Kubectl(t, "", "apply", "--server-side", "-f", crds)
		c.Kubectl(t, "", "wait", "--for=condition=Established", "--timeout=2m", "-f", crds)
	})
	return scene.New(t, c)
}

func app(s scene.Scene, name, status string) scene.Object {
	object := s.Create(`{apiVersion: kappctrl.k14s.io/v1alpha1, kind: App, metadata: {name: ` + name + `}, spec: {serviceAccountName: a}}`)
	if status != "" {
		s.SetStatus(object, status)
	}
	return object
}

// open returns a Cluster that cannot read any App's objects, so that its summaries are the controller's.
func open(t *testing.T, config *rest.Config) *Cluster {
	c, err := New(config, func(context.Context, *kappctrl.App) (deploy.App, error) {
		return deploy.App{}, errors.New("objects were read")
	})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func lines(installs []Install) string {
	var text strings.Builder
	for _, install := range installs {
		fmt.Fprintln(&text, strings.Join(strings.Fields(fmt.Sprintln(install.Name, install.Kind, install.Version, install.State, install.ReadySlots(), install.Cause)), " "))
	}
	return text.String()
}

func TestEachInstallIsListedOnceWithTheFailingOnesFirst(t *testing.T) {
	s := newScene(t)
	app(s, "a-ready", succeeded)
	app(s, "b-preview", succeeded+`, slots: [{name: default, state: Ready}, {name: pr, state: Failed, message: bad value}]`)
	app(s, "c-paused", `observedGeneration: 1, conditions: [{type: Ready, status: Unknown, reason: Paused}]`)
	app(s, "d-waits", `observedGeneration: 1, conditions: [{type: Ready, status: "False", reason: DependencyNotReady, message: db is not ready}]`)
	app(s, "e-new", "")
	app(s, "f-edited", strings.Replace(failed, "observedGeneration: 1", "observedGeneration: 0", 1))
	app(s, "g-from-kapp-controller", `observedGeneration: 1, conditions: [{type: ReconcileSucceeded, status: "True"}]`)
	app(s, "z-shop", succeeded)
	s.SetStatus(s.Create(`{apiVersion: packaging.carvel.dev/v1alpha1, kind: PackageInstall, metadata: {name: z-shop},
		spec: {serviceAccountName: a, packageRef: {refName: shop.example.com}}}`), failed+", version: 1.2.0")
	for name, owner := range map[string]string{"a-ready.berth": "a-ready", "settings": "by-hand", "by-hand.berth": "by-hand"} {
		s.Create(fmt.Sprintf(`{apiVersion: v1, kind: ConfigMap, metadata: {name: %s,
			labels: {berth.dev/app: %s, berth.dev/app-namespace: %s}}}`, name, owner, s.Namespace))
	}

	snapshot, err := open(t, s.Cluster.Config).List(t.Context(), s.Namespace)
	want := `z-shop PackageInstall 1.2.0 Failed no such tag
e-new App Progressing it has no status yet; is the controller running?
f-edited App Progressing the controller has not yet seen generation 1; the last one failed: no such tag
d-waits App Waiting db is not ready
by-hand Applied Unknown objects were read
c-paused App Paused
b-preview App Ready 1/2 slot pr: bad value
a-ready App Ready
g-from-kapp-controller App Ready
`
	if got := lines(snapshot.Installs); err != nil || got != want {
		t.Errorf("%v, got:\n%swant:\n%s", err, got, want)
	}
}

func TestAHealthyFleetTakesThreeRequests(t *testing.T) {
	s := newScene(t)
	for i := range 5 {
		app(s, fmt.Sprint("app", i), succeeded)
	}
	config := rest.CopyConfig(s.Cluster.Config)
	var requests atomic.Int32
	config.Wrap(func(next http.RoundTripper) http.RoundTripper { return counting{next, &requests} })
	c := open(t, config)
	c.connect = func(context.Context, *kappctrl.App) (deploy.App, error) {
		t.Error("a healthy App's objects were read")
		return deploy.App{}, errors.ErrUnsupported
	}
	snapshot, err := c.List(t.Context(), s.Namespace)
	if err != nil || len(snapshot.Installs) != 5 || requests.Load() != 3 {
		t.Errorf("%d installs, %d requests, %v", len(snapshot.Installs), requests.Load(), err)
	}
}

type counting struct {
	next     http.RoundTripper
	requests *atomic.Int32
}

func (c counting) RoundTrip(request *http.Request) (*http.Response, error) {
	c.requests.Add(1)
	return c.next.RoundTrip(request)
}

func TestAForbiddenKindIsAWarningAndAllOfThemAnError(t *testing.T) {
	s := newScene(t)
	app(s, "web", succeeded)
	c := open(t, s.User("apps"))
	snapshot, err := c.List(t.Context(), s.Namespace)
	if err != nil || len(snapshot.Installs) != 1 || len(snapshot.Warnings) != 2 {
		t.Errorf("%+v, %v", snapshot, err)
	}
	if _, err := c.List(t.Context(), ""); !apierrors.IsForbidden(err) {
		t.Errorf("listing every namespace: %v", err)
	}
}

func TestAWatcherFollowsChanges(t *testing.T) {
	s := newScene(t)
	web := app(s, "web", succeeded)
	watcher := open(t, s.Cluster.Config).Watch(t.Context(), s.Namespace)
	await := func(want string) {
		t.Helper()
		for {
			snapshot, changed, err := watcher.Snapshot()
			if err == nil && lines(snapshot.Installs) == want {
				return
			}
			select {
			case <-changed:
			case <-time.After(time.Minute):
				t.Fatalf("%v, got:\n%swant:\n%s", err, lines(snapshot.Installs), want)
			}
		}
	}
	await("web App Ready\n")
	app(s, "db", succeeded)
	s.SetStatus(web, failed)
	await("web App Failed no such tag\ndb App Ready\n")
	s.Delete(web)
	await("db App Ready\n")
}
