package deploy_test

import (
	"errors"
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/metadata"

	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/inventory"
	"berth.dev/berth/internal/testbed/cluster"
)

func (f *fixture) wantDrift(want string) {
	f.Helper()
	f.wantText("<"+fmt.Sprint(f.check().Drifted())+">", "<["+want+"]>")
}

func TestEditsToAppliedFieldsAreDriftAndOthersAreNot(t *testing.T) {
	f := newFixture(t)
	f.watch()
	docs := []string{secret("s", "k: v"), deployment("web", "")}
	f.apply(docs...)
	f.makeAvailable("Deployment/web")
	f.edit("Secret/s", "metadata: {annotations: {note: hello}}")
	f.wantDrift("")
	for _, edit := range []struct {
		do             func()
		drifted, write string
	}{
		{func() { f.edit("Secret/s", "data: {k: eA==}") }, "Secret NS/s", "PATCH secrets/s"},
		{func() { f.edit("Secret/s", "data: {k: null}") }, "Secret NS/s", "PATCH secrets/s"},
		{func() { f.edit("Secret/s", "metadata: {labels: null}") }, "Secret NS/s", "PATCH secrets/s"},
		{func() { f.remove("Secret/s") }, "Secret NS/s", "PATCH secrets/s"},
		{func() { f.edit("Deployment/web", "spec: {replicas: 5}", "scale") }, "Deployment NS/web", "PATCH deployments/web"},
	} {
		edit.do()
		f.wantDrift(edit.drifted)
		f.wantDrift(edit.drifted)
		f.requests()
		f.apply(docs...)
		f.wantWrites(edit.write)
		f.wantDrift("")
		f.wantField("Secret/s", "data.k", "dg==")
		f.wantField("Deployment/web", "spec.replicas", "1")
	}
}

func TestAnotherApplyOfTheAppIsNotRepairedAsDrift(t *testing.T) {
	f := newFixture(t)
	docs := []string{configMap("changed", "k: old"), configMap("pruned", "")}
	f.apply(docs...)
	f.neighbour(f.App.Name).apply(configMap("changed", "k: new"))
	f.requests()
	if _, err := f.try(f.desired(docs...)); !errors.Is(err, inventory.ErrStale) {
		t.Fatalf("the repair gave %v", err)
	}
	f.wantWrites()
}

func TestAMetadataWatchSeesWhatAnApplyRecorded(t *testing.T) {
	f := newFixture(t)
	f.apply(deployment("web", "ports: [{containerPort: 80}]"), service("web"), widgetCRD, widget("w"))
	client := metadata.NewForConfigOrDie(cluster.Shared(t).Config)
	for _, entry := range f.inv.Entries {
		resource := must(f.admin.Resource(f.ctx, entry.GroupVersionKind()))
		partial := must(client.Resource(resource.GroupVersionResource).Namespace(entry.Namespace).Get(f.ctx, entry.Name, metav1.GetOptions{}))
		if seen := inventory.Observe(partial); seen.Fields != entry.Fields {
			t.Errorf("%s looks drifted", entry.Ref)
		}
	}
}

func TestRandomOutputDoesNotChurn(t *testing.T) {
	f := newFixture(t)
	render := func(digest, random string) deploy.Desired {
		desired := f.desired(secret("a", "k: "+random), secret("b", "k: "+random), configMap("run-"+random, ""), configMap(annotated("v", `versioned: ""`), "k: "+random))
		desired.Digest = digest
		return desired
	}
	f.step(render("same", "one"))
	f.restart()
	f.requests()
	f.wantState(f.step(render("same", "two")), deploy.Ready)
	f.wantWrites()
	f.remove("Secret/a")
	f.wantState(f.step(render("same", "three")), deploy.Ready)
	f.wantWrites("PATCH secrets/a")
	if !f.Current(f.inv, "same") || f.Current(f.inv, "other") {
		t.Error("the inventory does not record the digest")
	}
	f.step(render("other", "four"))
	f.wantField("Secret/b", "data.k", "Zm91cg==")
	f.wantAbsent("ConfigMap/run-one")
}

func TestAFinishedJobThatIsRemovedIsNotDrift(t *testing.T) {
	f := newFixture(t)
	f.watch()
	docs := []string{job("done", "a"), job("running", "a")}
	f.apply(docs...)
	f.complete("Job/done")
	f.check()
	f.remove("Job/done")
	f.remove("Job/running")
	f.restart()
	f.wantDrift("Job NS/running")
	f.requests()
	f.apply(docs...)
	f.wantWrites("PATCH jobs/running")
}

func TestAFailedJobThatIsRemovedRunsAgainOnlyWhenAsked(t *testing.T) {
	f := newFixture(t)
	desired := f.desired(job("migrate", "a"))
	f.step(desired)
	f.fail("Job/migrate")
	f.wantState(f.check(), deploy.Failed, "too many retries")
	f.remove("Job/migrate")
	f.restart()
	f.wantState(f.step(desired), deploy.Failed, "failed, and has been removed")
	desired.Retry = true
	f.wantState(f.step(desired), deploy.Progressing)
	f.wantPresent("Job/migrate")
}

func TestACacheThatLagsCausesNoWrite(t *testing.T) {
	f := newFixture(t)
	f.apply(configMap("a", "k: v"))
	old := inventory.Observe(f.get("ConfigMap/a"))
	f.apply(configMap("a", "other: v"))
	for _, seen := range []*inventory.Observation{old, nil} {
		f.Watch = func(inventory.Entry) (*inventory.Observation, bool) { return seen, true }
		f.requests()
		f.wantDrift("")
		f.apply(configMap("a", "other: v"))
		f.wantWrites()
	}
}
