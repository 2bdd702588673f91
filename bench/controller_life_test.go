package bench

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/controllertest"
)

// BenchmarkController takes the workload through its life. It reports requests and writes for each App, and CPU for all of them.
func BenchmarkController(b *testing.B) {
	for _, n := range []int{1, 100, 1000} {
		b.Run(fmt.Sprintf("apps=%d", n), func(b *testing.B) { newControllerRig(b).live(n) })
	}
}

// BenchmarkTenThousandApps is the same at the largest size that berth is measured for.
func BenchmarkTenThousandApps(b *testing.B) { newControllerRig(b).live(10_000) }

func (r *controllerRig) live(n int) {
	peak := r.peakMemory(func() {
		r.phase("install", n, func() { r.installWorkload(n) })
		r.ReportMetric(r.latency(7, 200*time.Millisecond, r.editObject), "repair-ms")
		r.giveHistories(n)
		r.ReportMetric(r.latency(21, 200*time.Millisecond, r.editValues), "edit-ms")
	})
	r.restart(n)
	peak = max(peak, r.peakMemory(func() {
		r.shortenPeriods(n)
		r.idle("idle", r.cpu, r.syncs)
		r.phase("delete", n, r.deleteWorkload)
	}))
	r.ReportMetric(peak, "peak-MiB")
}

func (r *controllerRig) installWorkload(n int) {
	controllertest.Apply(r, r.admin, "", string(workload(n)))
	r.awaitApps(n, 1)
}

func (r *controllerRig) deleteWorkload() {
	var apps kappctrl.AppList
	r.must(r.admin.List(r.Context(), &apps))
	// One request for them all would time out.
	for i := range apps.Items {
		r.must(client.IgnoreNotFound(r.admin.Delete(r.Context(), &apps.Items[i])))
	}
	r.awaitApps(0, 0)
}

// giveHistories brings the last tenth of the Apps to ten revisions each.
func (r *controllerRig) giveHistories(n int) {
	const rendered = `berth_stage_duration_seconds_count{stage="render"}`
	for edition := 2; edition <= 10; edition++ {
		renders := r.controller.Metric(r, rendered)
		for i := n - n/10 + 1; i <= n; i++ {
			r.setGreeting(i, edition)
		}
		r.awaitMetric(rendered, renders+float64(n/10))
	}
	r.awaitAll(appsResource, n, func(app *unstructured.Unstructured) bool {
		revision, _, _ := unstructured.NestedInt64(app.Object, "status", "revision")
		return revision == 1 || revision == 10
	})
}

func (r *controllerRig) awaitMetric(prefix string, least float64) {
	for r.controller.Metric(r, prefix) < least {
		time.Sleep(time.Second)
	}
}

// syncs counts those that the controller has begun.
func (r *controllerRig) syncs() float64 {
	return r.controller.Metric(r, `berth_stage_duration_seconds_count{stage="fetch"}`)
}

// restart reports what a new controller does until it has looked at every App, apart from one edit that is timed meanwhile.
func (r *controllerRig) restart(n int) {
	r.controller.Stop()
	requests := r.cluster.Record(r)
	started := time.Now()
	r.start()
	const looked = `berth_stage_duration_seconds_count{stage="deploy"}`
	r.awaitMetric(looked, 1)
	r.ReportMetric(time.Since(started).Seconds(), "restart-start-s")
	r.ReportMetric(r.latency(1, 0, r.editValues), "restart-edit-ms")
	r.awaitMetric(looked, float64(n))
	r.ReportMetric(time.Since(started).Seconds(), "restart-s")
	r.ReportMetric(r.cpu(), "restart-cpu-s")
	r.ReportMetric(r.syncs()-1, "restart-other-fetches")
	r.ReportMetric(r.controller.Metric(r, "berth_renders_total")-1, "restart-other-renders")
	var all, writes float64
	for _, request := range requests() {
		ofEdit := strings.HasPrefix(request.ObjectRef.Name, workloadAppName(1))
		if request.User.Username != controllertest.User || request.Verb == "watch" || ofEdit {
			continue
		}
		all++
		if request.Writes() {
			writes++
			r.Log("the restart wrote:", request.Verb, request.RequestURI)
		}
	}
	r.ReportMetric(all/float64(n), "restart-requests")
	r.ReportMetric(writes, "restart-other-writes")
}

// idlePeriod is the shortest that either controller allows.
const idlePeriod = 30 * time.Second

// shortenPeriods has each App synced as often as it can be.
func (r *controllerRig) shortenPeriods(n int) {
	for i := 1; i <= n; i++ {
		r.patch(&kappctrl.App{ObjectMeta: inWorkload(workloadAppName(i))}, fmt.Sprintf(`{"spec":{"syncPeriod":%q}}`, idlePeriod))
	}
	r.awaitAll(appsResource, n, func(app *unstructured.Unstructured) bool {
		observed, _, _ := unstructured.NestedInt64(app.Object, "status", "observedGeneration")
		description, _, _ := unstructured.NestedString(app.Object, "status", "friendlyDescription")
		return observed == app.GetGeneration() && description == "Reconcile succeeded"
	})
}

// idle leaves a controller alone for two periods. It reports the cost of one sync, and returns its CPU.
func (r *controllerRig) idle(name string, cpu, syncs func() float64) float64 {
	before := syncs()
	var count float64
	c := r.measure(cpu, func() {
		time.Sleep(2*idlePeriod + 5*time.Second)
		count = syncs() - before
	})
	r.ReportMetric(count, name+"-syncs")
	r.ReportMetric(c.requests/count, name+"-requests")
	r.ReportMetric(1000*c.cpuSeconds/count, name+"-cpu-ms")
	r.ReportMetric(c.cpuSeconds/c.seconds, name+"-cores")
	return c.cpuSeconds / count
}
