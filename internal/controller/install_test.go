package controller_test

import (
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/packaging/catalog"
)

func TestAnInstallFollowsTheHighestVersionAndNeverDowngradesUnasked(t *testing.T) {
	n := shared(t)
	n.apply(install("shop", "shop.example.com", "<2.0.0"))
	n.awaitInstall("shop", kappctrl.ReconcileFailed, "Package shop.example.com not found")
	n.apply(versionedPkg("shop.example.com", "1.0.0"), versionedPkg("shop.example.com", "2.0.0"))
	n.awaitValue("version", "1.0.0")
	n.apply(versionedPkg("shop.example.com", "1.1.0"))
	n.awaitValue("version", "1.1.0")
	n.kubectl("wait", "pkgi/shop", "--for=condition=Ready", "--timeout=2m")
	if row := n.kubectl("get", "pkgi", "shop"); !strings.Contains(row, "1.1.0") || !strings.Contains(row, "Reconcile succeeded") {
		t.Errorf("kubectl get shows %s", row)
	}

	// A version that leaves the catalog is no request to go back, even to one that has run.
	n.kubectl("delete", "package", "shop.example.com.1.1.0")
	n.awaitInstall("shop", kappctrl.ReconcileFailed, "downgrade")
	n.apply(install("shop", "shop.example.com", "1.0.0"))
	n.awaitValue("version", "1.0.0")

	n.apply(versionedPkg("shop.example.com", "0.9.0"), install("shop", "shop.example.com", "0.9.0"))
	n.awaitInstall("shop", kappctrl.ReconcileFailed, "0.9.0 would be a downgrade")
	n.kubectl("annotate", "pkgi/shop", catalog.DowngradableAnnotation+"=")
	n.awaitValue("version", "0.9.0")

	shop := n.awaitInstall("shop", kappctrl.Ready)
	for _, entry := range shop.ManagedFields {
		if fields := string(entry.FieldsV1.GetRawBytes()); strings.HasPrefix(entry.Manager, "berth") && strings.Contains(fields, `"f:spec"`) {
			t.Errorf("the controller manages %s", fields)
		}
	}
	n.delete("shop", &packaging.PackageInstall{})
	n.awaitGone("shop", &packaging.PackageInstall{})
	if n.exists("shop", &kappctrl.App{}) || n.exists("version", &corev1.ConfigMap{}) {
		t.Error("the install went before its App and objects")
	}
}

func TestValuesReachTheirStepsAndAWrongStepLeavesTheAppAlone(t *testing.T) {
	n := shared(t)
	files := inline("chart/Chart.yaml", "{apiVersion: v2, name: test, version: 1.0.0}", "chart/templates/all.yaml", valueTemplate,
		"more/values.yaml", "#@data/values\n---\nvalue: default\n",
		"more/all.yaml", "#@ load(\"@ytt:data\", \"data\")\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: more}\ndata:\n  value: #@ data.values.value\n")
	routed := func(step string) string {
		return install("shop", "shop.example.com", "1.0.0", "values: [{secretRef: {name: chart}}, {inline: {value: for-ytt}, templateSteps: ["+step+"]}]")
	}
	n.apply(pkg("shop.example.com", "1.0.0", "fetch: ["+files+"]", `template: [{helmTemplate: {path: chart}}, {ytt: {paths: ["-", more]}}]`),
		secret("chart", "values.yaml", "value: for-helm"), routed("1"))
	n.awaitValue("shop", "for-helm")
	n.awaitValue("more", "for-ytt")
	running := n.awaitApp("shop", kappctrl.Ready)
	if running.Spec.SyncPeriod.Minutes() != 10 {
		t.Errorf("the App syncs every %s", running.Spec.SyncPeriod)
	}

	n.apply(routed("2"))
	n.awaitInstall("shop", kappctrl.ReconcileFailed, "step 2 is out of range")
	if after := n.awaitApp("shop", kappctrl.Ready); after.Generation != running.Generation {
		t.Errorf("the App changed: %s", toJSON(after.Spec))
	}
	n.patch("shop", &packaging.PackageInstall{}, `{"spec":{"paused":true}}`)
	n.awaitPaused("shop")
}

func TestAKickIsReportedAfterKctrlHasHadTimeToWatch(t *testing.T) {
	n := shared(t)
	n.apply(versionedPkg("shop.example.com", "1.0.0"), install("shop", "shop.example.com", "1.0.0"))
	n.awaitInstall("shop", kappctrl.Ready)
	n.patch("shop", &packaging.PackageInstall{}, `{"spec":{"paused":true}}`)
	before := n.awaitPaused("shop").Status
	n.patch("shop", &packaging.PackageInstall{}, `{"spec":{"paused":null}}`)
	conditions := n.awaitInstall("shop", kappctrl.ReconcileSucceeded).Status.Conditions
	if listed := conditions[len(conditions)-1].Message; listed != "Reconcile succeeded" {
		t.Errorf("kctrl would list the status %q", listed)
	}
	// kctrl prints a stage only when its time, in whole seconds, has moved.
	if after := n.awaitApp("shop", kappctrl.Ready).Status; !after.Deploy.UpdatedAt.After(before.Deploy.UpdatedAt.Time) {
		t.Errorf("before: %s\nafter: %s", toJSON(before), toJSON(after))
	}
}

