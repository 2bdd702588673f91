package controller_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/controllertest"
)

func TestAnAppIsInstalledUpgradedPrunedAndDeleted(t *testing.T) {
	n := shared(t)
	n.apply(app("shop", configMap("kept", "one")+configMap("dropped", "one"), "deploy: [{kapp: {inspect: {}}}]"))
	n.kubectl("wait", "app/shop", "--for=condition=Ready", "--timeout=2m")
	status := n.awaitApp("shop", kappctrl.ReconcileSucceeded).Status
	if status.FriendlyDescription != "Reconcile succeeded" || status.ConsecutiveReconcileSuccesses != 1 || status.DriftRepair != kappctrl.RepairImmediately ||
		status.Conditions[0].Type != kappctrl.ReconcileSucceeded || status.Fetch == nil || status.Template == nil || !status.Deploy.Finished ||
		!strings.Contains(status.Deploy.Stdout, "create ConfigMap") || !strings.Contains(status.Inspect.Stdout, "/kept: Ready") {
		t.Errorf("status = %s", toJSON(status))
	}
	if listed := n.kubectl("get", "configmaps", "-o=name", "-l", status.Deploy.Kapp.AssociatedResources.Label); !strings.Contains(listed, "configmap/kept") {
		t.Errorf("the status's label selects %q", listed)
	}
	n.awaitEvent(n.namespace, "Normal App shop ReconcileSucceeded")

	n.apply(app("shop", configMap("kept", "two")))
	n.awaitValue("kept", "two")
	n.awaitGone("dropped", &corev1.ConfigMap{})

	n.delete("shop", &kappctrl.App{})
	n.awaitGone("shop", &kappctrl.App{})
	if left := n.kubectl("get", "configmaps", "-o=name"); left != "" {
		t.Errorf("left behind: %s", left)
	}
}

func TestAnAppFollowsItsSecretsAndConfigMaps(t *testing.T) {
	n := shared(t)
	n.apply(customApp("shop", "fetch: ["+chart(valueTemplate)+"]",
		"template: [{helmTemplate: {valuesFrom: [{secretRef: {name: base}}, {configMapRef: {name: top}}]}}]"))
	n.awaitApp("shop", kappctrl.ReconcileFailed, "Secret "+n.namespace+"/base not found")

	n.apply(secret("base", "values.yaml", "value: one"), configMap("top", "{}"))
	n.awaitValue("shop", "one")
	n.apply(secret("base", "values.yaml", "value: two"))
	n.awaitValue("shop", "two")
	n.apply(configMap("top", "value: three"))
	n.awaitValue("shop", "three")
}

func TestASyncWithNoChangeWritesOnlyItsStatus(t *testing.T) {
	n := shared(t)
	random := strings.Replace(valueTemplate, ".Values.value", "randAlphaNum 16", 1)
	n.apply(secret("base", "values.yaml", "{}"),
		customApp("shop", "fetch: ["+chart(random)+"]", "template: [{helmTemplate: {valuesFrom: [{secretRef: {name: base}}]}}]"))
	n.resync("shop")
	requests := n.recordRequests()
	n.resync("shop")
	// The server logs a request only after it has answered it.
	n.eventually(func() error {
		var made []string
		for _, request := range requests() {
			made = append(made, request.Verb+" "+request.ObjectRef.Resource+"/"+request.ObjectRef.Subresource)
		}
		if !slices.Equal(slices.Compact(made), []string{"patch apps/status"}) {
			return fmt.Errorf("the requests are %q", made)
		}
		return nil
	})
}

func TestAnAppWaitsForHealthAndRecoversAfterItsTimeout(t *testing.T) {
	n := shared(t)
	n.apply(app("patient", deployment("one")), app("hasty", deployment("two"), "deploy: [{kapp: {rawOptions: [--wait-timeout=1s]}}]"))
	n.awaitApp("patient", kappctrl.Reconciling, "Deployment "+n.namespace+"/one")
	n.awaitApp("hasty", kappctrl.ReconcileFailed, "timed out after 1s", "/two")
	n.rollOut("one")
	n.rollOut("two")
	n.awaitApp("patient", kappctrl.Ready)
	n.awaitApp("hasty", kappctrl.Ready)
}

func TestAPausedAppIsLeftAlone(t *testing.T) {
	t.Parallel()
	for name, patches := range map[string][2]string{
		"paused":   {`{"spec":{"paused":true}}`, `{"spec":{"paused":null}}`},
		"canceled": {`{"spec":{"canceled":true}}`, `{"spec":{"canceled":null}}`},
		"held":     {`{"metadata":{"annotations":{"berth.dev/hold":"it differs"}}}`, `{"metadata":{"annotations":{"berth.dev/hold":null}}}`},
	} {
		t.Run(name, func(t *testing.T) {
			n := shared(t)
			n.apply(app("shop", configMap("settings", "one")))
			n.awaitApp("shop", kappctrl.Ready)
			n.patch("shop", &kappctrl.App{}, patches[0])
			n.awaitPaused("shop")

			n.delete("settings", &corev1.ConfigMap{})
			n.apply(app("shop", configMap("settings", "two")))
			if paused := n.awaitPaused("shop"); paused.Status.Is(kappctrl.Ready) || n.exists("settings", &corev1.ConfigMap{}) {
				t.Errorf("it went on: %s", toJSON(paused.Status))
			}
			n.patch("shop", &kappctrl.App{}, patches[1])
			n.awaitValue("settings", "two")
			n.awaitApp("shop", kappctrl.Ready)

			n.patch("shop", &kappctrl.App{}, patches[0])
			n.delete("shop", &kappctrl.App{})
			n.awaitGone("settings", &corev1.ConfigMap{})
		})
	}
}

