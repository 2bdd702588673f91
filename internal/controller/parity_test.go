package controller_test

import (
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/controllertest"
	"berth.dev/berth/internal/packaging/catalog"
)

// These tests give the same inputs to the controller and to `berth diff`, which
// must find no change where the controller succeeds, and the same error where it fails.

// agree checks that the command line renders just what the controller has applied.
func (n *tenant) agree(manifests string, flags ...string) {
	n.Helper()
	if output := n.mustBerth(manifests, append([]string{"diff", "-f", "-"}, flags...)...); !strings.Contains(output, "no changes") {
		n.Errorf("berth diff says:\n%s", output)
	}
}

// agreeOnError checks that the command line fails with the controller's message.
func (n *tenant) agreeOnError(manifests string, status kappctrl.Status, flags ...string) {
	n.Helper()
	output, err := n.berth(manifests, append([]string{"diff", "-f", "-"}, flags...)...)
	if err == nil || status.UsefulErrorMessage == "" || !strings.Contains(output, status.UsefulErrorMessage) {
		n.Errorf("the controller says:\n%s\nand berth diff (%v):\n%s", status.UsefulErrorMessage, err, output)
	}
}

// withoutRevisions makes the command line render for itself, where it would otherwise reuse the controller's output.
func (n *tenant) withoutRevisions() {
	n.Helper()
	n.kubectl("delete", "secrets", "--selector=berth.dev/revision-of")
}

func TestBothSeeTheUIDOfTheApp(t *testing.T) {
	n := shared(t)
	fetch := "fetch: [" + chart(valueTemplate) + "]"
	steps := "template: [{helmTemplate: {valuesFrom: [{downwardAPI: {items: [{name: value, fieldPath: metadata.uid}]}}]}}]"
	manifests := customApp("plain", fetch, steps) + pkg("shop.example.com", "1.0.0", fetch, steps) + "---\n" + install("shop", "shop.example.com", "1.0.0")
	n.apply(manifests)
	for _, name := range []string{"plain", "shop"} {
		n.awaitValue(name, string(n.awaitApp(name, kappctrl.Ready).UID))
	}
	n.agree(manifests)
	n.withoutRevisions()
	n.agree(manifests)
}

func TestBothSeeTheSameGlobalPackages(t *testing.T) {
	n := exclusive(t)
	global := newTenant(t, n.site)
	flag := "--packaging-global-namespace=" + global.namespace
	n.start(flag)
	global.apply(versionedPkg("shop.example.com", "1.0.0"))
	shop := install("shop", "shop.example.com", "1.0.0")
	n.apply(shop)
	n.awaitInstall("shop", kappctrl.Ready)
	n.agree(shop, flag)

	n.kubectl("annotate", "namespace", n.namespace, catalog.ExcludeGlobalAnnotation+"=")
	hidden := n.awaitInstall("shop", kappctrl.ReconcileFailed, "not found").Status.Status
	n.agreeOnError(shop, hidden, flag)
	// A global Package among the files is hidden too.
	inFiles := strings.Replace(versionedPkg("shop.example.com", "1.0.0"), "metadata: {", "metadata: {namespace: "+global.namespace+", ", 1)
	n.agreeOnError(shop+inFiles, hidden, flag)

	// So it is from a slot's edit, which has no App to go by.
	n.apply(install("second", "shop.example.com", "1.0.0"))
	if output, err := n.berth("", "slot", "set", "second", "blue", flag); err == nil || !strings.Contains(output, hidden.UsefulErrorMessage) {
		t.Errorf("berth slot set (%v):\n%s", err, output)
	}
}

func TestBothRefuseADowngrade(t *testing.T) {
	n := shared(t)
	n.apply(versionedPkg("shop.example.com", "1.0.0"), versionedPkg("shop.example.com", "2.0.0"), install("shop", "shop.example.com", "2.0.0"))
	n.awaitInstall("shop", kappctrl.Ready)
	older := install("shop", "shop.example.com", "1.0.0")
	n.apply(older)
	n.agreeOnError(older, n.awaitInstall("shop", kappctrl.ReconcileFailed, "downgrade").Status.Status)
}

func TestBothGiveTemplatesTheSameCapabilities(t *testing.T) {
	n := shared(t)
	facts := `printf "%s %v %v %v" .Capabilities.KubeVersion.Version (.Capabilities.APIVersions.Has "apps/v1/Deployment") ` +
		`(.Capabilities.APIVersions.Has "apps/v1/Scale") (.Capabilities.APIVersions.Has "absent.example.com/v1")`
	fetch := "fetch: [" + chart(strings.Replace(valueTemplate, ".Values.value", facts, 1)) + "]"
	remote := newTenant(t, n.site)
	kubeconfig := secret("remote", "value", string(controllertest.Kubeconfig(t, n.cluster, remote.namespace, "deployer")))
	manifests := strings.Join([]string{
		kubeconfig,
		customApp("asks", fetch, "template: [{helmTemplate: {kubernetesAPIs: {}}}]"),
		customApp("plain", fetch, "template: [{helmTemplate: {}}]"),
		customApp("lifecycle", fetch, "template: [{helmTemplate: {lifecycle: true}}]"),
		customApp("remote", fetch, "template: [{helmTemplate: {kubernetesAPIs: {}}}]", `serviceAccountName: ""`, "cluster: {kubeconfigSecretRef: {name: remote}}"),
	}, "---\n")
	n.apply(manifests)
	for _, name := range []string{"asks", "plain", "lifecycle", "remote"} {
		n.awaitApp(name, kappctrl.Ready)
	}
	var asks corev1.ConfigMap
	if n.must(n.get("asks", &asks)); !strings.HasSuffix(asks.Data["value"], " true true false") {
		t.Errorf("the chart saw %q", asks.Data["value"])
	}
	n.withoutRevisions()
	remote.withoutRevisions()
	n.agree(manifests)
}

func TestBothFailInTheSameWords(t *testing.T) {
	n := shared(t)
	cases := map[string]string{
		"template": customApp("template", "fetch: ["+chart(`{{ fail "no such size" }}`)+"]", "template: [{helmTemplate: {}}]"),
		"values":   customApp("values", "fetch: ["+chart(valueTemplate)+"]", "template: [{helmTemplate: {valuesFrom: [{secretRef: {name: absent}}]}}]"),
		"name":     customApp("name", "fetch: ["+chart(valueTemplate)+"]", "template: [{helmTemplate: {valuesFrom: [{secretRef: {name: a/b}}]}}]"),
		"fetch":    customApp("fetch", "fetch: [{inline: {paths: {../a.yaml: a}}}]", "template: [{ytt: {}}]"),
		"empty":    app("empty", ""),
		"options":  app("options", configMap("a", "one"), "deploy: [{kapp: {rawOptions: [--wait-timeout=soon]}}]"),
	}
	for _, manifest := range cases {
		n.apply(manifest)
	}
	for name, manifest := range cases {
		n.agreeOnError(fmt.Sprintln(manifest), n.awaitApp(name, kappctrl.ReconcileFailed).Status.Status)
	}
}
