package controller_test

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/controllertest"
	"berth.dev/berth/internal/testbed"
	"berth.dev/berth/internal/testbed/cluster"
)

// statefulChart gives another result at each render: a password, a checksum of it, a random annotation and the time.
const statefulChart = `{{ $password := randAlphaNum 20 }}
apiVersion: v1
kind: Secret
metadata: {name: "{{ .Release.Name }}"}
data: {password: "{{ $password | b64enc }}"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: "{{ .Release.Name }}"}
spec:
  selector: {matchLabels: {app: "{{ .Release.Name }}"}}
  template:
    metadata:
      labels: {app: "{{ .Release.Name }}"}
      annotations: {checksum: "{{ $password | sha256sum }}", roll: "{{ randAlphaNum 5 }}", time: "{{ now | date "15:04:05.000" }}"}
    spec:
      containers: [{name: main, image: registry.invalid/web}]
` + valueTemplate

// TestTheStateOfTheFirstReleaseIsTakenOverWithNoChange has the real program of that release write the state.
func TestTheStateOfTheFirstReleaseIsTakenOverWithNoChange(t *testing.T) {
	t.Parallel()
	if exec.Command("git", "cat-file", "-e", "3bddf5b^{commit}").Run() != nil {
		t.Skip("that release is built from the history, which this clone lacks")
	}
	released := testbed.Program(t, "berth-first-release")
	c := cluster.New(t)
	c.Kubectl(t, testbed.Run(t, exec.Command(released, "controller", "manifests")), "apply", "--server-side", "-f", "-")
	c.Kubectl(t, "", "wait", "crd", "--all", "--for=condition=Established", "--timeout=2m")
	c.PretendPodsRun(t)
	n := newTenant(t, site{cluster: c, admin: controllertest.Admin(t, c), kubeconfig: controllertest.Kubeconfig(t, c, "berth-system", "berth-controller")})
	cache := t.TempDir()
	old := controllertest.StartProgram(t, released, n.kubeconfig, "--cache-dir", cache)
	defer old.Kill()

	fetch := "fetch: [" + chart(statefulChart) + "]"
	step := "template: [{perSlot: true, helmTemplate: {kubernetesAPIs: {}}}]"
	shop := func(value string) string {
		return install("shop", "shop.example.com", "1.0.0", "values: [{inline: {value: "+value+"}}]", "slots: {blue: {}}")
	}
	source := newWebSource(t, configMap("fetched", "one"))
	n.apply(pkg("shop.example.com", "1.0.0", fetch, step), shop("one"), customApp("web", "fetch: ["+source.fetch+"]", "template: [{ytt: {}}]"))
	byHand := customApp("by-hand", fetch, step)
	apply := exec.Command(released, "apply", "-n", n.namespace, "-f", "-", "--yes")
	apply.Env = append(os.Environ(), c.Env()...)
	apply.Stdin = strings.NewReader(byHand)
	testbed.Run(t, apply)
	n.awaitInstall("shop", kappctrl.SlotsReady)
	syncs := n.awaitApp("web", kappctrl.Ready).Status.ConsecutiveReconcileSuccesses
	old.Kill()

	describe := func(kinds string) string {
		return n.kubectl("get", kinds, "--selector=berth.dev/app", "-o=jsonpath={range .items[*]}{.metadata.name} {.metadata.uid} {.metadata.generation} {.data.password}{'\\n'}{end}")
	}
	before := describe("secrets,deployments,configmaps")
	secrets := describe("secrets")
	controllertest.Install(t, c)
	n.start("--cache-dir", cache)
	n.mustBerth(byHand, "apply", "-f", "-", "--yes")
	n.awaitRevisionSecrets("by-hand.berth.v1", "shop.berth.v1", "web.berth.v1")
	n.eventually(func() error {
		if n.awaitApp("web", kappctrl.Ready).Status.ConsecutiveReconcileSuccesses <= syncs {
			return fmt.Errorf("web has not synced")
		}
		return nil
	})
	n.resync("shop")
	if after := describe("secrets,deployments,configmaps"); after != before || strings.Count(before, "\n") != 13 {
		t.Fatalf("before:\n%s\nafter:\n%s", before, after)
	}

	// The passwords are now the revisions', and so outlast a change and a repair.
	n.apply(shop("two"))
	n.awaitValue("shop-blue", "two")
	n.awaitInstall("shop", kappctrl.SlotsReady)
	if after := describe("secrets"); after != secrets {
		t.Errorf("before:\n%s\nafter:\n%s", secrets, after)
	}
	var first, second corev1.Secret
	n.must(n.get("shop", &first))
	n.delete("shop", &corev1.Secret{})
	n.eventually(func() error { return n.get("shop", &second) })
	if string(first.Data["password"]) != string(second.Data["password"]) {
		t.Error("a repair changed the password")
	}
}
