package controller_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/testbed"
)

func TestTheExamplePlatformInstallsWithNoFailedAttemptAndDeletesCleanly(t *testing.T) {
	n := shared(t)
	// By their names, the files that depend on others come first.
	example := filepath.Join(testbed.Root(), "examples/platform")
	n.kubectl("apply", "-f", example)
	n.awaitInstall("shop", kappctrl.Reconciling, kappctrl.DependencyNotReady)
	n.rollOut("operator")
	for _, name := range []string{"shop", "billing"} {
		n.awaitInstall(name, kappctrl.Ready)
		var database, client corev1.Secret
		var service corev1.Service
		n.must(n.get("database", &database))
		n.must(n.get("database", &service))
		n.must(n.get(name, &client))
		if want := fmt.Sprintf("postgres://app:%s@%s", database.Data["password"], service.Spec.ClusterIP); string(client.Data["url"]) != want {
			t.Errorf("%s connects to %s, want %s", name, client.Data["url"], want)
		}
	}

	n.kubectl("delete", "-f", example, "--timeout=2m")
	if left := n.kubectl("get", "apps,secrets,services,deployments", "--output=name"); left != "" {
		t.Errorf("left behind:\n%s", left)
	}
	if events := n.events(n.namespace); strings.Contains(events, "Warning") {
		t.Errorf("an attempt failed:\n%s", events)
	}
}

func TestAValueFromAnotherObjectFollowsItsField(t *testing.T) {
	n := shared(t)
	const values = `valuesFrom: [{objectRef: {apiVersion: v1, kind: ServiceAccount, name: source, fieldPath: metadata.labels.colour}, targetPath: value, optional: true}]`
	n.apply(customApp("web", "fetch: ["+chart(valueTemplate)+"]", "template: [{helmTemplate: {"+values+"}}]"))
	n.awaitValue("web", "default")
	n.apply("{apiVersion: v1, kind: ServiceAccount, metadata: {name: source, labels: {colour: blue}}}")
	n.awaitValue("web", "blue")
	n.kubectl("label", "serviceaccount/source", "colour=green", "--overwrite")
	n.awaitValue("web", "green")
	n.kubectl("delete", "serviceaccount/source")
	n.awaitValue("web", "default")
}
