package deploy_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	berthcluster "berth.dev/berth/internal/packaging/cluster"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/packaging/deploy/revision"
	"berth.dev/berth/internal/testbed/cluster"
)

func TestAnInventoryThatCannotBeTrustedIsRebuiltFromTheLabels(t *testing.T) {
	quoted := func(text string) string { return fmt.Sprintf("data: {inventory.json: %q}", text) }
	for name, harm := range map[string]func(f *fixture, earlier string){
		"deleted":  func(f *fixture, _ string) { f.remove("ConfigMap/shop.berth") },
		"garbled":  func(f *fixture, _ string) { f.edit("ConfigMap/shop.berth", quoted("{oops")) },
		"emptied":  func(f *fixture, _ string) { f.edit("ConfigMap/shop.berth", "data: null") },
		"edited":   func(f *fixture, _ string) { f.edit("ConfigMap/shop.berth", quoted(`{"version": 1, "objects": []}`)) },
		"restored": func(f *fixture, earlier string) { f.edit("ConfigMap/shop.berth", quoted(earlier)) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			first := []string{configMap("a", "k: one")}
			f.apply(first...)
			earlier := f.get("ConfigMap/shop.berth").Object["data"].(map[string]any)["inventory.json"].(string)
			role := "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: NS}}"
			f.apply(configMap("a", "k: two"), service("web"), role)
			f.create(configMap("copy, labels: {berth.dev/app: shop, berth.dev/app-namespace: NS}", ""))

			harm(f, earlier)
			f.restart()
			f.wantPlan(f.diff(first...), "update ConfigMap NS/a", "delete Service NS/web", "delete ClusterRole NS")
			f.wantText(strings.Join(f.step(f.desired(first...)).Warnings, "\n"), "has been rebuilt")
			f.wantField("ConfigMap/a", "data.k", "one")
			f.wantAbsent("Service/web", "ClusterRole/NS")
			f.wantPresent("ConfigMap/copy")

			f.restart()
			if !f.Current(f.inventory(), f.desired(first...).Digest) {
				t.Error("the new inventory is not trusted")
			}
		})
	}
}

func TestAnAppWithNoInventoryIsDeletedByItsLabels(t *testing.T) {
	f := newFixture(t)
	f.grant("{apiGroups: [''], resources: [configmaps, services], verbs: ['*']}")
	f.apply(configMap("a", ""), service("web"))
	f.remove("ConfigMap/shop.berth")
	f.restart()
	f.deleteAll()
	f.wantAbsent("ConfigMap/a", "Service/web")
}

func TestSomeonesConfigMapOfTheSameNameIsNotOverwritten(t *testing.T) {
	f := newFixture(t)
	f.create(configMap("shop.berth", "theirs: v"))
	_, err := f.Inventory(f.ctx)
	f.wantText(fmt.Sprint(err), "is no inventory")
}

func TestDriftIsSeenInARestoredObjectWithALowerVersion(t *testing.T) {
	f := newFixture(t)
	f.apply(configMap("a", "k: v"))
	f.remove("ConfigMap/a")
	f.create(configMap("a, labels: {berth.dev/app: shop, berth.dev/app-namespace: NS}", "k: edited"))
	f.Watch = func(inventory.Entry) (*inventory.Observation, bool) {
		seen := inventory.Observe(f.get("ConfigMap/a"))
		seen.ResourceVersion = "1"
		return seen, true
	}
	f.wantDrift("ConfigMap NS/a")
}

func TestAnInventoryThatWouldOutgrowItsConfigMapIsRefusedFirst(t *testing.T) {
	f := newFixture(t)
	// As they are planned these entries fit, and with their UIDs they would not.
	var docs []string
	for i := range 7000 {
		name := ""
		for part := range 13 {
			name += inventory.Digest(fmt.Sprint(i, part))
		}
		docs = append(docs, configMap("a"+name, ""))
	}
	_, err := f.try(f.desired(docs...))
	f.wantText(fmt.Sprint(err), "split the App")
	if requests := f.requests(); len(requests) > 10 {
		t.Errorf("the refusal took %d requests", len(requests))
	}
}

