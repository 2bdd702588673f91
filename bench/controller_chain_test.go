package bench

import (
	"fmt"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/controllertest"
)

// BenchmarkControllerChain compares a chain of 50 Apps, each of which depends on the one before, with the sum of 50 deploys.
// It also reports the requests that each App has made by the time that all of them wait.
func BenchmarkControllerChain(b *testing.B) {
	const length = 50
	r := newControllerRig(b)
	controllertest.Apply(b, r.admin, workloadNamespace, string(workload(0)))
	link := func(i int) string { return fmt.Sprint("link-", i) }

	// The first App starts the workers.
	r.timeUntilReady(smallApp("first"), "first")
	var sum time.Duration
	for i := range length {
		app := smallApp(fmt.Sprint("alone-", i))
		sum += r.timeUntilReady(app, app.Name)
	}
	r.phase("join", length-1, func() {
		for i := 1; i < length; i++ {
			app := smallApp(link(i))
			app.Spec.DependsOn = []kappctrl.Dependency{{Name: link(i - 1)}}
			r.must(r.admin.Create(b.Context(), app))
		}
		time.Sleep(3 * time.Second)
	})
	r.phase("wait", 1, func() { time.Sleep(10 * time.Second) })
	chain := r.timeUntilReady(smallApp(link(0)), link(length-1))
	b.ReportMetric(chain.Seconds(), "chain-s")
	b.ReportMetric(chain.Seconds()/sum.Seconds(), "x-own-deploys")
}

func smallApp(name string) *kappctrl.App {
	app := &kappctrl.App{ObjectMeta: metav1.ObjectMeta{Namespace: workloadNamespace, Name: name}}
	app.Spec.ServiceAccountName = "deployer"
	app.Spec.SyncPeriod = &metav1.Duration{Duration: time.Hour}
	configMap := "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}}"
	app.Spec.Fetch = []kappctrl.Fetch{{Inline: &kappctrl.Inline{Paths: map[string]string{"all.yaml": configMap}}}}
	app.Spec.Template = []kappctrl.Step{{Ytt: &kappctrl.Ytt{}}}
	return app
}

// timeUntilReady creates one App, and waits until the App of some name is ready.
func (r *controllerRig) timeUntilReady(app *kappctrl.App, name string) time.Duration {
	// A watch that starts from the server's cache does not wait for that cache to catch up with other kinds.
	fromCache := &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}}
	events, err := r.admin.Watch(r.Context(), &kappctrl.AppList{}, fromCache, client.InNamespace(workloadNamespace), client.MatchingFields{"metadata.name": name})
	r.must(err)
	defer events.Stop()
	start := time.Now()
	r.must(r.admin.Create(r.Context(), app))
	for event := range events.ResultChan() {
		if seen, isApp := event.Object.(*kappctrl.App); isApp && seen.Status.Is(kappctrl.Ready) {
			return time.Since(start)
		}
	}
	r.Fatalf("%s never became ready:\n%s", name, r.controller.Log())
	return 0
}
