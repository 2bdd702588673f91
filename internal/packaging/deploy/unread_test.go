package deploy_test

import (
	"context"
	"slices"
	"testing"

	"berth.dev/berth/internal/packaging/cluster/kube"
	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/inventory"
)

// emptyCache gives the App a cache that has seen no object, whatever the cluster holds.
func (f *fixture) emptyCache() {
	f.Absent = func(context.Context, kube.Ref) bool { return true }
}

// frozenWatch gives the App a watch that goes on showing its objects as they are now.
func (f *fixture) frozenWatch() {
	seen := map[kube.Ref]*inventory.Observation{}
	for _, entry := range f.inv.Entries {
		seen[entry.Ref] = inventory.Observe(must(f.admin.Get(f.ctx, entry.Ref)))
	}
	f.Watch = func(entry inventory.Entry) (*inventory.Observation, bool) { return seen[entry.Ref], true }
}

func (f *fixture) wantUnread(object string) {
	f.Helper()
	if requests := f.requests(); slices.Contains(requests, "GET "+object) {
		f.Fatalf("%s was read: %q", object, requests)
	}
}

func TestAnObjectThatTheCacheLacksIsCreatedUnread(t *testing.T) {
	f := newFixture(t)
	f.emptyCache()
	f.apply(configMap("settings", "k: ours"))
	f.wantUnread("configmaps/settings")
	f.wantField("ConfigMap/settings", "data.k", "ours")
}

func TestACacheThatLagsDoesNotCostAnotherAppItsObject(t *testing.T) {
	f := newFixture(t)
	f.neighbour("other").apply(configMap("settings", "k: theirs"))
	f.emptyCache()
	f.wantState(f.step(f.desired(configMap("settings", "k: ours"))), deploy.Failed, "other")
	f.deleteAll()
	f.wantField("ConfigMap/settings", "data.k", "theirs")
}

func TestAnObjectThatAppearsAfterTheDryRunIsNotOverwritten(t *testing.T) {
	f := newFixture(t)
	plan := must(f.Plan(f.ctx, f.inventory(), f.desired(configMap("settings", "k: ours"))))
	if err := f.DryRun(f.ctx, plan); err != nil {
		t.Fatal(err)
	}
	f.neighbour("other").apply(configMap("settings", "k: theirs"))
	f.wantState(f.keep(f.Apply(f.ctx, plan)), deploy.Failed, "other")
	f.wantField("ConfigMap/settings", "data.k", "theirs")
}

func TestAnObjectThatTheWatchShowsUnchangedIsDeletedUnread(t *testing.T) {
	f := newFixture(t)
	f.apply(configMap("settings", "k: v"))
	f.frozenWatch()
	f.requests()
	f.deleteAll()
	f.wantUnread("configmaps/settings")
	f.wantAbsent("ConfigMap/settings")
}

func TestAWatchThatLagsDeletesNothingThatShouldStay(t *testing.T) {
	f := newFixture(t)
	f.apply(configMap("kept", ""), configMap("orphaned", ""), configMap("replaced", ""))
	f.frozenWatch()
	f.edit("ConfigMap/kept", "metadata: {annotations: {helm.sh/resource-policy: keep}}")
	f.edit("ConfigMap/orphaned", "metadata: {annotations: {kapp.k14s.io/delete-strategy: orphan}}")
	f.remove("ConfigMap/replaced")
	f.create("{apiVersion: v1, kind: ConfigMap, metadata: {name: replaced}}")
	f.deleteAll()
	f.wantPresent("ConfigMap/kept", "ConfigMap/orphaned", "ConfigMap/replaced")
}
