package bench

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"berth.dev/berth/internal/controller/controllertest"
	"berth.dev/berth/internal/testbed"
)

// These are formats of a release's name, the repository's address and a greeting.
const (
	releaseAsApp = `---
apiVersion: kappctrl.k14s.io/v1alpha1
kind: App
metadata: {name: %[1]s, namespace: load}
spec:
  serviceAccountName: deployer
  syncPeriod: 1h
  fetch: [{helmChart: {name: small, version: 0.1.0, repository: {url: %[2]q}}}]
  template: [{helmTemplate: {lifecycle: true, valuesFrom: [{inline: {name: %[1]s, greeting: %[3]s}}]}}]
  deploy: [{kapp: {}}]
`
	// The releases share one HelmChart, and use the controller's own account. Both spare Flux some work.
	releaseAsHelmRelease = `---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: %[1]s, namespace: flux}
spec:
  interval: 1h
  chartRef: {kind: HelmChart, name: small}
  values: {name: %[1]s, greeting: %[3]s}
`
)

const fluxSources = `---
{apiVersion: v1, kind: Namespace, metadata: {name: flux}}
---
{apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, metadata: {name: charts, namespace: flux}, spec: {interval: 1h, url: %q}}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmChart
metadata: {name: small, namespace: flux}
spec: {interval: 1h, chart: small, version: 0.1.0, sourceRef: {kind: HelmRepository, name: charts}}
`

var helmReleasesResource = schema.GroupVersionResource{Group: "helm.toolkit.fluxcd.io", Version: "v2", Resource: "helmreleases"}

// BenchmarkBesideFlux installs 1,000 releases of the workload's chart, and upgrades them with a new value. berth goes
// first, and then Flux on the same cluster. FLUX_CRDS names a folder with the CRDs of Flux's two controllers. It needs Linux.
func BenchmarkBesideFlux(b *testing.B) {
	definitions := os.Getenv("FLUX_CRDS")
	if definitions == "" || peerProgram("helm-controller") == "" || peerProgram("source-controller") == "" {
		b.Skip("it needs FLUX_CRDS, and helm-controller and source-controller on PATH")
	}
	const n = 1000
	r := newControllerRig(b)
	repository := serveWorkloadChart(b)
	life := func(tool, release string, resource schema.GroupVersionResource, cpu, memory func() float64) {
		for generation, phase := range []string{"install", "upgrade"} {
			var stream strings.Builder
			for i := 1; i <= n; i++ {
				fmt.Fprintf(&stream, release, workloadAppName(i), repository, phase)
			}
			var c cost
			peak := peakOf(memory, func() {
				c = r.measure(cpu, func() {
					controllertest.Apply(b, r.admin, "", stream.String())
					r.awaitAll(resource, n, readyAt(int64(generation+1)))
				})
			})
			name := tool + "-" + phase
			r.report(name, n, c)
			b.ReportMetric(c.seconds, name+"-s")
			b.ReportMetric(peak, name+"-MiB")
		}
	}

	controllertest.Apply(b, r.admin, "", string(workload(0)))
	life("berth", releaseAsApp, appsResource, r.cpu, r.memory)
	// Flux starts from a cluster as empty as berth's was.
	r.deleteWorkload()
	r.controller.Stop()

	r.cluster.Kubectl(b, "", "create", "-f", definitions)
	r.cluster.Kubectl(b, "", "wait", "crd", "--all", "--for=condition=Established")
	flux := r.startFlux()
	controllertest.Apply(b, r.admin, "", fmt.Sprintf(fluxSources, repository))
	r.cluster.Kubectl(b, "", "wait", "helmchart/small", "--namespace=flux", "--for=condition=Ready", "--timeout=2m")
	life("flux", releaseAsHelmRelease, helmReleasesResource, func() float64 { return r.cpuOf(flux) }, func() float64 { return memoryOf(flux) })
}

// readyAt tells whether a resource is ready at a generation.
func readyAt(generation int64) func(*unstructured.Unstructured) bool {
	return func(object *unstructured.Unstructured) bool {
		conditions, _, _ := unstructured.NestedSlice(object.Object, "status", "conditions")
		return slices.ContainsFunc(conditions, func(item any) bool {
			condition := item.(map[string]any)
			return condition["type"] == "Ready" && condition["status"] == "True" && condition["observedGeneration"] == generation
		})
	}
}

// serveWorkloadChart returns the address of a repository that has the chart.
func serveWorkloadChart(b *testing.B) string {
	chart := writeChart(b, "small", "0.1.0", workloadChart)
	dir := b.TempDir()
	server := httptest.NewServer(http.FileServer(http.Dir(dir)))
	b.Cleanup(server.Close)
	helm := testbed.Program(b, "helm")
	testbed.Run(b, exec.Command(helm, "package", chart, "--destination", dir))
	testbed.Run(b, exec.Command(helm, "repo", "index", dir, "--url", server.URL))
	return server.URL
}

// startFlux gives helm-controller as many reconcilers as berth has.
func (r *controllerRig) startFlux() []int {
	const concurrency = 20
	storage := testbed.Address(r).String()
	dir := r.TempDir()
	env := []string{"HOME=" + dir, "KUBECONFIG=" + r.peerKubeconfig()}
	return []int{
		r.startPeer("source-controller", env, "--metrics-addr=0", "--health-addr=0",
			"--storage-path="+dir, "--storage-addr="+storage, "--storage-adv-addr="+storage),
		r.startPeer("helm-controller", env, "--metrics-addr=0", "--health-addr=0", "--concurrent="+strconv.Itoa(concurrency)),
	}
}
