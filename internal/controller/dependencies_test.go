package controller_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

func TestAnAppWaitsForItsDependencyWithNoRequestAndIsDeletedFirst(t *testing.T) {
	n := shared(t)
	requests := n.recordRequests()
	n.apply(app("web", configMap("web", "one"), "dependsOn: [{name: db}]"))
	n.awaitApp("web", kappctrl.Reconciling, kappctrl.DependencyNotReady, n.namespace+"/db does not exist")
	for _, request := range requests() {
		if request.ObjectRef.Resource != "apps" {
			t.Errorf("while waiting: %s %s", request.Verb, request.RequestURI)
		}
	}
	n.apply(app("db", deployment("db")))
	n.awaitApp("web", kappctrl.Reconciling, n.namespace+"/db is not ready")
	n.rollOut("db")
	if status := n.awaitApp("web", kappctrl.Ready).Status; status.ConsecutiveReconcileSuccesses != 1 || strings.Contains(n.events(n.namespace), "Warning") {
		t.Errorf("an attempt failed: %s\n%s", toJSON(status), n.events(n.namespace))
	}

	// While the dependency is not ready, an edit waits and a repair does not.
	n.apply(app("db", deployment("db")+deployment("replica")))
	n.awaitApp("web", kappctrl.Reconciling, kappctrl.DependencyNotReady)
	n.apply(app("web", configMap("web", "two"), "dependsOn: [{name: db}]"))
	n.awaitApp("web", kappctrl.Reconciling, kappctrl.DependencyNotReady)
	n.delete("web", &corev1.ConfigMap{})
	n.awaitValue("web", "one")
	n.rollOut("replica")
	n.awaitValue("web", "two")

	n.delete("db", &kappctrl.App{})
	n.awaitApp("db", kappctrl.Deleting, "depend on it to go: "+n.namespace+"/web")
	n.kubectl("get", "deployment", "db")
	n.delete("web", &kappctrl.App{})
	n.awaitGone("db", &kappctrl.App{})
}

func TestADependencyMustBeAtTheVersionAskedFor(t *testing.T) {
	n := shared(t)
	// The install comes before its Package, as it may in one `kubectl apply`.
	n.apply(app("web", configMap("web", "one"), `dependsOn: [{name: db, version: ">=2.0.0"}]`),
		install("db", "db.example.com", ">=1.0.0"), versionedPkg("db.example.com", "1.0.0"))
	n.awaitApp("web", kappctrl.Reconciling, "is at version 1.0.0, which does not meet >=2.0.0")
	n.apply(versionedPkg("db.example.com", "2.0.0"))
	n.awaitApp("web", kappctrl.Ready)
}

func TestACycleIsReportedWithItsMembersAndBlocksNoDeletion(t *testing.T) {
	n := shared(t)
	for name, next := range map[string]string{"a": "b", "b": "c", "c": "a"} {
		n.apply(app(name, configMap(name, "one"), "dependsOn: [{name: "+next+"}]"))
	}
	n.awaitApp("a", kappctrl.Reconciling, strings.ReplaceAll("cycle: NS/a -> NS/b -> NS/c -> NS/a", "NS", n.namespace))
	n.awaitApp("b", kappctrl.Reconciling, "cycle")
	n.delete("a", &kappctrl.App{})
	n.awaitGone("a", &kappctrl.App{})
}

func TestOnlyAnAllowedNamespaceHoldsUpADeletion(t *testing.T) {
	n := shared(t)
	other := newTenant(t, n.site)
	n.apply(app("closed", configMap("closed", "one")), app("open", configMap("open", "one")))
	n.kubectl("annotate", "app/open", kappctrl.AllowDependentsAnnotation+"=elsewhere, "+other.namespace)
	other.apply(app("web", configMap("web", "one"), "dependsOn: [{name: closed, namespace: "+n.namespace+"}, {name: open, namespace: "+n.namespace+"}]"))
	other.awaitApp("web", kappctrl.Ready)

	n.delete("closed", &kappctrl.App{})
	n.delete("open", &kappctrl.App{})
	n.awaitGone("closed", &kappctrl.App{})
	n.awaitApp("open", kappctrl.Deleting, other.namespace+"/web")
	n.kubectl("delete", "namespace", n.namespace, "--wait=false")
	n.awaitGone("open", &kappctrl.App{})
}
