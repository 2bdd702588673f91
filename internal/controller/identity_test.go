package controller_test

import (
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/controllertest"
)

// limitedAccount is the account "limited", which may manage the given resources in its namespace.
func limitedAccount(resources string) string {
	return `
{apiVersion: v1, kind: ServiceAccount, metadata: {name: limited}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: limited}
rules: [{apiGroups: [""], resources: [` + resources + `], verbs: ["*"]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: limited}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: limited}
subjects: [{kind: ServiceAccount, name: limited}]`
}

func TestAnAppCanDoOnlyWhatItsServiceAccountCan(t *testing.T) {
	n := shared(t)
	// The controller's own account may create Secrets, so this would work if it lent its rights.
	n.apply(limitedAccount("configmaps"), app("shop", secret("token", "key", "one"), "serviceAccountName: limited"))
	n.awaitApp("shop", kappctrl.ReconcileFailed, "forbidden", "system:serviceaccount:"+n.namespace+":limited")
	if n.exists("token", &corev1.Secret{}) {
		t.Error("the Secret was created")
	}
	n.apply(limitedAccount("configmaps, secrets"))
	n.awaitApp("shop", kappctrl.Ready)
}

func TestAnAppWithNoWorkingIdentityFailsAndCanBeDeleted(t *testing.T) {
	n := shared(t)
	n.apply(app("none", configMap("a", "one"), `serviceAccountName: ""`),
		app("absent", configMap("b", "one"), "serviceAccountName: absent"),
		app("late", configMap("c", "one"), "serviceAccountName: limited"))
	n.awaitApp("none", kappctrl.ReconcileFailed, "set spec.serviceAccountName")
	n.awaitApp("absent", kappctrl.ReconcileFailed, "ServiceAccount "+n.namespace+"/absent not found")
	for _, name := range []string{"none", "absent"} {
		n.delete(name, &kappctrl.App{})
		n.awaitGone(name, &kappctrl.App{})
	}
	n.apply(limitedAccount("configmaps"))
	n.awaitValue("c", "one")
}

func TestAnAppThatKappDeployedWaitsForAnIdentityToDeleteItsObjects(t *testing.T) {
	n := shared(t)
	records := map[string]string{"recent": "recent.app", "old": "old-ctrl"}
	for name, record := range records {
		n.apply(`{apiVersion: v1, kind: ConfigMap, metadata: {name: `+record+`, labels: {kapp.k14s.io/is-app: ""}}}`,
			app(name, configMap(name, "one"), `serviceAccountName: ""`))
		n.awaitApp(name, kappctrl.ReconcileFailed, "set spec.serviceAccountName")
		n.delete(name, &kappctrl.App{})
		n.awaitApp(name, kappctrl.DeleteFailed, "set spec.serviceAccountName", "spec.noopDelete")
	}
}

func TestADeletionThatIsForbiddenSaysHowToGetOut(t *testing.T) {
	n := shared(t)
	n.apply(limitedAccount("configmaps, secrets"), app("shop", secret("token", "key", "one"), "serviceAccountName: limited"))
	n.awaitApp("shop", kappctrl.Ready)
	n.apply(limitedAccount("configmaps"))
	n.delete("shop", &kappctrl.App{})
	n.awaitApp("shop", kappctrl.DeleteFailed, "forbidden", "spec.noopDelete")
	n.patch("shop", &kappctrl.App{}, `{"spec":{"noopDelete":true}}`)
	n.awaitGone("shop", &kappctrl.App{})
}

func TestAnAppCannotReadAnotherNamespacesSecret(t *testing.T) {
	n := shared(t)
	other := newTenant(t, n.site)
	reader := func(name, secretName string) string {
		return customApp(name, "fetch: ["+chart(valueTemplate)+"]", "template: [{helmTemplate: {valuesFrom: [{secretRef: {name: "+secretName+"}}]}}]")
	}
	// Its owner reads it first, which puts it in the controller's caches.
	other.apply(secret("private", "values.yaml", "value: theirs"), reader("shop", "private"))
	other.awaitValue("shop", "theirs")

	n.apply(reader("shop", "private"), reader("qualified", other.namespace+"/private"))
	n.awaitApp("shop", kappctrl.ReconcileFailed, "Secret "+n.namespace+"/private not found")
	n.awaitApp("qualified", kappctrl.ReconcileFailed, "cannot name a Secret")
	if made := n.kubectl("get", "configmaps", "-o=name"); made != "" {
		t.Errorf("applied %s", made)
	}
}

func TestAKubeconfigMayNotUseTheControllersFilesOrPrograms(t *testing.T) {
	n := shared(t)
	kubeconfig := string(controllertest.Kubeconfig(t, n.cluster, n.namespace, "deployer"))
	n.apply(app("shop", configMap("settings", "one"), `serviceAccountName: ""`, "cluster: {kubeconfigSecretRef: {name: remote}}"))
	for field, user := range map[string]string{
		"tokenFile": "tokenFile: " + t.TempDir() + "/token",
		"exec":      "exec: {apiVersion: client.authentication.k8s.io/v1, command: " + t.TempDir() + "/login}",
	} {
		n.apply(secret("remote", "value", strings.Replace(kubeconfig, "token:", user+"\n    token:", 1)))
		n.awaitApp("shop", kappctrl.ReconcileFailed, field+" is refused")
	}
}
