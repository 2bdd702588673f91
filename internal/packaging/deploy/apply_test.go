package deploy_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

func TestFiveObjectsStayWithinTheRequestBudget(t *testing.T) {
	f := newFixture(t)
	f.watch()
	five := []string{configMap("a", "k: v"), configMap("b", "k: v"), service("web"), account("runner"), secret("token", "k: v")}
	within := func(what string, most int) {
		t.Helper()
		if requests := f.requests(); len(requests) > most {
			t.Errorf("%s took %d requests, want at most %d: %q", what, len(requests), most, requests)
		}
	}
	f.wantState(f.step(f.desired(five...)), deploy.Ready)
	within("installing", 15)
	f.wantState(f.check(), deploy.Ready)
	f.wantState(f.step(f.desired(five...)), deploy.Ready)
	within("syncing", 0)
	f.restart()
	f.wantState(f.check(), deploy.Ready)
	within("restarting", 1)
	f.wantState(f.keep(f.Delete(f.ctx, f.inv)), deploy.Ready)
	within("deleting", 11)
	f.wantAbsent("ConfigMap/a", "Service/web", "ServiceAccount/runner", "Secret/token", "ConfigMap/shop.berth")
}

func TestOnlyChangedObjectsAreWritten(t *testing.T) {
	f := newFixture(t)
	f.apply(configMap("a", "k: v"), configMap("b", "k: v, old: v"), secret("s", "k: v, old: v"))
	f.requests()
	f.apply(configMap("a", "k: v"), configMap("b", "k: w"), secret("s", "k: v, old: v"))
	f.wantWrites("PATCH configmaps/b")
	f.wantField("ConfigMap/b", "data", "map[k:w]")
	f.apply(configMap("a", "k: v"), configMap("b", "k: w"), secret("s", "k: v"))
	f.wantField("Secret/s", "data", "map[k:dg==]")
}

func TestIdenticalDuplicatesMerge(t *testing.T) {
	f := newFixture(t)
	f.apply(configMap("a", "k: v"), configMap("a, namespace: NS", "k: v"), "{apiVersion: v1, kind: List, items: ["+configMap("a", "k: v")+"]}")
	f.wantWrites("PATCH configmaps/a")
}

func TestBadRendersChangeNothing(t *testing.T) {
	f := newFixture(t)
	good := configMap("good", "k: v")
	for want, docs := range map[string][]string{
		"ConfigMap NS/a is rendered twice, and the two differ at data.k": {good, configMap("a", "k: v"), configMap("a", "k: w")},
		"--dangerous-allow-empty-list-of-resources":                      {kappConfig("")},
		"give it a metadata.name":                                        {good, "{apiVersion: v1, kind: ConfigMap, metadata: {generateName: a-}}"},
		"needs a kind, and an apiVersion":                                {good, "{kind: ConfigMap, metadata: {name: a}}"},
		`metadata.labels["n"] must be a string`:                          {good, configMap(`a, labels: {"n": 1}`, "")},
		`Secret s: stringData["pin"] must be a string`:                   {good, secret("s", "pin: 123456")},
		`update-strategy: "replace" is not one of`:                       {good, configMap(annotated("a", "update-strategy: replace"), "")},
		`change-rule.x: "after a" is not of the form`:                    {good, configMap(annotated("a", "change-rule.x: after a"), "")},
		`num-versions: "0" is not a whole number`:                        {good, configMap(annotated("a", `num-versions: "0"`), "")},
		"rebaseRules[0]: type must be copy or remove":                    {good, kappConfig("rebaseRules: [{path: [a], type: move}]")},
		"the name of the App's inventory":                                {good, configMap("shop.berth", "")},
	} {
		_, err := f.try(f.desired(docs...))
		f.wantText(fmt.Sprint(err), want)
		if strings.Contains(err.Error(), "123456") {
			t.Errorf("the error holds a Secret's value: %v", err)
		}
	}
	f.wantAbsent("ConfigMap/good", "ConfigMap/shop.berth")
}

func TestOnlyInstallAndUpgradeHooksAreApplied(t *testing.T) {
	f := newFixture(t)
	hook := func(name, events string) string {
		return configMap(fmt.Sprintf("%s, annotations: {helm.sh/hook: %q}", name, events), "")
	}
	f.apply(hook("a", "test"), hook("b", "pre-delete, post-rollback"), hook("c", "pre-upgrade,pre-rollback"), hook("d", "test-success"))
	f.wantWrites("PATCH configmaps/c")
}

