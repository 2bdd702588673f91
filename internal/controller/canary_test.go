package controller_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	gateway "sigs.k8s.io/gateway-api/pkg/consts"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
	"berth.dev/berth/internal/testbed"
)

// routedPackage has a database that all slots share, and a web server behind a route for each.
func routedPackage(version string) string {
	web := strings.Replace(valueTemplate, ".Values.value", `printf "%s %v" .Chart.Version .Values.tag`, 1) + deployment("{{ .Release.Name }}") + `---
{apiVersion: v1, kind: Service, metadata: {name: "{{ .Release.Name }}"}, spec: {ports: [{port: 80}]}}
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata: {name: "{{ .Release.Name }}"}
spec: {hostnames: [shop.example.com], rules: [{backendRefs: [{name: "{{ .Release.Name }}", port: 80}]}]}
`
	files := inline("database.yaml", configMap("database", "shared"),
		"web/Chart.yaml", "{apiVersion: v2, name: web, version: "+version+"}", "web/values.yaml", "tag: stable", "web/templates/all.yaml", web)
	return pkg("shop.example.com", version, "fetch: ["+files+"]",
		"template: [{name: database, ytt: {paths: [database.yaml]}}, {name: web, perSlot: true, helmTemplate: {path: web}}]")
}

func (n *tenant) awaitBackends(want string) {
	n.Helper()
	n.eventually(func() error {
		got := n.kubectl("get", "httproutes", "-o=jsonpath={range .items[*].spec.rules[*].backendRefs[*]}{.name}={.weight} {end}")
		if got = strings.TrimSpace(got); got != want {
			return fmt.Errorf("the backends are %q, want %q", got, want)
		}
		return nil
	})
}

func TestACanaryHasTrafficWhileItIsReadyAndIsPromoted(t *testing.T) {
	n := shared(t)
	module := testbed.Run(t, exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "sigs.k8s.io/gateway-api@"+gateway.BundleVersion))
	n.kubectl("apply", "--server-side", "-f", filepath.Join(strings.TrimSpace(module), "config/crd/standard/gateway.networking.k8s.io_httproutes.yaml"))
	n.apply(routedPackage("1.0.0"), routedPackage("2.0.0"))
	n.cluster.Kubectl(t, install("shop", "shop.example.com", "1.0.0"), "apply", "-n", n.namespace, "-f", "-")
	n.rollOut("shop")
	n.awaitInstall("shop", kappctrl.Ready)
	database := n.awaitValue("database", "shared").ResourceVersion

	if output, err := n.berth("", "slot", "set", "shop", "next", "--version", "3.0.0"); err == nil || !strings.Contains(output, "spec.slots.next.version") {
		t.Errorf("a version that does not exist gives %v: %s", err, output)
	}
	n.mustBerth("", "slot", "set", "shop", "next", "--version", "2.0.0", "--weight", "10", "--set", "tag=1234567")
	n.awaitValue("shop-next", "2.0.0 1234567")
	n.awaitValue("shop", "1.0.0 stable")
	n.awaitBackends("shop=1")
	n.rollOut("shop-next")
	n.awaitBackends("shop=90 shop-next=10")
	n.awaitInstall("shop", kappctrl.SlotsReady)
	if list := n.mustBerth("", "slot", "list", "shop"); !strings.Contains(list, "2.0.0") || !strings.Contains(list, "https://shop.example.com") {
		t.Errorf("the slots are\n%s", list)
	}

	n.kubectl("patch", "deployment/shop-next", "--subresource=status", "--type=merge", `--patch={"status":{"readyReplicas":0,"availableReplicas":0}}`)
	n.awaitBackends("shop=1")
	n.rollOut("shop-next")
	n.mustBerth("", "slot", "set", "shop", "next", "--merge", "--weight", "50")
	n.awaitBackends("shop=50 shop-next=50")

	n.mustBerth("", "slot", "promote", "shop", "next")
	n.awaitValue("shop", "2.0.0 1234567")
	n.awaitBackends("shop=1")
	if n.exists("shop-next", &corev1.ConfigMap{}) || n.awaitValue("database", "shared").ResourceVersion != database {
		t.Error("the slot has stayed, or the database was written")
	}
}

func TestAPromotionThatGitOwnsIsPrintedAndNotMade(t *testing.T) {
	n := shared(t)
	n.apply(slotted(), install("shop", "shop.example.com", "1.0.0", "values: [{inline: {value: one}, templateSteps: [1]}]"))
	n.awaitInstall("shop", kappctrl.Ready)
	n.mustBerth("", "slot", "set", "shop", "next", "--set", "other=one")
	if warning := n.mustBerth("", "slot", "set", "shop", "next", "--set", "value=two", "--wait"); !strings.Contains(warning, "no longer has other") {
		t.Errorf("berth slot set says: %s", warning)
	}
	before := n.awaitInstall("shop", kappctrl.SlotsReady).Generation
	output := n.mustBerth("", "slot", "promote", "shop", "next")
	if !strings.Contains(output, "test manages the install") || !strings.Contains(output, "value: two") || n.awaitInstall("shop", kappctrl.Ready).Generation != before {
		t.Errorf("berth slot promote says:\n%s", output)
	}
}

func TestASlotExpiresAndOnlyOneThatAJobAddedLeavesTheSpec(t *testing.T) {
	n := shared(t)
	n.apply(slotted(), install("shop", "shop.example.com", "1.0.0", "slots: {declared: {ttl: 2s}}"))
	n.awaitInstall("shop", kappctrl.Ready)
	n.mustBerth("", "slot", "set", "shop", "added", "--ttl", "2s")
	n.awaitEvent(n.namespace, "Removed the slot added")
	shop := n.awaitSlots("default=Ready/2 declared=Expired/0")
	if len(shop.Spec.Slots) != 1 || n.exists("shop-declared", &corev1.ConfigMap{}) {
		t.Errorf("the spec has %v", shop.Spec.Slots)
	}
	n.patch("shop", &packaging.PackageInstall{}, `{"spec":{"slots":{"declared":{"ttl":"1h"}}}}`)
	n.awaitValue("shop-declared", "production")
}
