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

func (r *controllerRig) editValues(int) string {
	r.edits++
	return r.setGreeting(1, r.edits)
}

// setGreeting changes the values of the i-th App, and returns the new greeting.
func (r *controllerRig) setGreeting(i, edition int) string {
	greeting := fmt.Sprint("hello-", edition)
	r.patch(&corev1.Secret{ObjectMeta: inWorkload(workloadAppName(i) + "-values")},
		fmt.Sprintf(`{"stringData":{"values.yaml":"{name: %s, greeting: %s}"}}`, workloadAppName(i), greeting))
	return greeting
}

func (r *controllerRig) editObject(int) string {
	r.patch(&corev1.ConfigMap{ObjectMeta: inWorkload(workloadAppName(1) + "-settings")}, `{"data":{"greeting":"drifted"}}`)
	return "hello"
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
