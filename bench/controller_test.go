package bench

import (
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/controller/controllertest"
)

func inWorkload(name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: workloadNamespace, Name: name}
}

func (r *controllerRig) patch(object client.Object, patch string) {
	r.must(r.admin.Patch(r.Context(), object, client.RawPatch(types.MergePatchType, []byte(patch))))
}

// latency returns the median time, in milliseconds, from disturb until the first App's greeting is the one it returns.
func (r *controllerRig) latency(rounds int, pause time.Duration, disturb func(round int) (greeting string)) float64 {
	changes, err := r.admin.Watch(r.Context(), &corev1.ConfigMapList{}, &client.ListOptions{Namespace: workloadNamespace, Raw: &metav1.ListOptions{ResourceVersion: "0"}},
		client.MatchingFields{"metadata.name": workloadAppName(1) + "-settings"})
	r.must(err)
	defer changes.Stop()
	<-changes.ResultChan()
	var times []time.Duration
	for round := range rounds {
		time.Sleep(pause)
		started := time.Now()
		for want := disturb(round); ; {
			settings, open := (<-changes.ResultChan()).Object.(*corev1.ConfigMap)
			if !open {
				r.Fatal("the watch ended")
			}
			if settings.Data["greeting"] == want {
				break
			}
		}
		times = append(times, time.Since(started))
	}
	slices.Sort(times)
	return times[rounds/2].Seconds() * 1000
}

func (r *controllerRig) editValues(round int) string {
	greeting := fmt.Sprint("hello-", round)
	r.patch(&corev1.Secret{ObjectMeta: inWorkload(workloadAppName(1) + "-values")},
		fmt.Sprintf(`{"stringData":{"values.yaml":"{name: %s, greeting: %s}"}}`, workloadAppName(1), greeting))
	return greeting
}

func (r *controllerRig) editObject(int) string {
	r.patch(&corev1.ConfigMap{ObjectMeta: inWorkload(workloadAppName(1) + "-settings")}, `{"data":{"greeting":"drifted"}}`)
	return "hello"
}

// BenchmarkController reports requests and writes for each App, and CPU for all of them.
// With 1,000 Apps it also compares the CPU with that of 100, and the time of an edit with that of one.
func BenchmarkController(b *testing.B) {
	install, edit := map[int]float64{}, map[int]float64{}
	for _, n := range []int{1, 100, 1000} {
		b.Run(fmt.Sprintf("apps=%d", n), func(b *testing.B) {
			r := newControllerRig(b)
			install[n] = r.phase("install", n, func() {
				b.ReportMetric(r.peakMemory(func() {
					controllertest.Apply(b, r.admin, "", string(workload(n)))
					r.awaitApps(n, 1)
				}), "peak-MiB")
			})
			b.ReportMetric(r.revisionRequests()/float64(n), "install-revision-requests")
			installed := r.revisionRequests()
			// An annotation makes a sync due as its period would, and costs a watch event more.
			r.phase("resync", n, func() {
				for i := 1; i <= n; i++ {
					r.patch(&kappctrl.App{ObjectMeta: inWorkload(workloadAppName(i))}, `{"metadata":{"annotations":{"resync":"now"}}}`)
				}
				r.awaitApps(n, 2)
			})
			b.ReportMetric((r.revisionRequests()-installed)/float64(n), "resync-revision-requests")
			b.ReportMetric(r.latency(7, 200*time.Millisecond, r.editObject), "repair-ms")
			edit[n] = r.latency(21, 200*time.Millisecond, r.editValues)
			b.ReportMetric(edit[n], "edit-ms")
			if n == 1000 && len(edit) == 3 {
				b.ReportMetric(install[n]/install[100], "install-cpu-x-100")
				b.ReportMetric(edit[n]/edit[1], "edit-x-1")
			}
			r.phase("restart", n, func() {
				r.controller.Stop()
				r.start()
				r.awaitApps(n, 3)
			})
			r.phase("delete", n, func() {
				r.must(r.admin.DeleteAllOf(b.Context(), &kappctrl.App{}, client.InNamespace(workloadNamespace)))
				r.awaitApps(0, 0)
			})
		})
	}
}

// BenchmarkControllerEdits reports how much the controller has grown over 1,000 edits that follow 100.
func BenchmarkControllerEdits(b *testing.B) {
	r := newControllerRig(b)
	controllertest.Apply(b, r.admin, "", string(workload(1)))
	r.awaitApps(1, 1)
	sizes := func(edits int) map[string]float64 {
		r.latency(edits, 0, r.editValues)
		time.Sleep(2 * time.Second)
		for range 2 {
			_, err := r.controller.Profile("heap?gc=1")
			r.must(err)
		}
		return map[string]float64{
			"MiB":         r.memory(),
			"heap-KiB":    r.controller.Metric(b, "go_memstats_heap_alloc_bytes ") / 1024,
			"goroutines":  r.controller.Metric(b, "go_goroutines"),
			"files":       r.controller.Metric(b, "process_open_fds"),
			"cache-bytes": r.controller.Metric(b, "berth_render_cache_bytes"),
		}
	}
	before := sizes(100)
	for unit, size := range sizes(1000) {
		b.ReportMetric(size-before[unit], "more-"+unit)
	}
}
