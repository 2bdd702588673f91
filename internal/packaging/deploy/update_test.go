package deploy_test

import (
	"strings"
	"testing"

	"berth.dev/berth/internal/packaging/deploy"
)

func TestAnInvalidUpdateNeverDeletes(t *testing.T) {
	f := newFixture(t)
	f.apply(job("j", "one"))
	f.requests()
	f.wantState(f.step(f.desired(job("j", "two"))), deploy.Failed, "immutable", "fallback-on-replace")
	f.wantWrites("PATCH jobs/j")
}

func TestReplacingStrategies(t *testing.T) {
	f := newFixture(t)
	docs := func(value string) []string {
		return []string{
			job(annotated("j", "update-strategy: fallback-on-replace"), value),
			configMap(annotated("fallback", "update-strategy: fallback-on-replace"), "k: "+value),
			secret(annotated("always", "update-strategy: always-replace"), "k: "+value),
		}
	}
	f.apply(docs("one")...)
	uids := map[string]string{}
	for _, object := range []string{"Job/j", "ConfigMap/fallback", "Secret/always"} {
		uids[object] = f.field(object, "metadata.uid")
	}
	f.wantPlan(f.diff(docs("two")...), "update ConfigMap NS/fallback", "replace Secret NS/always", "replace Job NS/j")
	f.apply(docs("two")...)
	for object, uid := range uids {
		if replaced := f.field(object, "metadata.uid") != uid; replaced != (object != "ConfigMap/fallback") {
			t.Errorf("%s: replaced is %t", object, replaced)
		}
	}
}

func TestAnObjectIsNotDeletedForAnInvalidReplacement(t *testing.T) {
	f := newFixture(t)
	name := annotated("j", "update-strategy: fallback-on-replace")
	f.apply(job(name, "one"))
	f.wantState(f.step(f.desired(job(name, ""))), deploy.Failed, "image: Required value")
	f.wantPresent("Job/j")
}

func TestSkipCreatesAndNeverUpdates(t *testing.T) {
	f := newFixture(t)
	f.create(configMap("theirs", "k: theirs"))
	docs := func(value string) []string {
		return []string{configMap(annotated("ours", "update-strategy: skip"), "k: "+value), configMap(annotated("theirs", "update-strategy: skip"), "k: "+value)}
	}
	f.apply(docs("one")...)
	f.edit("ConfigMap/ours", "data: {k: edited}")
	f.wantDrift("")
	f.wantPlan(f.diff(docs("two")...))
	f.apply(docs("two")...)
	f.wantWrites("PATCH configmaps/ours")
	f.remove("ConfigMap/ours")
	f.apply(docs("two")...)
	f.wantField("ConfigMap/ours", "data.k", "two")
	f.deleteAll()
	f.wantField("ConfigMap/theirs", "data.k", "theirs")
}

func TestRebaseRulesKeepWhatWasSet(t *testing.T) {
	f := newFixture(t)
	rules := kappConfig(`rebaseRules: [
  {path: [data, password], type: copy, sources: [existing, new], resourceMatchers: [{kindNamespaceNameMatcher: {kind: ConfigMap, namespace: NS, name: a}}]},
  {path: [data, once], type: copy, sources: [new, existing], resourceMatchers: [{allMatcher: {}}]},
  {paths: [[data, {regex: ^tmp}]], type: remove, resourceMatchers: [{allMatcher: {}}]},
  {path: [spec, replicas], type: copy, sources: [existing, new], resourceMatchers: [{apiVersionKindMatcher: {apiVersion: apps/v1, kind: Deployment}}]}]`)
	f.apply(rules, configMap("a", "password: first, once: v, k: old"), deployment("web", ""))
	f.edit("Deployment/web", "spec: {replicas: 5}", "scale")
	f.apply(rules, configMap("a", "password: second, tmp1: v, k: new"), deployment("web", ""))
	f.wantField("ConfigMap/a", "data", "map[k:new once:v password:first]")
	f.wantField("Deployment/web", "spec.replicas", "5")

	f.edit("Deployment/web", "spec: {replicas: 7}", "scale")
	f.wantDrift("")
}

func TestAPlaceholderSecretIsNeverOverwritten(t *testing.T) {
	f := newFixture(t)
	placeholder := func(revision string) string {
		return `{apiVersion: v1, kind: Secret, type: kubernetes.io/dockerconfigjson, data: {.dockerconfigjson: e30K},
  metadata: {name: pull, labels: {revision: ` + revision + `}, annotations: {secretgen.carvel.dev/image-pull-secret: ""}}}`
	}
	f.apply(placeholder("a"))
	const filled = "eyJhdXRocyI6e319"
	// It is filled between berth's read and its write.
	f.traffic.before = func(request string) error {
		if request == "PATCH secrets/pull" {
			f.edit("Secret/pull", "data: {.dockerconfigjson: "+filled+"}")
		}
		return nil
	}
	f.apply(placeholder("b"))
	f.traffic.before = nil
	f.apply(placeholder("c"))
	f.wantField("Secret/pull", "data", "map[.dockerconfigjson:"+filled+"]")
	f.edit("Secret/pull", "data: {.dockerconfigjson: e30=}")
	f.wantDrift("")
}