func TestUnsupportedKappFeaturesAreNamed(t *testing.T) {
	f := newFixture(t)
	result := f.apply(configMap(annotated("a", `nonce: ""`, `disable-original: ""`), ""), kappConfig(`preflightRules: [],
  rebaseRules: [{ytt: {overlayContractV1: {}}, resourceMatchers: [{allMatcher: {}}]}], waitRules: [{resourceMatchers: [{oddMatcher: {}}]}]`))
	f.wantText(strings.Join(result.Warnings, "\n"), "kapp.k14s.io/nonce", "preflightRules", "rebaseRules[0].ytt", "waitRules[0].resourceMatchers[0].oddMatcher")
	if len(result.Warnings) != 4 {
		t.Errorf("want four warnings, got %q", result.Warnings)
	}
}

func TestNamespacesFollowIntoNsAndMapNs(t *testing.T) {
	f := newFixture(t)
	role := "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: NS, namespace: stray}}"
	f.options("--into-ns", f.Namespace)
	f.apply(configMap("a, namespace: elsewhere", ""), role)
	f.wantPresent("ConfigMap/a", "ClusterRole/NS")

	f.DefaultNamespace = "unnamed"
	f.options("--map-ns=elsewhere=" + f.Namespace + ",unnamed=" + f.Namespace)
	f.apply(configMap("a, namespace: elsewhere", ""), configMap("b", ""), role)
	f.wantPresent("ConfigMap/a", "ConfigMap/b", "ClusterRole/NS")
	_, err := f.try(f.desired(configMap("c, namespace: third", "")))
	f.wantText(fmt.Sprint(err), "add third=NAMESPACE")
}

func TestAnAppMayRenderItsOwnNamespace(t *testing.T) {
	f := newFixture(t)
	f.Namespace += "-new"
	_, err := f.try(f.desired(configMap("a", "")))
	f.wantText(fmt.Sprint(err), "kubectl create namespace NS")
	docs := []string{configMap("a", ""), "{apiVersion: v1, kind: Namespace, metadata: {name: NS}}"}
	if err := f.diff(docs...).Err(); err != nil {
		t.Fatal(err)
	}
	f.apply(docs...)
	f.wantPresent("ConfigMap/a", "ConfigMap/shop.berth")
	f.deleteAll()
	f.wantAbsent("Namespace/NS", "ConfigMap/shop.berth")
}

func TestACrashAtAnyRequestOrphansNothing(t *testing.T) {
	f := newFixture(t)
	for survived := 0; ; survived++ {
		f.traffic.before = nil
		f.restart()
		f.apply(configMap("stays", "k: old"))
		f.wantAbsent("ConfigMap/a", "Service/b")
		f.wantField("ConfigMap/stays", "data.k", "old")

		f.requests()
		f.traffic.before = func(string) error {
			f.traffic.mutex.Lock()
			defer f.traffic.mutex.Unlock()
			if len(f.traffic.requests) > survived {
				return errors.New("the process is gone")
			}
			return nil
		}
		if result, err := f.try(f.desired(configMap("stays", "k: new"), configMap("a", ""), service("b"))); err == nil && result.State() == deploy.Ready {
			return
		}
	}
}

func TestTwoWritersCannotBothWin(t *testing.T) {
	f := newFixture(t)
	f.apply(configMap("a", ""))
	f.neighbour("shop").apply(configMap("a", ""), configMap("b", ""))
	if _, err := f.try(f.desired(configMap("c", ""))); !errors.Is(err, inventory.ErrStale) {
		t.Fatalf("got %v", err)
	}
	f.wantAbsent("ConfigMap/c")
}

func TestARefusedObjectHoldsBackWhatFollowsIt(t *testing.T) {
	f := newFixture(t)
	f.create(`{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r},
  rules: [{apiGroups: [""], resources: [configmaps, services], verbs: ["*"]}, {apiGroups: [""], resources: [secrets], verbs: [get]}]}`,
		`{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: r}, roleRef: {kind: Role, name: r}, subjects: [{kind: User, name: NS}]}`)
	f.actAs(f.Namespace)
	f.apply(configMap("old", ""))
	f.wantState(f.step(f.desired(secret("s", "k: v"), service("web"))), deploy.Failed, "Secret NS/s", "forbidden")
	f.wantAbsent("Service/web")
	f.wantPresent("ConfigMap/old")
}

func TestServerMessagesAreMasked(t *testing.T) {
	f := newFixture(t)
	desired := f.desired(configMap(`a, labels: {k: "from values!"}`, ""), configMap(`b, labels: {k: "from the render!"}`, ""), secret("s", "k: from the render!"))
	desired.Masker.Secrets = [][]byte{[]byte("password: from values!")}
	result := f.step(desired)
	f.wantState(result, deploy.Failed, "ConfigMap NS/a", "ConfigMap NS/b", `"***"`)
	stored := f.field("ConfigMap/shop.berth", "data")
	if all := result.Summary() + must(f.Diff(f.ctx, f.inv, desired)).Err().Error() + stored; strings.Contains(all, "from ") {
		t.Errorf("a secret shows in %s", all)
	}
}
