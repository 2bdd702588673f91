package bench

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/dynamic/dynamicinformer"
	"k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"berth.dev/berth/internal/controller/controllertest"
	"berth.dev/berth/internal/testbed/cluster"
)

// controllerRig is a controller under its own RBAC, on a cluster of its own.
// Each benchmark that uses one is a single run, so give -benchtime=1x.
type controllerRig struct {
	*testing.B
	cluster    *cluster.Cluster
	admin      client.WithWatch
	kubeconfig []byte
	controller *controllertest.Process
	// edits counts those of the first App's values.
	edits int
}

func newControllerRig(b *testing.B) *controllerRig {
	r := &controllerRig{B: b, cluster: cluster.New(b)}
	r.kubeconfig = controllertest.Install(b, r.cluster)
	r.admin = controllertest.Admin(b, r.cluster)
	r.start()
	b.Cleanup(func() { r.controller.Stop() })
	controllertest.Eventually(b, func() error { return r.controller.Probe("/readyz") })
	b.ReportMetric(0, "ns/op")
	return r
}

func (r *controllerRig) start() { r.controller = controllertest.Start(r, r.kubeconfig) }

func (r *controllerRig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// cpu is the user and system time of the controller and its workers, in seconds.
func (r *controllerRig) cpu() float64 {
	return r.controller.Metric(r, "process_cpu_seconds_total") + r.controller.Metric(r, "berth_worker_cpu_seconds_total")
}

// memory is that of the controller and its workers, in MiB.
func (r *controllerRig) memory() float64 {
	return memoryOf(append(r.controller.Workers(), r.controller.PID()))
}

// memoryOf is the proportional set size of some processes, in MiB. It needs Linux.
func memoryOf(pids []int) (mebibytes float64) {
	for _, pid := range pids {
		rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
		_, rest, _ := strings.Cut(string(rollup), "\nPss:")
		var kibibytes float64
		_, _ = fmt.Sscan(rest, &kibibytes)
		mebibytes += kibibytes / 1024
	}
	return mebibytes
}

// peakMemory samples the memory while work runs.
func (r *controllerRig) peakMemory(work func()) float64 { return peakOf(r.memory, work) }

// peakOf returns the most that read gives while work runs.
func peakOf(read func() float64, work func()) float64 {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	result := make(chan float64, 1)
	go func() {
		var peak float64
		for ; ctx.Err() == nil; time.Sleep(250 * time.Millisecond) {
			peak = max(peak, read())
		}
		result <- peak
	}()
	work()
	stop()
	return <-result
}

// cost is what a controller spent on some work.
type cost struct {
	seconds, cpuSeconds float64
	// writes are those of the requests that changed something other than a status or an event.
	requests, writes float64
}

// measure counts the requests of service accounts, which only a controller uses here.
func (r *controllerRig) measure(cpu func() float64, work func()) (c cost) {
	requests := r.cluster.Record(r)
	cpuBefore := cpu()
	started := time.Now()
	work()
	c.seconds = time.Since(started).Seconds()
	// Events are sent in the background.
	time.Sleep(time.Second)
	c.cpuSeconds = cpu() - cpuBefore
	for _, request := range requests() {
		if strings.HasPrefix(request.User.Username, "system:serviceaccount:") && request.Verb != "watch" {
			c.requests++
			if request.Writes() && request.ObjectRef.Subresource != "status" && request.ObjectRef.Resource != "events" {
				c.writes++
			}
		}
	}
	return c
}

// report gives the CPU as a whole, and the requests for each of n units.
func (r *controllerRig) report(name string, n float64, c cost) {
	r.ReportMetric(c.cpuSeconds, name+"-cpu-s")
	r.ReportMetric(c.requests/n, name+"-requests")
	r.ReportMetric(c.writes/n, name+"-writes")
}

// phase reports what work on n units costs the controller, and returns the CPU.
func (r *controllerRig) phase(name string, n int, work func()) float64 {
	c := r.measure(r.cpu, work)
	r.report(name, float64(n), c)
	return c.cpuSeconds
}

var appsResource = schema.GroupVersionResource{Group: "kappctrl.k14s.io", Version: "v1alpha1", Resource: "apps"}

// awaitApps waits until there are n Apps, each synced at least so many times.
func (r *controllerRig) awaitApps(n int, syncs int64) {
	r.awaitAll(appsResource, n, func(app *unstructured.Unstructured) bool {
		successes, _, _ := unstructured.NestedInt64(app.Object, "status", "consecutiveReconcileSuccesses")
		return successes >= syncs
	})
}

// awaitAll waits until there are n objects of a resource, and each is done. It watches, since to list thousands would slow the server.
func (r *controllerRig) awaitAll(resource schema.GroupVersionResource, n int, done func(*unstructured.Unstructured) bool) {
	ctx, stop := context.WithTimeout(r.Context(), time.Hour)
	defer stop()
	var present, finished atomic.Int64
	count := func(object any, by int64) {
		if lost, ok := object.(cache.DeletedFinalStateUnknown); ok {
			object = lost.Obj
		}
		present.Add(by)
		if done(object.(*unstructured.Unstructured)) {
			finished.Add(by)
		}
	}
	informer := dynamicinformer.NewFilteredDynamicInformer(dynamic.NewForConfigOrDie(r.cluster.Config), resource, "", 0, nil, nil).Informer()
	handler, err := informer.AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { count(object, 1) },
		DeleteFunc: func(object any) { count(object, -1) },
		UpdateFunc: func(before, after any) {
			count(after, 1)
			count(before, -1)
		},
	})
	r.must(err)
	go informer.RunWithContext(ctx)
	for !handler.HasSynced() || present.Load() != int64(n) || finished.Load() != int64(n) {
		if ctx.Err() != nil {
			r.Fatalf("of %d %s, %d are done", present.Load(), resource.Resource, finished.Load())
		}
		time.Sleep(20 * time.Millisecond)
	}
}
