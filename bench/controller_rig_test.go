package bench

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"sigs.k8s.io/controller-runtime/pkg/client"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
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

// memory is the proportional set size of the controller and its workers, in MiB. It needs Linux.
func (r *controllerRig) memory() (mebibytes float64) {
	for _, pid := range append(r.controller.Workers(), r.controller.PID()) {
		rollup, _ := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", pid))
		_, rest, _ := strings.Cut(string(rollup), "\nPss:")
		var kibibytes float64
		_, _ = fmt.Sscan(rest, &kibibytes)
		mebibytes += kibibytes / 1024
	}
	return mebibytes
}

// peakMemory samples the memory while work runs.
func (r *controllerRig) peakMemory(work func()) float64 {
	ctx, stop := context.WithCancel(r.Context())
	defer stop()
	result := make(chan float64, 1)
	go func() {
		var peak float64
		for ; ctx.Err() == nil; time.Sleep(250 * time.Millisecond) {
			peak = max(peak, r.memory())
		}
		result <- peak
	}()
	work()
	stop()
	return <-result
}

// phase reports the CPU that work costs the controller, and for each of n units
// its requests, and how many of those wrote something other than a status or an event. It returns the CPU.
func (r *controllerRig) phase(name string, n int, work func()) float64 {
	from, process, cpu := len(r.cluster.Requests(r)), r.controller, r.cpu()
	work()
	// Events are sent in the background.
	time.Sleep(time.Second)
	if r.controller != process {
		cpu = 0
	}
	cpu = r.cpu() - cpu
	r.ReportMetric(cpu, name+"-cpu-s")
	r.reportRequests(name, from, n)
	return cpu
}

// reportRequests counts those of service accounts, which only a controller uses here.
func (r *controllerRig) reportRequests(name string, from, n int) {
	var requests, writes float64
	for _, request := range r.cluster.Requests(r)[from:] {
		if strings.HasPrefix(request.User.Username, "system:serviceaccount:") && request.Verb != "watch" {
			requests++
			if request.Writes() && request.ObjectRef.Subresource != "status" && request.ObjectRef.Resource != "events" {
				writes++
			}
		}
	}
	r.ReportMetric(requests/float64(n), name+"-requests")
	r.ReportMetric(writes/float64(n), name+"-writes")
}

// revisionRequests counts the requests so far that list, read or write revisions. The controller's own watch leaves those out.
func (r *controllerRig) revisionRequests() (count float64) {
	for _, request := range r.cluster.Requests(r) {
		if strings.Contains(request.RequestURI, "revision-of") || strings.Contains(request.ObjectRef.Name, ".berth.v") {
			count++
		}
	}
	return count
}

// awaitApps waits until there are n Apps, each synced at least so many times.
func (r *controllerRig) awaitApps(n, syncs int) {
	for deadline := time.Now().Add(30 * time.Minute); time.Now().Before(deadline); time.Sleep(time.Second) {
		var apps kappctrl.AppList
		r.must(r.admin.List(r.Context(), &apps))
		if len(apps.Items) == n && !slices.ContainsFunc(apps.Items, func(app kappctrl.App) bool { return app.Status.ConsecutiveReconcileSuccesses < syncs }) {
			return
		}
	}
	r.Fatalf("the Apps never got there:\n%s", r.controller.Log())
}
