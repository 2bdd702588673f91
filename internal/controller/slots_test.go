package controller_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	packaging "berth.dev/berth/api/packaging/v1alpha1"
)

// slotted has a shared step and a perSlot chart, whose values can make it fail, be refused, or need a rollout.
func slotted() string {
	web := `{{ if .Values.broken }}{{ fail "this slot is broken" }}{{ end }}` + "\n" + valueTemplate +
		"{{ if .Values.refused }}\n  bad/key: x\n{{ end }}\n{{ if .Values.slow }}\n" + deployment("{{ .Release.Name }}") + "{{ end }}"
	files := inline("database.yaml", configMap("database", "shared"),
		"web/Chart.yaml", "{apiVersion: v2, name: web, version: 1.0.0}", "web/values.yaml", "value: production", "web/templates/all.yaml", web)
	return pkg("shop.example.com", "1.0.0", "fetch: ["+files+"]", "template: [{ytt: {paths: [database.yaml]}}, {perSlot: true, helmTemplate: {path: web}}]")
}

func (n *tenant) setSlot(name, values string) {
	n.Helper()
	n.patch("shop", &packaging.PackageInstall{}, fmt.Sprintf(`{"spec":{"slots":{%q:{"values":[{"inline":%s}]}}}}`, name, values))
}

func slotStates(slots []kappctrl.SlotStatus) string {
	var states []string
	for _, slot := range slots {
		states = append(states, fmt.Sprintf("%s=%s/%d", slot.Name, slot.State, slot.Objects))
	}
	return strings.Join(states, " ")
}

func (n *tenant) awaitSlots(want string) (shop *packaging.PackageInstall) {
	n.Helper()
	n.eventually(func() error {
		shop = n.awaitInstall("shop", kappctrl.Ready)
		if got := slotStates(shop.Status.Slots); got != want {
			return fmt.Errorf("slots are %s, want %s: %s", got, want, toJSON(shop.Status))
		}
		return nil
	})
	return shop
}

func TestABrokenSlotKeepsItsObjectsAndBlocksNoOther(t *testing.T) {
	n := shared(t)
	n.apply(slotted(), install("shop", "shop.example.com", "1.0.0"))
	n.setSlot("feature_1", `{"value":"one"}`)
	n.setSlot("other", `{"value":"one"}`)
	if shop := n.awaitSlots("default=Ready/2 feature_1=Ready/1 other=Ready/1"); !shop.Status.Is(kappctrl.SlotsReady) || shop.Status.Slots[1].Slug != "feature-1" {
		t.Errorf("status = %s", toJSON(shop.Status))
	}

	for i, fault := range []struct{ values, message string }{
		{`{"value":"two","broken":true}`, "this slot is broken"},
		{`{"value":"two","refused":true}`, "bad/key"},
	} {
		n.setSlot("feature_1", fault.values)
		n.setSlot("other", fmt.Sprintf(`{"value":"%d"}`, i))
		n.awaitValue("shop-other", fmt.Sprint(i))
		status := n.awaitSlots("default=Ready/2 feature_1=Failed/1 other=Ready/1").Status
		if !strings.Contains(status.Slots[1].Message, fault.message) || status.Is(kappctrl.SlotsReady) || !strings.Contains(status.FriendlyDescription, "1 of 3 slots failed: feature_1") {
			t.Errorf("status = %s", toJSON(status))
		}
		n.awaitValue("shop-feature-1", "one")
	}
	n.awaitEvent(n.namespace, "Warning PackageInstall shop SlotFailed")

	n.patch("shop", &packaging.PackageInstall{}, `{"spec":{"slots":{"feature_1":null}}}`)
	n.awaitSlots("default=Ready/2 other=Ready/1")
	n.awaitGone("shop-feature-1", &corev1.ConfigMap{})
}

func TestEachSlotHasItsOwnHealth(t *testing.T) {
	n := shared(t)
	n.apply(slotted(), install("shop", "shop.example.com", "1.0.0"))
	n.setSlot("preview", `{"slow":true}`)
	if shop := n.awaitSlots("default=Ready/2 preview=Progressing/2"); shop.Status.Is(kappctrl.SlotsReady) {
		t.Errorf("status = %s", toJSON(shop.Status))
	}
	n.rollOut("shop-preview")
	n.kubectl("wait", "pkgi/shop", "--for=condition=SlotsReady", "--timeout=2m")
	if states := slotStates(n.awaitApp("shop", kappctrl.SlotsReady).Status.Slots); states != "default=Ready/2 preview=Ready/2" {
		t.Errorf("the App's slots are %s", states)
	}
}

func TestChangingOneSlotOf200RunsAndWritesOnlyThatSlot(t *testing.T) {
	n := exclusive(t)
	controller := n.start()
	var slots []string
	for i := range 200 {
		slots = append(slots, fmt.Sprintf("s%d: {values: [{inline: {value: one}}]}", i))
	}
	n.apply(slotted(), install("shop", "shop.example.com", "1.0.0", "slots: {"+strings.Join(slots, ", ")+"}"))
	n.awaitInstall("shop", kappctrl.SlotsReady)

	requests, before := n.recordRequests(), controller.Metric(t, "berth_render_steps_total")
	n.setSlot("s7", `{"value":"two"}`)
	n.awaitValue("shop-s7", "two")
	n.awaitInstall("shop", kappctrl.SlotsReady)
	if runs := controller.Metric(t, "berth_render_steps_total") - before; runs != 1 {
		t.Errorf("%v steps ran", runs)
	}
	// The revision is stored before the object is written, and gets its outcome afterwards.
	want := []string{"apps/shop", "secrets/shop.berth.v2", "configmaps/shop-s7", "secrets/shop.berth.v2"}
	if objects := written(requests()); !slices.Equal(objects, want) || len(requests()) > 15 {
		t.Errorf("%d requests wrote %v", len(requests()), objects)
	}
}
