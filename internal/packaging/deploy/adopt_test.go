package deploy_test

import (
	"crypto/md5"
	"fmt"
	"os"
	"strings"
	"testing"

	"berth.dev/berth/internal/packaging/deploy"
)

func read(path string) string { return string(must(os.ReadFile(path))) }

// leftByKapp puts testdata/kapp/live.yaml in the cluster as kapp would have, and returns the render that it came from.
func (f *fixture) leftByKapp() string {
	// The association label is a digest of the namespace and the name.
	live := read("testdata/kapp/live.yaml")
	for _, key := range []string{"apps/Deployment/web", "apps/StatefulSet/db", "/Service/web", "/ConfigMap/conf", "/Secret/token"} {
		live = strings.ReplaceAll(live, "<"+key+">", fmt.Sprintf("v1.%x", md5.Sum([]byte(f.Namespace+"/"+key))))
	}
	f.createAs("kapp", strings.ReplaceAll(live, "APP", "17"+strings.TrimPrefix(f.Namespace, "test")))
	return read("testdata/kapp/rendered.yaml")
}

func TestTakingOverFromKappRestartsNothing(t *testing.T) {
	f := newFixture(t)
	rendered := f.leftByKapp()
	objects := []string{"Deployment/web", "StatefulSet/db", "Service/web", "ConfigMap/conf-ver-2", "Secret/token"}
	state := func() (all string) {
		for _, object := range objects {
			all += fmt.Sprintln(f.field(object, "metadata.uid"), f.field(object, "metadata.generation"), f.field(object, "spec"), f.field(object, "data"))
		}
		return all
	}
	before := state()
	f.wantPlan(f.diff(rendered))
	f.wantAbsent("ConfigMap/shop.berth")
	f.inv = must(f.Adopt(f.ctx, f.inv))
	f.restart()
	if result := f.apply(rendered); result.Wrote() || state() != before {
		t.Fatalf("the objects changed from\n%s\nto\n%s\n%+v", before, state(), result.Objects)
	}
	for _, object := range objects {
		if managers := f.field(object, "metadata.managedFields"); strings.Contains(managers, "manager:kapp") {
			t.Errorf("%s: %s", object, managers)
		}
	}
	f.wantPresent("ConfigMap/conf-ver-1")
	f.wantAbsent("ConfigMap/conf-ver-3")
	f.wantDrift("")

	f.deleteAll()
	f.wantAbsent(append(objects, "ConfigMap/conf-ver-1", "ConfigMap/shop.app", "ConfigMap/shop.app-change-abcde", "ConfigMap/shop.berth")...)
	f.wantPresent("ConfigMap/child")
}

func TestAnAppFromKappIsUpgradedAndPruned(t *testing.T) {
	f := newFixture(t)
	rendered := strings.NewReplacer("        - {name: OLD, value: v}\n", "", "  second: b\n", "", "name: token", "name: key").Replace(f.leftByKapp())
	docs := []string{rendered, deployment("new", ""), service(annotated("shared", `disable-default-label-scoping-rules: ""`))}
	diffs := f.wantPlan(f.diff(docs...), "create ConfigMap NS/conf-ver-3", "create Secret NS/key",
		"update Deployment NS/web", "create Deployment NS/new", "create Service NS/shared", "delete Secret NS/token")
	f.wantText(diffs, "-  second: b\n", "-        - name: OLD\n", "+            name: conf-ver-3\n")
	f.apply(docs...)
	if containers := f.field("Deployment/web", "spec.template.spec.containers"); strings.Contains(containers, "OLD") {
		t.Errorf("a field of kapp's lingers: %s", containers)
	}
	f.wantAbsent("Secret/token")
	f.wantField("Deployment/new", "spec.selector.matchLabels", f.field("Service/web", "spec.selector"))
	f.wantField("Service/shared", "spec.selector", "map[app:web]")
}

func TestKappsObjectsAreRefusedToOtherApps(t *testing.T) {
	f := newFixture(t)
	f.leftByKapp()
	other := f.neighbour("other")
	f.wantState(other.step(other.desired(secret("token", ""))), deploy.Failed, "belongs to the kapp app NS/shop.app")
	other.apply(service("own"))
	f.wantField("Service/own", "spec.selector", "map[app:web]")
}
