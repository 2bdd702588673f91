package controller_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
)

// outcomes returns the outcome of each of an App's revisions, as `berth history` lists them.
func (n *tenant) outcomes(name string) string {
	n.Helper()
	var history []struct{ Outcome string }
	n.must(json.Unmarshal([]byte(n.mustBerth("", "history", "--name", name, "-o", "json")), &history))
	var outcomes []string
	for _, entry := range history {
		outcomes = append(outcomes, entry.Outcome)
	}
	return strings.Join(outcomes, " ")
}

func (n *tenant) awaitOutcomes(name, want string) {
	n.Helper()
	n.eventually(func() error {
		if got := n.outcomes(name); got != want {
			return fmt.Errorf("the outcomes are %q, want %q", got, want)
		}
		return nil
	})
}

func TestADeployThatTimesOutGoesBackAndStaysThereThroughARestart(t *testing.T) {
	n := exclusive(t)
	first := n.start()
	release := func(objects string) {
		n.apply(app("shop", objects, "rollback: {onFailure: true}", "deploy: [{kapp: {rawOptions: [--wait-timeout=1s]}}]"))
	}
	release(configMap("settings", "one"))
	n.awaitApp("shop", kappctrl.Ready)
	release(configMap("settings", "two") + deployment("web") + widgetDefinition)
	n.awaitApp("shop", kappctrl.ReconcileFailed, kappctrl.RolledBack, "revision 1: timed out after 1s", "/web")
	n.awaitOutcomes("shop", "Succeeded Failed Succeeded")
	n.awaitValue("settings", "one")
	n.kubectl("get", "crd", "widgets."+n.namespace+".example.com")

	first.Kill()
	n.delete("settings", &corev1.ConfigMap{})
	second := n.start()
	n.awaitValue("settings", "one")
	if renders := second.Metric(t, "berth_renders_total"); renders != 0 {
		t.Errorf("the rejected inputs were rendered %v times more", renders)
	}
	release(configMap("settings", "three"))
	n.awaitApp("shop", kappctrl.Ready)
	n.awaitOutcomes("shop", "Succeeded Failed Succeeded Succeeded")
}

func TestOnlyTheSlotThatFailedGoesBack(t *testing.T) {
	n := shared(t)
	template := valueTemplate + `{{ if eq .Values.value "bad" }}` + configMap("Not_A_Name", "x") + `{{ end }}`
	release := func(main, blue, green string) {
		values := func(value string) string { return "[{inline: {value: " + value + "}}]" }
		n.apply(customApp("shop", "rollback: {onFailure: true}", "fetch: ["+chart(template)+"]",
			"template: [{perSlot: true, helmTemplate: {valuesFrom: "+values(main)+"}}]",
			"slots: {blue: {values: "+values(blue)+"}, green: {values: "+values(green)+"}}"))
	}
	release("one", "one", "one")
	n.awaitApp("shop", kappctrl.SlotsReady)
	release("two", "bad", "two")
	n.awaitOutcomes("shop", "Succeeded Succeeded Succeeded")
	status := n.awaitApp("shop", kappctrl.Ready, "slots failed: blue").Status
	if blue := status.Slots[1]; !strings.HasPrefix(blue.Message, "rolled back: ") || !strings.Contains(blue.Message, "Not_A_Name") {
		t.Errorf("blue = %s", toJSON(blue))
	}
	n.awaitValue("shop", "two")
	n.awaitValue("shop-blue", "one")
	n.awaitValue("shop-green", "two")
}

func TestTheControllerKeepsARollbackThatAPersonAskedFor(t *testing.T) {
	n := shared(t)
	for _, value := range []string{"one", "two"} {
		n.apply(app("shop", configMap("settings", value)))
		n.awaitApp("shop", kappctrl.Ready)
	}
	n.mustBerth("", "rollback", "--name", "shop", "--yes")
	n.awaitApp("shop", kappctrl.ReconcileFailed, kappctrl.RolledBack, "revision 1 by hand")

	// Neither a pause nor a repair undoes it.
	n.patch("shop", &kappctrl.App{}, `{"spec":{"paused":true}}`)
	n.awaitPaused("shop")
	n.delete("settings", &corev1.ConfigMap{})
	n.patch("shop", &kappctrl.App{}, `{"spec":{"paused":null}}`)
	n.awaitApp("shop", kappctrl.ReconcileFailed, kappctrl.RolledBack)
	n.awaitValue("settings", "one")

	n.apply(app("shop", configMap("settings", "three")))
	n.awaitValue("settings", "three")
	n.awaitApp("shop", kappctrl.Ready)
}
