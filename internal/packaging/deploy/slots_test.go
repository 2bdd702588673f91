package deploy_test

import (
	"fmt"
	"strings"
	"testing"

	"berth.dev/berth/internal/packaging/deploy"
	"berth.dev/berth/internal/packaging/deploy/revision"
)

// slotted renders a ConfigMap and a Service for each "name=data", as a perSlot step would.
func (f *fixture) slotted(slots ...string) deploy.Desired {
	var docs []string
	var results []revision.Slot
	for _, slot := range slots {
		name, data, _ := strings.Cut(slot, "=")
		result := revision.Slot{Name: name, Slug: strings.ReplaceAll(name, "_", "-"), Digest: slot}
		if data == "broken" {
			result.Error, result.Digest = "the template failed", ""
		} else {
			metadata := result.Slug + ", labels: {berth.dev/slot: " + result.Slug + "}"
			docs = append(docs, configMap(metadata, data), service(metadata))
		}
		results = append(results, result)
	}
	desired := f.desired(docs...)
	desired.Digest, desired.Slots = fmt.Sprint(slots), results
	return desired
}

func (f *fixture) wantSlots(result deploy.Result, want string) {
	f.Helper()
	var got []string
	for _, slot := range result.Slots {
		got = append(got, slot.Name+"="+string(slot.State))
	}
	if strings.Join(got, " ") != want {
		f.Fatalf("the slots are %q, want %s\n%s", got, want, result.Summary())
	}
}

func TestChangingOneSlotTouchesNoOther(t *testing.T) {
	f := newFixture(t)
	f.watch()
	f.step(f.slotted("default=k: v", "pr_1=k: v", "pr_2=k: v"))
	f.requests()
	f.wantSlots(f.step(f.slotted("default=k: v", "pr_1=k: w", "pr_2=k: v")), "default=Ready pr_1=Ready pr_2=Ready")
	f.wantText(fmt.Sprint(f.requests()), "[GET configmaps/pr-1 PUT configmaps/shop.berth PATCH configmaps/pr-1 PUT configmaps/shop.berth]")
	f.wantSlots(f.step(f.slotted("default=k: v", "pr_2=k: v")), "default=Ready pr_2=Ready")
	f.wantWrites("DELETE services/pr-1", "DELETE configmaps/pr-1")
	f.wantSlots(f.check(), "default=Ready pr_2=Ready")
}

func TestASlotWhoseDigestStandsIsNotWritten(t *testing.T) {
	f := newFixture(t)
	f.step(f.slotted("default=k: v", "a=k: random1"))
	f.requests()
	desired := f.slotted("default=k: w", "a=k: random2")
	desired.Slots[1].Digest = "a=k: random1"
	f.step(desired)
	f.wantWrites("PATCH configmaps/default")
}

func TestAFailedSlotKeepsItsObjectsAndBlocksNoOther(t *testing.T) {
	f := newFixture(t)
	f.create(configMap("taken, labels: {berth.dev/app: shop2, berth.dev/app-namespace: NS}", ""), configMap("shop2.berth", ""))
	f.step(f.slotted("default=k: v", "a=k: v", "b=k: v", "c=k: v", "gone=k: v"))
	result := f.step(f.slotted("default=bad key: v", "a=broken", "b=bad key: v", "c=k: w", "new=k: v", "taken=k: v"))
	f.wantSlots(result, "default=Failed a=Failed b=Failed c=Ready new=Ready taken=Failed")
	f.wantText(result.Summary(), "slot a: the template failed", "slot b: ConfigMap NS/b", "slot taken: ConfigMap NS/taken: it belongs to the App NS/shop2")
	f.wantPresent("Service/a", "ConfigMap/a", "Service/new")
	f.wantAbsent("Service/gone", "Service/taken")
	f.wantField("ConfigMap/b", "data", "map[k:v]")
	f.wantField("ConfigMap/c", "data.k", "w")

	f.restart()
	f.wantSlots(f.step(f.slotted("default=broken", "b=k: w")), "default=Failed b=Ready")
	f.wantAbsent("Service/a", "ConfigMap/a")
	f.wantPresent("Service/default", "ConfigMap/default")
}

func TestChangeRulesStayWithinASlot(t *testing.T) {
	f := newFixture(t)
	var docs []string
	for _, slot := range []string{"default", "a"} {
		metadata := slot + ", labels: {berth.dev/slot: " + slot + "}"
		docs = append(docs, deployment(annotated(metadata, "change-group: web", "change-rule: upsert after upserting db"), ""),
			service(annotated(metadata, "change-rule: upsert after upserting web")))
	}
	desired := f.desired(append(docs, deployment(annotated("db", "change-group: db"), ""))...)
	desired.Slots = []revision.Slot{{Name: "default", Slug: "default"}, {Name: "a", Slug: "a"}}
	f.step(desired)
	f.wantWrites("PATCH deployments/db")
	f.makeAvailable("Deployment/db")
	f.step(desired)
	f.makeAvailable("Deployment/a")
	f.wantSlots(f.step(desired), "default=Progressing a=Ready")
	f.wantAbsent("Service/default")
}