func TestAPauseOnAnInstallsAppLastsForAKickAndIsThenUndone(t *testing.T) {
	n := shared(t)
	n.apply(versionedPkg("shop.example.com", "1.0.0"), install("shop", "shop.example.com", "1.0.0"))
	n.awaitInstall("shop", kappctrl.Ready)
	shop := n.awaitApp("shop", kappctrl.Ready)
	const pause, resume = `[{"op":"add","path":"/spec/paused","value":true}]`, `[{"op":"remove","path":"/spec/paused"}]`
	patch := func(text string) error {
		return n.admin.Patch(t.Context(), shop, client.RawPatch(types.JSONPatchType, []byte(text)))
	}
	// A stalled machine may miss the grace once, but a hasty controller undoes the pause every time.
	n.eventually(func() error {
		n.must(patch(pause))
		time.Sleep(time.Second)
		return patch(resume)
	})
	n.must(patch(pause))
	if n.awaitApp("shop", kappctrl.Ready).Spec.Paused {
		t.Error("the App is still paused")
	}
}

func TestGlobalPackagesAreSeenUnlessTheNamespaceExcludesThem(t *testing.T) {
	n := shared(t)
	refName := n.namespace + ".example.com"
	n.kubectl("annotate", "namespace", n.namespace, "kapp-controller.carvel.dev/exclude-global-packages=")
	n.apply(strings.Replace(versionedPkg(refName, "1.0.0"), "metadata: {", "metadata: {namespace: "+catalog.GlobalNamespace+", ", 1),
		install("shop", refName, "1.0.0"))
	n.awaitInstall("shop", kappctrl.ReconcileFailed, "not found")
	n.kubectl("annotate", "namespace", n.namespace, "kapp-controller.carvel.dev/exclude-global-packages-")
	n.awaitValue("version", "1.0.0")
}

func TestVersionsForOtherPlatformsAreSkipped(t *testing.T) {
	n := shared(t)
	needing := func(version, selection string) string {
		return versionedPkg("shop.example.com", version) + "  " + selection + "\n"
	}
	n.apply(needing("1.0.0", `kappControllerVersionSelection: {constraints: ">=0.53.0"}`),
		needing("2.0.0", `kappControllerVersionSelection: {constraints: ">0.53.0"}`),
		needing("3.0.0", `kubernetesVersionSelection: {constraints: "<1.20.0"}`),
		install("shop", "shop.example.com", ">=1.0.0"))
	if picked := n.awaitInstall("shop", kappctrl.Ready).Status.Version; picked != "1.0.0" {
		t.Errorf("picked %s", picked)
	}
}

func TestAnInstallKeepsItsAppsHoldAndRespectsManualControl(t *testing.T) {
	n := shared(t)
	n.apply(versionedPkg("shop.example.com", "1.0.0"), install("shop", "shop.example.com", ">=1.0.0"))
	n.awaitInstall("shop", kappctrl.Ready)
	n.kubectl("annotate", "app/shop", kappctrl.HoldAnnotation+"=it differs")
	n.awaitPaused("shop")
	n.apply(versionedPkg("shop.example.com", "2.0.0"))
	n.kubectl("wait", "pkgi/shop", "--for=jsonpath={.status.version}=2.0.0", "--timeout=2m")
	n.awaitInstall("shop", kappctrl.ReconcileSucceeded, "Held", "it differs")
	n.awaitValue("version", "1.0.0")
	n.kubectl("annotate", "app/shop", kappctrl.HoldAnnotation+"-", catalog.ManuallyControlledAnnotation+"=")
	n.awaitValue("version", "2.0.0")
	n.awaitInstall("shop", kappctrl.Ready, "manually-controlled")

	n.apply(install("shop", "shop.example.com", ">=1.0.0", "paused: true"))
	n.awaitInstall("shop", kappctrl.Ready, "manually-controlled")
	if n.awaitApp("shop", kappctrl.Ready).Spec.Paused {
		t.Error("the install changed an App under manual control")
	}
}

func TestAnInstallMakesItsAppAgainAndPassesOnNoopDelete(t *testing.T) {
	n := shared(t)
	n.apply(versionedPkg("shop.example.com", "1.0.0"), install("shop", "shop.example.com", "1.0.0"))
	first := n.awaitApp("shop", kappctrl.Ready)
	n.kubectl("delete", "app/shop", "--timeout=2m")
	if second := n.awaitApp("shop", kappctrl.Ready); second.UID == first.UID {
		t.Error("the App is the same one")
	}
	n.patch("shop", &packaging.PackageInstall{}, `{"spec":{"noopDelete":true}}`)
	n.delete("shop", &packaging.PackageInstall{})
	n.awaitGone("shop", &packaging.PackageInstall{})
	n.awaitValue("version", "1.0.0")
}

func TestWarningsOfTheInstallAndOfItsAppAreInItsStatus(t *testing.T) {
	n := shared(t)
	annotated := strings.Replace(install("shop", "shop.example.com", "1.0.0"), "metadata: {", "metadata: {annotations: {ext.packaging.carvel.dev/helm-template-name: other}, ", 1)
	n.apply(pkg("shop.example.com", "1.0.0", "fetch: ["+inline("all.yaml", configMap("settings", "one"))+"]", "template: [{ytt: {}}]",
		"deploy: [{kapp: {rawOptions: [--no-such-option]}}]"), annotated)
	n.awaitInstall("shop", kappctrl.Ready, "helm-template-name", "--no-such-option")
}