func TestARenderIsEmptyIfItsDefaultSlotIs(t *testing.T) {
	f := newFixture(t)
	f.step(f.slotted("default=k: v", "next=k: v"))
	for _, next := range []string{"next=k: v", "next=broken"} {
		desired := f.slotted(next)
		desired.Slots = append(desired.Slots, f.slotted("default=").Slots...)
		_, err := f.try(desired)
		f.wantText(fmt.Sprint(err), "no objects in the default slot")
	}
	f.wantPresent("ConfigMap/default")
}

func TestARollbackLeavesDefinitionsAsTheyAre(t *testing.T) {
	f := newFixture(t)
	newer := strings.Replace(widgetCRD, "plural: widgets", "plural: widgets, shortNames: [NS]", 1)
	f.apply(newer, configMap("a", "k: new"))
	for _, docs := range [][]string{{widgetCRD, configMap("a", "k: old")}, {configMap("a", "k: old")}} {
		desired := f.desired(docs...)
		desired.Rollback = true
		f.eventually(func() string { return f.step(desired).Summary() })
		f.wantField("ConfigMap/a", "data.k", "old")
		f.wantField(widgetDefinition, "spec.names.shortNames", "["+f.Namespace+"]")
	}
	f.apply(widgetCRD, configMap("a", "k: fixed"))
	f.wantField(widgetDefinition, "spec.names.shortNames", "<nil>")
}

func TestASecretInAnAPIVersionOrAKindIsNeverShown(t *testing.T) {
	f := newFixture(t)
	const token = "marker4711"
	for _, doc := range []string{
		"{apiVersion: marker4711/v1, kind: Thing, metadata: {name: a}}",
		"{apiVersion: apps/marker4711, kind: Deployment, metadata: {name: a}}",
		"{apiVersion: v1, kind: marker4711, metadata: {name: " + annotated("a", `change-group: "{kind}"`) + "}}",
		"{apiVersion: v1, kind: marker4711, metadata: {name: a, labels: {n: 1}}}",
		"{apiVersion: NS.example.com/marker4711, kind: Widget, metadata: {name: a}}",
	} {
		desired := f.desired(doc, widgetCRD, configMap("fine", ""))
		desired.Masker.Secrets = [][]byte{[]byte("token: " + token), []byte("kind: ConfigMap")}
		var said string
		f.eventually(func() string {
			result, err := f.try(desired)
			said += fmt.Sprint(err, result.Objects, result.Slots, result.Warnings, f.get("ConfigMap/shop.berth"))
			if err == nil && result.State() != deploy.Failed {
				return "it has not failed: " + result.Summary()
			}
			return ""
		})
		if plan, err := f.Diff(f.ctx, f.inv, desired); err == nil {
			said += fmt.Sprint(plan.Err())
		}
		if strings.Contains(said, token) {
			t.Errorf("the secret shows in %s", said)
		}
	}
	f.wantPresent("ConfigMap/fine")
}

func TestALostInventoryIsRebuiltFromTheRevisionWithNoRightToList(t *testing.T) {
	f := newFixture(t)
	f.grant("{apiGroups: ['', batch], resources: [configmaps, services, jobs], verbs: [get, create, update, patch, delete]}")
	secrets := must(must(berthcluster.Connect(cluster.Shared(t).Config)).Self().Secrets(f.Namespace))
	f.Revisions = revision.NewStore(secrets, f.Namespace, f.App.Name)
	docs := []string{job("migrate", "a"), service("web"), configMap("kept, annotations: {helm.sh/resource-policy: keep}", "")}
	first := f.desired(docs...)
	first.Record.Number = 1
	f.step(first)
	f.complete("Job/migrate")
	f.wantState(f.check(), deploy.Ready)
	outcome := revision.Outcome{State: revision.Succeeded, Ready: []string{"default"}}
	if err := errors.Join(f.Revisions.Create(f.ctx, &first.Revision), f.Revisions.SetOutcome(f.ctx, 1, outcome)); err != nil {
		t.Fatal(err)
	}
	f.remove("Job/migrate")
	f.edit("ConfigMap/kept", "metadata: {annotations: null}")
	f.remove("ConfigMap/shop.berth")

	f.restart()
	f.wantState(f.apply(job("migrate", "a"), configMap("new", "")), deploy.Ready)
	f.wantAbsent("Job/migrate", "Service/web")
	f.wantPresent("ConfigMap/kept")
}