func TestACanceledDeployEndsAsAFailureAndCanBeResumed(t *testing.T) {
	n := shared(t)
	n.apply(app("shop", deployment("web")))
	n.awaitApp("shop", kappctrl.Reconciling, "Deployment")
	n.patch("shop", &kappctrl.App{}, `{"spec":{"canceled":true}}`)
	status := n.awaitApp("shop", kappctrl.ReconcileFailed, "canceled", "Canceled/paused").Status
	if !status.Deploy.Finished || status.Deploy.ExitCode == 0 {
		t.Errorf("the deploy is given as %s", toJSON(status.Deploy))
	}
	n.patch("shop", &kappctrl.App{}, `{"spec":{"canceled":null}}`)
	n.rollOut("web")
	n.awaitApp("shop", kappctrl.Ready)
}

func TestNoopDeleteLeavesTheObjects(t *testing.T) {
	n := shared(t)
	n.apply(app("shop", configMap("settings", "one"), "noopDelete: true"))
	n.awaitApp("shop", kappctrl.Ready)
	n.delete("shop", &kappctrl.App{})
	n.awaitGone("shop", &kappctrl.App{})
	n.awaitValue("settings", "one")
}

func TestDefaultNamespacePlacesObjectsThatNameNone(t *testing.T) {
	n := shared(t)
	other := newTenant(t, n.site)
	n.apply(app("shop", configMap("settings", "one"), "defaultNamespace: "+other.namespace))
	other.awaitValue("settings", "one")
}

func TestAFailedRenderChangesNothingAndDriftIsStillRepaired(t *testing.T) {
	n := shared(t)
	n.apply(secret("base", "values.yaml", "value: one"),
		customApp("shop", "fetch: ["+chart(valueTemplate)+"]", "template: [{helmTemplate: {valuesFrom: [{secretRef: {name: base}}]}}]"))
	n.awaitApp("shop", kappctrl.Ready)
	n.apply(secret("base", "values.yaml", "value: ["))
	status := n.awaitApp("shop", kappctrl.ReconcileFailed, "TemplateFailed").Status
	if status.Template.ExitCode != 1 || status.ConsecutiveReconcileSuccesses != 0 || !strings.HasPrefix(status.FriendlyDescription, "Reconcile failed: ") {
		t.Errorf("status = %s", toJSON(status))
	}
	n.awaitEvent(n.namespace, "Warning App shop TemplateFailed")
	n.delete("shop", &corev1.ConfigMap{})
	n.awaitValue("shop", "one")
	n.awaitApp("shop", kappctrl.ReconcileFailed)
}

func TestAnAppOnAnotherClusterIsRepairedAtEachSync(t *testing.T) {
	n := shared(t)
	remote := newTenant(t, n.site)
	kubeconfig := controllertest.Kubeconfig(t, n.cluster, remote.namespace, "deployer")
	n.apply(secret("remote", "value", string(kubeconfig)),
		app("shop", configMap("settings", "one"), `serviceAccountName: ""`, "cluster: {kubeconfigSecretRef: {name: remote}}"))
	if status := n.awaitApp("shop", kappctrl.Ready).Status; status.DriftRepair != kappctrl.RepairAtSync {
		t.Errorf("status = %s", toJSON(status))
	}
	remote.delete("settings", &corev1.ConfigMap{})
	n.resync("shop")
	remote.awaitValue("settings", "one")
	n.delete("shop", &kappctrl.App{})
	remote.awaitGone("settings", &corev1.ConfigMap{})
}

func TestTemplatesSeeTheClustersAPIs(t *testing.T) {
	n := shared(t)
	has := strings.Replace(valueTemplate, ".Values.value", `.Capabilities.APIVersions.Has "`+n.namespace+`.example.com/v1/Widget"`, 1)
	n.apply(customApp("shop", "fetch: ["+chart(has)+"]", "template: [{helmTemplate: {kubernetesAPIs: {}}}]"))
	n.awaitValue("shop", "false")
	n.apply(app("widgets", widgetDefinition+widget))
	n.awaitApp("widgets", kappctrl.Ready)
	n.resync("shop")
	n.awaitValue("shop", "true")
	n.delete("widgets", &kappctrl.App{})
	n.awaitGone("widgets", &kappctrl.App{})
}

func TestAnAppThatLacksAKindIsWokenByItsCRD(t *testing.T) {
	n := shared(t)
	n.apply(app("widgets", widget))
	failures := 0
	// By now its next retry is 16 s away.
	for failures < 5 {
		failures = n.awaitApp("widgets", kappctrl.ReconcileFailed, "does not serve").Status.ConsecutiveReconcileFailures
		time.Sleep(100 * time.Millisecond)
	}
	fetched := n.awaitApp("widgets", kappctrl.ReconcileFailed).Status.Fetch.StartedAt
	n.apply(widgetDefinition)
	if again := n.awaitApp("widgets", kappctrl.Ready).Status.Fetch.StartedAt; !again.Equal(fetched) {
		t.Error("it waited for its next sync")
	}
}
