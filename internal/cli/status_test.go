package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"berth.dev/berth/internal/fleet"
	"berth.dev/berth/internal/testbed"
	"berth.dev/berth/internal/testbed/scene"
)

func TestStatusShowsHealthAndDrift(t *testing.T) {
	s := newShop(t)
	_, stderr := s.berth(1, "status", s.files())
	s.want(stderr, "install NS/shop is not installed")

	s.berth(0, "apply", s.files())
	stdout, _ := s.berth(0, "status", "--wait")
	s.want(stdout, "App NS/shop: Ready", "SLOT")

	s.kubectl("", "patch", "configmap", "shop-pr-1", "-p", `{"data": {"greeting": "edited"}}`)
	stdout, _ = s.berth(0, "status", s.files())
	s.want(stdout, "install NS/shop: Progressing", "shop-pr-1  Drifted  was edited")
	stdout, _ = s.berth(1, "status", "--name", "shop", "-o", "json", "--wait", "--wait-timeout", "1ms")
	s.want(stdout, `"drifted": true`, "\"name\": \"default\",\n          \"state\": \"Ready\"")
}

// withCRDs installs berth's CRDs, and returns the shop's namespace as a scene.
func (s shop) withCRDs() scene.Scene {
	crds := filepath.Join(testbed.Root(), "api/crds")
	s.kubectl("", "apply", "--server-side", "--force-conflicts", "-f", crds)
	s.kubectl("", "wait", "--for=condition=Established", "--timeout=2m", "-f", crds)
	return scene.In(s.T, s.cluster, s.namespace)
}

func TestStatusShowsTheAppsOwnFailureBeforeItsHealthyObjects(t *testing.T) {
	s := newShop(t)
	s.berth(0, "apply", s.files())
	in := s.withCRDs()
	app := in.Create(`{apiVersion: kappctrl.k14s.io/v1alpha1, kind: App, metadata: {name: shop}, spec: {serviceAccountName: deployer}}`)
	in.SetStatus(app, `observedGeneration: 1, usefulErrorMessage: "step 0:\n  undefined: \e[2Jmissing_name",
		conditions: [{type: ReconcileFailed, status: "True"}, {type: Ready, status: "False", reason: TemplateFailed}]`)

	stdout, _ := s.berth(0, "status", "--name", "shop")
	s.want(stdout, "App NS/shop: Failed (TemplateFailed)\n  step 0:\n    undefined: [2Jmissing_name\n  SLOT")
	_, stderr := s.berth(1, "status", "--name", "shop", "--wait")
	s.want(stderr, "missing_name")

	// An install that never got as far as an App has no inventory.
	install := in.Create(strings.Replace(shopInstall, "name: shop}", "name: early}", 1))
	in.SetStatus(install, `observedGeneration: 1, usefulErrorMessage: no such package,
		conditions: [{type: ReconcileFailed, status: "True"}, {type: Ready, status: "False", reason: NoVersionSelected}]`)
	far := in.Create(`{apiVersion: kappctrl.k14s.io/v1alpha1, kind: App, metadata: {name: far}, spec: {cluster: {kubeconfigSecretRef: {name: gone}}}}`)
	in.SetStatus(far, `observedGeneration: 1, usefulErrorMessage: no kubeconfig,
		conditions: [{type: ReconcileFailed, status: "True"}, {type: Ready, status: "False", reason: DeployFailed}]`)
	stdout, stderr = s.berth(0, "status")
	s.want(stderr, "only its controller's status is shown")
	s.want(stdout, "App NS/far: Failed (DeployFailed)\n  no kubeconfig\n", "App NS/early: Failed (NoVersionSelected)\n  no such package\n", "App NS/shop: Failed")
}

func TestStatusGivesTheCauseInThePod(t *testing.T) {
	s := newShop(t)
	s.berth(0, "apply", s.files(), "--set", "job=true", "--wait=false")
	in := scene.In(t, s.cluster, s.namespace)
	in.Pod(in.Get("batch/v1", "Job", "migrate"), "migrate-a", "", scene.Waiting("ImagePullBackOff", "login hunter2 refused"))
	s.kubectl(shopValues, "create", "-f", "-")

	stdout, _ := s.berth(0, "status", s.files())
	s.want(stdout, "ImagePullBackOff in Pod NS/migrate-a: container main: login *** refused")

	in.SetStatus(in.Get("v1", "Pod", "migrate-a"), scene.Waiting("ErrImagePull", "no such image"))
	stdout, _ = s.berth(0, "status", "-A", "--name", "shop")
	s.want(strings.Join(strings.Fields(stdout), " "), "NAMESPACE NAME VERSION REVISION STATE SLOTS CAUSE", "Progressing 1/2 Job NS/migrate: ErrImagePull in Pod NS/migrate-a")
}

func TestWatchPrintsOnlyTheLinesThatChange(t *testing.T) {
	var out strings.Builder
	printer := changePrinter{streams: Streams{Out: &out}}
	db := fleet.Install{Key: fleet.Key{Namespace: "demo", Name: "db"}, State: fleet.Ready, Version: "1.0.0", Revision: 2}
	web := fleet.Install{Key: fleet.Key{Namespace: "demo", Name: "web"}, State: fleet.Progressing, Cause: "a\nb"}
	failed := web
	failed.State = fleet.Failed
	for _, installs := range [][]fleet.Install{{web, db}, {web, db}, {failed, db}, {db}} {
		if err := printer.print(installs); err != nil {
			t.Fatal(err)
		}
	}
	want := `NAMESPACE  NAME  VERSION  REVISION  STATE        SLOTS  CAUSE
demo       web   -        -         Progressing  -      a b
demo       db    1.0.0    2         Ready        -
demo       web   -        -         Failed       -      a b
demo       web   -        -         Deleted      -
`
	if out.String() != want {
		t.Errorf("got:\n%swant:\n%s", &out, want)
	}
}

func TestAFailedApplyGivesTheCause(t *testing.T) {
	s := newShop(t)
	s.berth(0, "apply", s.files(), "--set", "job=true", "--wait=false")
	in := scene.In(t, s.cluster, s.namespace)
	in.Pod(in.Get("batch/v1", "Job", "migrate"), "migrate-a", "", scene.Waiting("ImagePullBackOff", "login hunter2 refused"))

	_, stderr := s.berth(1, "apply", s.files(), "--set", "job=true", "--wait-timeout", "1ms")
	s.want(stderr, "timed out", "ImagePullBackOff in Pod NS/migrate-a: container main: login *** refused")
	stdout, _ := s.berth(0, "status", "-A", "--name", "shop", "-o", "json")
	s.want(stdout, `"version": "1.0.0"`, `"revision": 1`, "login *** refused")
}
