package deploy_test

import (
	"fmt"
	"strings"
	"testing"

	"berth.dev/berth/internal/packaging/deploy"
)

func TestWhatLeavesTheRenderIsPruned(t *testing.T) {
	f := newFixture(t)
	f.apply(configMap("a", ""), configMap("b", ""), configMap(annotated("kept", "delete-strategy: orphan"), ""))
	f.apply(configMap("a", ""))
	f.wantAbsent("ConfigMap/b")
	f.wantField("ConfigMap/kept", "metadata.labels", "<nil>")

	f.options("--dangerous-allow-empty-list-of-resources")
	f.apply()
	f.wantAbsent("ConfigMap/a")
}

func TestAnotherAppsObjectIsRefusedByName(t *testing.T) {
	f := newFixture(t)
	first := f.neighbour("first")
	first.apply(configMap("contested", "by: first"))
	docs := []string{configMap("a", ""), configMap("contested", "by: second")}
	f.wantState(f.step(f.desired(docs...)), deploy.Failed, "ConfigMap NS/contested: it belongs to the App NS/first")
	f.wantText(fmt.Sprint(f.diff(docs...).Err()), "the App NS/first")
	f.wantAbsent("ConfigMap/a", "ConfigMap/shop.berth")

	f.options("--dangerous-override-ownership-of-existing-resources=true")
	f.apply(docs...)
	f.wantState(first.step(first.desired(configMap("contested", "by: first"))), deploy.Failed, "the App NS/shop")
	first.deleteAll()
	f.wantField("ConfigMap/contested", "data.by", "second")
}

func TestAnObjectThatNobodyOwnsIsAdopted(t *testing.T) {
	f := newFixture(t)
	f.create(configMap("plain", "theirs: v"), configMap("left, labels: {berth.dev/app: gone, berth.dev/app-namespace: NS}", ""))
	for _, object := range f.apply(configMap("plain", "ours: v"), configMap("left", "")).Objects {
		if object.Action != deploy.Adopt {
			t.Errorf("%s: action %q", object.ID, object.Action)
		}
	}
	f.wantField("ConfigMap/plain", "data", "map[ours:v theirs:v]")
	f.deleteAll()
	f.wantAbsent("ConfigMap/plain", "ConfigMap/left")
}

func TestAStrangerWithAPrunedNameIsLeftAlone(t *testing.T) {
	f := newFixture(t)
	f.apply(configMap("a", ""), configMap("b", ""))
	f.remove("ConfigMap/b")
	f.create(configMap("b", ""))
	f.apply(configMap("a", ""))
	f.wantPresent("ConfigMap/b")
}

func TestANamespaceOrDefinitionInUseIsNotPruned(t *testing.T) {
	f := newFixture(t)
	inside := configMap("a, namespace: NS-inner", "")
	f.apply("{apiVersion: v1, kind: Namespace, metadata: {name: NS-inner}}", inside, widgetCRD, widget("w"))
	f.requests()
	f.wantText(strings.Join(f.apply(inside, widget("w")).Warnings, "\n"), "Namespace NS-inner is left", "widgets.NS.example.com is left")
	if writes := strings.Join(f.writes(), " "); strings.Contains(writes, "DELETE") {
		t.Fatal(writes)
	}
}

func TestObjectsOfAKindThatIsGoneCountAsDeleted(t *testing.T) {
	f := newFixture(t)
	owner := f.neighbour("operator")
	owner.apply(widgetCRD)
	f.eventually(func() string { return f.step(f.desired(widget("w"))).Summary() })
	owner.options("--dangerous-delete-in-use-resources")
	owner.deleteAll()
	f.eventually(func() string {
		if summary := f.step(f.desired(widget("w"))).Summary(); !strings.Contains(summary, "install its CustomResourceDefinition") {
			return summary + "."
		}
		return ""
	})
	f.deleteAll()
	f.wantAbsent("ConfigMap/shop.berth")
}

func TestDeleteWaitsForFinalizersAndSurvivesARestart(t *testing.T) {
	f := newFixture(t)
	f.apply(service("web, finalizers: [example.com/hold]"), account("runner"))
	f.wantState(f.keep(f.Delete(f.ctx, f.inv)), deploy.Progressing, "Service NS/web: is being deleted", "example.com/hold")
	f.wantPresent("ServiceAccount/runner")
	f.edit("Service/web", "metadata: {finalizers: null}")
	f.restart()
	f.deleteAll()
	f.wantAbsent("ServiceAccount/runner", "ConfigMap/shop.berth")
}

func TestClaimsOwnedForDeletionGoWithTheApp(t *testing.T) {
	f := newFixture(t)
	const spec = "spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}"
	claim := func(name string) string {
		return "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {labels: {app: db}, name: " + name + "}, " + spec + "}"
	}
	f.apply(`{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db}, spec: {selector: {matchLabels: {app: db}},
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: main, image: db}]}},
  volumeClaimTemplates: [{metadata: {name: ` + annotated("scratch", `owned-for-deletion: ""`) + `}, ` + spec + `}, {metadata: {name: data}, ` + spec + `}]}}`)
	f.create(claim(annotated("scratch-db-0", `owned-for-deletion: ""`)), claim("data-db-0"), claim(annotated("scratch-db-other-0", `owned-for-deletion: ""`)))
	f.wantState(f.keep(f.Delete(f.ctx, f.inv)), deploy.Progressing, "scratch-db-0", "pvc-protection")
	f.edit("PersistentVolumeClaim/scratch-db-0", "metadata: {finalizers: null}")
	f.restart()
	f.deleteAll()
	f.wantAbsent("PersistentVolumeClaim/scratch-db-0")
	f.wantPresent("PersistentVolumeClaim/data-db-0", "PersistentVolumeClaim/scratch-db-other-0")
}

func TestHelmsKeepPolicyHoldsFromTheRenderOrTheLiveObject(t *testing.T) {
	f := newFixture(t)
	const keep = "annotations: {helm.sh/resource-policy: keep}"
	f.apply(configMap("rendered, "+keep, ""), configMap("stripped, "+keep, ""), configMap("by-hand", ""), configMap("plain", ""), configMap("last, "+keep, ""))
	f.edit("ConfigMap/stripped", "metadata: {annotations: null}")
	f.edit("ConfigMap/by-hand", "metadata: {"+keep+"}")
	f.restart()
	f.apply(configMap("last, "+keep, ""))
	f.deleteAll()
	f.wantPresent("ConfigMap/rendered", "ConfigMap/stripped", "ConfigMap/by-hand", "ConfigMap/last")
	f.wantAbsent("ConfigMap/plain")
}