func TestBlanksThatTheClusterFillsAreNotClaimed(t *testing.T) {
	f := newFixture(t)
	f.apply(strings.Replace(deployment("web", ""), "replicas: 1", "replicas: null", 1),
		`{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: NS}, rules: [],
  aggregationRule: {clusterRoleSelectors: [{matchLabels: {rbac.authorization.k8s.io/aggregate-to-view: "true"}}]}}`)
	f.edit("Deployment/web", "spec: {replicas: 5}", "scale")
	f.eventually(func() string {
		if !strings.Contains(f.field("ClusterRole/NS", "rules"), "pods") {
			return "the role was not aggregated"
		}
		return ""
	})
	f.wantDrift("")
}

func TestWhatACreateToleratesIsApplied(t *testing.T) {
	f := newFixture(t)
	strict := strings.Replace(widgetCRD, "x-kubernetes-preserve-unknown-fields: true", "properties: {spec: {type: object, properties: {size: {type: integer}}}}", 1)
	docs := func(size string) []string {
		return []string{strict, strings.Replace(widget("w"), "size: 1", "size: "+size+", keySize: 1, a.b: 2", 1),
			deployment("web", "colour: red, env: [{name: A, value: first}, {name: B, value: v}, {name: A, value: last}]")}
	}
	f.apply(docs("1")...)
	f.wantText(f.field("Deployment/web", "spec.template.spec.containers"), "env:[map[name:B value:v] map[name:A value:last]]")
	f.wantPlan(f.diff(docs("1")...))
	f.wantText(strings.Join(f.apply(docs("2")...).Warnings, "\n"), "Widget has no field spec.keySize", "Widget has no field spec.a.b")
	f.wantField("Widget/w", "spec", "map[size:2]")
	f.wantState(f.step(f.desired(deployment("web", `env: [{name: A, value: a}, {name: A, value: "$(A):b"}]`))), deploy.Failed, "duplicate entries")
}

func TestAChangedVersionedObjectGetsANewName(t *testing.T) {
	f := newFixture(t)
	docs := func(value string) []string {
		return []string{
			deployment("web", "envFrom: [{configMapRef: {name: conf}}, {secretRef: {name: conf}}]"),
			configMap(annotated("conf", `versioned: ""`, `num-versions: "2"`, `versioned-keep-original: ""`), "k: "+value), secret("conf", ""),
			account(annotated("user", `versioned-explicit-ref: "{apiVersion: v1, kind: ConfigMap, namespace: NS, name: conf}"`)),
		}
	}
	f.apply(docs("one")...)
	f.apply(docs(`"one"`)...)
	f.wantAbsent("ConfigMap/conf-ver-2")
	f.apply(docs("two")...)
	f.wantField("ConfigMap/conf-ver-1", "data.k", "one")
	f.apply(docs("three")...)
	f.wantAbsent("ConfigMap/conf-ver-1")
	f.wantPresent("ConfigMap/conf-ver-2")
	f.wantField("ConfigMap/conf", "data.k", "three")
	f.wantText(f.field("Deployment/web", "spec.template.spec.containers"), "configMapRef:map[name:conf-ver-3]", "secretRef:map[name:conf]")
	f.wantText(f.field("ServiceAccount/user", "metadata.annotations"), "name: conf-ver-3")
	f.apply(account("user"))
	f.wantAbsent("ConfigMap/conf-ver-2", "ConfigMap/conf-ver-3", "ConfigMap/conf")
}

func TestRefusedVersionsDoNotPushOutTheOneInUse(t *testing.T) {
	f := newFixture(t)
	docs := func(data string) []string {
		return []string{deployment("web", "envFrom: [{configMapRef: {name: conf}}]"), configMap(annotated("conf", `versioned: ""`, `num-versions: "2"`), data)}
	}
	f.apply(docs("k: v")...)
	for _, bad := range []string{"a b: v", "c d: v"} {
		f.wantState(f.step(f.desired(docs(bad)...)), deploy.Failed)
		f.wantText(f.field("Deployment/web", "spec.template.spec.containers"), "conf-ver-1")
	}
	f.apply(docs("k: w")...)
	f.wantPresent("ConfigMap/conf-ver-1")
}
