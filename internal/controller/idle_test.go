package controller_test

import (
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/testbed/cluster"
)

const (
	fetchesMetric = `berth_stage_duration_seconds_count{stage="fetch"}`
	deploysMetric = `berth_stage_duration_seconds_count{stage="deploy"}`
)

func (n *tenant) awaitAtLeast(metric string, least float64) {
	n.Helper()
	n.eventually(func() error {
		if got := n.controller.Metric(n, metric); got < least {
			return fmt.Errorf("%s is %v, want at least %v", metric, got, least)
		}
		return nil
	})
}

// awaitRest waits until no App is being reconciled.
func (n *tenant) awaitRest() {
	n.Helper()
	n.awaitMetric(`workqueue_depth{controller="app"`, 0)
	n.awaitMetric(`controller_runtime_active_workers{controller="app"}`, 0)
}

// deployAndStop has a controller bring the App "shop" to each value in turn, and then stop.
func (n *tenant) deployAndStop(values ...string) {
	n.Helper()
	controller := n.start()
	for _, value := range values {
		n.apply(app("shop", configMap("settings", value)))
		n.awaitApp("shop", kappctrl.Ready)
	}
	controller.Stop()
}

func TestAnIdleSyncMakesNoRequestAndAKickStillAnswers(t *testing.T) {
	n := exclusive(t)
	n.start()
	n.apply(app("shop", configMap("settings", "one"), "syncPeriod: 30s"))
	n.awaitApp("shop", kappctrl.Ready)
	n.awaitRest()

	requests := n.recordRequests()
	n.awaitAtLeast(fetchesMetric, 2)
	n.awaitRest()
	if made := requests(); len(made) > 0 {
		t.Errorf("a sync with no change made %s", toJSON(made))
	}

	n.patch("shop", &kappctrl.App{}, `{"spec":{"paused":true}}`)
	n.awaitPaused("shop")
	n.patch("shop", &kappctrl.App{}, `{"spec":{"paused":false}}`)
	if successes := n.awaitApp("shop", kappctrl.Ready).Status.ConsecutiveReconcileSuccesses; successes != 3 {
		t.Errorf("the status counts %d syncs, want the install, the idle one and the kick", successes)
	}
}

func TestARestartFetchesRendersAndWritesNothing(t *testing.T) {
	n := exclusive(t)
	n.deployAndStop("one")

	requests := n.recordRequests()
	n.start()
	n.awaitAtLeast(deploysMetric, 1)
	n.awaitRest()
	n.awaitMetric(fetchesMetric, 0)
	n.awaitMetric("berth_renders_total", 0)
	// A list would cost as much as the namespace holds, for each App.
	isDear := func(request cluster.Request) bool { return request.Verb != "get" }
	if made := requests(); slices.ContainsFunc(made, isDear) {
		t.Errorf("the restart made %s", toJSON(made))
	}
}

func TestARestartPrunesAHistoryThatIsTooLong(t *testing.T) {
	n := exclusive(t)
	n.deployAndStop("one", "two", "three")
	n.patch("shop", &kappctrl.App{}, `{"spec":{"revisionHistoryLimit":2}}`)

	n.start()
	n.awaitRevisionSecrets("shop.berth.v2", "shop.berth.v3")
}

func TestARestartFindsARevisionThatTheStatusDoesNotTellOf(t *testing.T) {
	n := exclusive(t)
	n.deployAndStop("one")
	for _, value := range []string{"two", "one"} {
		n.mustBerth(app("shop", configMap("settings", value)), "apply", "-f", "-", "--yes")
	}

	n.start()
	n.apply(app("shop", configMap("settings", "three")))
	n.awaitValue("settings", "three")
	n.awaitRevisionSecrets("shop.berth.v1", "shop.berth.v2", "shop.berth.v3", "shop.berth.v4")
}

func TestWhatChangedWhileNoControllerRanIsNoticedAtOnce(t *testing.T) {
	n := exclusive(t)
	first := n.start()
	valued := customApp("valued", "fetch: ["+chart(valueTemplate)+"]", "template: [{helmTemplate: {valuesFrom: [{secretRef: {name: values}}]}}]")
	n.apply(secret("values", "values.yaml", "value: one"), valued, app("drifted", configMap("settings", "one")))
	n.awaitApp("valued", kappctrl.Ready)
	n.awaitApp("drifted", kappctrl.Ready)
	first.Stop()

	n.apply(secret("values", "values.yaml", "value: two"))
	n.delete("settings", &corev1.ConfigMap{})
	n.start()
	n.awaitValue("valued", "two")
	n.awaitValue("settings", "one")
}
