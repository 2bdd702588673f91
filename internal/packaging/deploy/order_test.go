package deploy_test

import (
	"strings"
	"testing"

	"berth.dev/berth/internal/packaging/deploy"
)

func (f *fixture) wantOrder(writes []string, sequence ...string) {
	f.Helper()
	all := strings.Join(writes, "\n") + "\n"
	rest := all
	for _, write := range sequence {
		var found bool
		if _, rest, found = strings.Cut(rest, strings.ReplaceAll(write, "NS", f.Namespace)+"\n"); !found {
			f.Fatalf("%s is out of order in:\n%s", write, all)
		}
	}
}

func TestBuiltInOrder(t *testing.T) {
	f := newFixture(t)
	f.apply(widget("w"), deployment("web", ""),
		"{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: r}, roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: r}}",
		"{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: r}}", widgetCRD)
	const crd = "customresourcedefinitions/widgets.NS.example.com"
	writes := f.writes()
	f.wantOrder(writes, "PATCH "+crd, "PATCH roles/r", "PATCH rolebindings/r", "PATCH deployments/web")
	f.wantOrder(writes, "PATCH rolebindings/r", "PATCH widgets/w")
	f.deleteAll()
	f.wantOrder(f.writes(), "DELETE widgets/w", "DELETE "+crd, "DELETE deployments/web", "DELETE roles/r")
}

func TestAPendingClaimDoesNotHoldBackItsWorkload(t *testing.T) {
	f := newFixture(t)
	claim := "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}"
	f.wantState(f.step(f.desired(deployment("web", ""), claim)), deploy.Progressing, "PersistentVolumeClaim NS/data")
	f.wantWrites("PATCH persistentvolumeclaims/data", "PATCH deployments/web")
}

func TestChangeRulesWaitForHealthAndOutrankTheBuiltInOrder(t *testing.T) {
	f := newFixture(t)
	f.watch()
	desired := f.desired(
		configMap(annotated("done", "change-rule.a: upsert after upserting web", "change-rule.b: delete before deleting web"), ""),
		deployment("web", ""), job(annotated("migrate", "change-rule: upsert before upserting web"), "m"),
		kappConfig(`changeGroupBindings: [{name: "{name}", resourceMatchers: [{apiGroupKindMatcher: {apiGroup: apps, kind: Deployment}}]}]`))
	f.wantState(f.step(desired), deploy.Progressing, "Job NS/migrate: waiting for the condition Complete=True")
	f.wantWrites("PATCH jobs/migrate")
	f.step(desired)
	if requests := f.requests(); len(requests) > 0 {
		t.Errorf("waiting took requests: %q", requests)
	}
	f.complete("Job/migrate")
	f.wantState(f.step(desired), deploy.Progressing, "Deployment NS/web")
	f.wantWrites("PATCH deployments/web")
	f.makeAvailable("Deployment/web")
	f.wantState(f.step(desired), deploy.Ready)
	f.wantWrites("PATCH configmaps/done")

	f.restart()
	f.deleteAll()
	f.wantOrder(f.writes(), "DELETE configmaps/done", "DELETE deployments/web")
}

func TestAnUpsertMayWaitForADelete(t *testing.T) {
	f := newFixture(t)
	f.apply(service(annotated("old", "change-group: old")))
	f.requests()
	f.apply(service(annotated("new", "change-rule: upsert after deleting old")))
	f.wantWrites("DELETE services/old", "PATCH services/new")
}

func TestACycleIsRefusedBeforeAnyWrite(t *testing.T) {
	f := newFixture(t)
	result := f.step(f.desired(account("early"),
		configMap(annotated("a", "change-group: a", "change-rule: upsert after upserting b"), ""),
		configMap(annotated("b", "change-group: b", "change-rule: upsert after upserting a"), "")))
	f.wantState(result, deploy.Failed, "ConfigMap NS/a waits for ConfigMap NS/b waits for ConfigMap NS/a")
	f.wantWrites()
}

func TestExistsAndNoopAreNeverWritten(t *testing.T) {
	f := newFixture(t)
	desired := f.desired(secret(annotated("issued", `exists: ""`, "change-group: issued"), ""), configMap(annotated("ignored", `noop: ""`), ""),
		service("issuer"), service(annotated("user", "change-rule: upsert after upserting issued")))
	f.wantState(f.step(desired), deploy.Progressing, "Secret NS/issued: does not exist yet")
	f.wantWrites("PATCH services/issuer")
	f.create(secret("issued", "k: v"))
	f.wantState(f.step(desired), deploy.Ready)
	f.wantWrites("PATCH services/user")
	f.deleteAll()
	f.wantPresent("Secret/issued")
}

func TestWaitRulesJudgeCustomResources(t *testing.T) {
	f := newFixture(t)
	f.watch()
	f.apply(widgetCRD, widget("w"), deployment(annotated("web", `disable-wait: ""`), ""),
		configMap(`rules, labels: {kapp.k14s.io/config: ""}`, `config.yml: "`+kappConfig(`waitRules: [{resourceMatchers: [{customResourceMatcher: {}}],
  conditionMatchers: [{type: Built, status: 'True', success: true}, {type: Built, status: 'False', failure: true}]}]`)+`"`))
	f.restart()
	f.wantState(f.check(), deploy.Progressing, "Widget NS/w: waiting for the condition Built=True")
	f.edit("Widget/w", `status: {conditions: [{type: Built, status: "False", message: no parts}]}`)
	f.wantState(f.check(), deploy.Failed, "Built=False: no parts")
	f.edit("Widget/w", `status: {conditions: [{type: Built, status: "True"}]}`)
	f.wantState(f.check(), deploy.Ready)
}
