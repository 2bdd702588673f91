package deploy_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"berth.dev/berth/internal/packaging/deploy"
)

// wantPlan checks a plan's changes, and returns their diffs.
func (f *fixture) wantPlan(plan *deploy.Plan, want ...string) (diffs string) {
	f.Helper()
	var got []string
	for _, change := range plan.Changes {
		got = append(got, strings.ReplaceAll(fmt.Sprint(change.Action, " ", change.ID), f.Namespace, "NS"))
		diffs += change.Diff
	}
	if err := plan.Err(); err != nil || !slices.Equal(got, want) {
		f.Fatalf("the plan is %q, want %q (error: %v)\n%s", got, want, err, diffs)
	}
	return diffs
}

func TestDiffShowsWhatApplyWouldDoAndWritesNothing(t *testing.T) {
	f := newFixture(t)
	f.apply(configMap("same", "k: v"), configMap("changed", "k: old"), configMap("drifted", "k: v"), service("pruned"), deployment("web", ""))
	f.edit("ConfigMap/drifted", "data: {k: edited}")
	f.requests()
	docs := []string{configMap("same", "k: v"), configMap("changed", "k: new"), configMap("drifted", "k: v"), widget("w"), widgetCRD,
		deployment("web", "imagePullPolicy: IfNotPresent")}
	diffs := f.wantPlan(f.diff(docs...), "create CustomResourceDefinition widgets.NS.example.com",
		"update ConfigMap NS/changed", "update ConfigMap NS/drifted", "create Widget NS/w", "delete Service NS/pruned")
	f.wantText(diffs, "-  k: old\n+  k: new\n", "-  k: edited\n+  k: v\n", "+  size: 1\n")
	if writes := slices.DeleteFunc(f.requests(), func(r string) bool { return r[:3] == "GET" || r[:3] == "DRY" }); len(writes) > 0 {
		t.Fatalf("the diff wrote: %q", writes)
	}
	f.apply(docs...)
	f.wantPlan(f.diff(docs...))
}

func TestDiffHidesSecretData(t *testing.T) {
	f := newFixture(t)
	f.create(secret(`s, annotations: {kubectl.kubernetes.io/last-applied-configuration: hunter0, kapp.k14s.io/original: hunter0}`, ""))
	rules := kappConfig("diffMaskRules: [{path: [data, token], resourceMatchers: [{allMatcher: {}}]}]")
	f.apply(secret("s", "same: hunter1, changed: hunter2, dropped: hunter3"), secret("pruned", "k: hunter4"))
	diffs := f.wantPlan(f.diff(rules, secret("s", "same: hunter1, changed: hunter5"), secret("new", "k: hunter6"), configMap("c", "token: hunter7")),
		"update Secret NS/s", "create Secret NS/new", "create ConfigMap NS/c", "delete Secret NS/pruned")
	f.wantText(diffs, "-  changed: '*** (old)'\n", "+  changed: '*** (new)'\n", "   same: '***'\n")
	if strings.Contains(diffs, "hunter") || strings.Contains(diffs, "aHVudGVy") {
		t.Errorf("a secret shows in:\n%s", diffs)
	}
}

func TestANewNamespaceExcusesOnlyItsOwnAbsence(t *testing.T) {
	f := newFixture(t)
	const inside = ", namespace: NS-new"
	docs := []string{"{apiVersion: v1, kind: Namespace, metadata: {name: NS-new}}", configMap("fine"+inside, "")}
	f.wantPlan(f.diff(docs...), "create Namespace NS-new", "create ConfigMap NS-new/fine")
	err := f.diff(append(docs, configMap("bad"+inside, "a b: v"), widget("w"+inside))...).Err()
	f.wantText(fmt.Sprint(err), "ConfigMap NS-new/bad", "Widget NS-new/w")
}

func TestDiffReportsWhatTheServerWouldRefuse(t *testing.T) {
	f := newFixture(t)
	err := f.diff(configMap("fine", ""), deployment("web", "imagePullPolicy: Sometimes"), configMap("lost, namespace: NS-missing", ""), widget("w")).Err()
	f.wantText(fmt.Sprint(err), "Deployment NS/web", "Sometimes", `namespaces "NS-missing" not found`, "does not serve NS.example.com/v1 Widget")
}
