package bench

import (
	"archive/tar"
	"archive/zip"
	"compress/gzip"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/tarball"

	"berth.dev/berth/internal/controller/controllertest"
	"berth.dev/berth/internal/testbed/gitserver"
	"berth.dev/berth/internal/testbed/registry"
	"berth.dev/berth/internal/testbed/webserver"
)

// appFetching is an App of the workload's namespace, whose one step reads the folder config.
func appFetching(name, fetch string) string {
	return fmt.Sprintf(`---
apiVersion: kappctrl.k14s.io/v1alpha1
kind: App
metadata: {name: %s, namespace: %s}
spec: {serviceAccountName: deployer, fetch: [{%s}], template: [{ytt: {paths: [config]}}], deploy: [{kapp: {}}]}
`, name, workloadNamespace, fetch)
}

// largeFolder fills dir with one small object, and 300 MiB that do not compress.
func (r *controllerRig) largeFolder(dir, name string) fs.FS {
	r.must(os.MkdirAll(filepath.Join(dir, "config"), 0o700))
	object := "{apiVersion: v1, kind: ConfigMap, metadata: {name: " + name + "}}"
	r.must(os.WriteFile(filepath.Join(dir, "config/map.yaml"), []byte(object), 0o600))
	noise := rand.NewChaCha8([32]byte{name[0]})
	data := make([]byte, 100<<20)
	for i := range 3 {
		_, _ = noise.Read(data)
		r.must(os.WriteFile(filepath.Join(dir, fmt.Sprint("data-", i)), data, 0o600))
	}
	return os.DirFS(dir)
}

// writeArchive packs a large folder into a file, as a zip file or else as a tgz.
func (r *controllerRig) writeArchive(path string) {
	files := r.largeFolder(r.TempDir(), strings.ReplaceAll(filepath.Base(path), ".", "-"))
	out, err := os.Create(path)
	r.must(err)
	if filepath.Ext(path) == ".zip" {
		writer := zip.NewWriter(out)
		r.must(errors.Join(writer.AddFS(files), writer.Close(), out.Close()))
		return
	}
	zipped, _ := gzip.NewWriterLevel(out, gzip.BestSpeed)
	writer := tar.NewWriter(zipped)
	r.must(errors.Join(writer.AddFS(files), writer.Close(), zipped.Close(), out.Close()))
}

// openToAll serves a test server's handler without TLS or a login, and returns HOST:PORT.
func (r *controllerRig) openToAll(handler http.Handler) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		request.SetBasicAuth(webserver.Username, webserver.Password)
		handler.ServeHTTP(w, request)
	}))
	r.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

// largeApps returns four Apps, whose sources are a tgz, a zip file, an image and a git commit.
func (r *controllerRig) largeApps() string {
	dir := r.TempDir()
	for _, name := range []string{"a.tgz", "b.zip", "c.tgz"} {
		r.writeArchive(filepath.Join(dir, name))
	}
	downloads := r.openToAll(http.FileServer(http.Dir(dir)))

	images := registry.Start(r)
	layer, err := tarball.LayerFromFile(filepath.Join(dir, "c.tgz"))
	r.must(err)
	image, err := mutate.AppendLayers(empty.Image, layer)
	r.must(err)
	images.Put(r, "large:1", image)

	repositories := gitserver.Start(r)
	repository := repositories.Create(r, "large")
	r.largeFolder(repository.Dir, "git")
	repository.Git("config", "core.compression", "0")
	repository.Git("config", "core.bigFileThreshold", "1m")
	repository.Git("add", ".")
	repository.Commit(nil)

	return appFetching("tgz", "http: {url: 'http://"+downloads+"/a.tgz'}") +
		appFetching("zip", "http: {url: 'http://"+downloads+"/b.zip'}") +
		appFetching("image", "image: {url: '"+r.openToAll(images.Config.Handler)+"/large:1'}") +
		appFetching("git", "git: {url: 'http://"+r.openToAll(repositories.Config.Handler)+"/large'}")
}

// residentMemory returns a field of the controller's own status in MiB: VmRSS for now, or VmHWM for its peak.
func (r *controllerRig) residentMemory(field string) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.controller.PID()))
	r.must(err)
	_, rest, _ := strings.Cut(string(status), field+":")
	var kibibytes float64
	_, err = fmt.Sscan(rest, &kibibytes)
	r.must(err)
	return kibibytes / 1024
}

// BenchmarkControllerLargeSources deploys four sources of 300 MiB at once. They should add at most 200 MiB.
func BenchmarkControllerLargeSources(b *testing.B) {
	r := newControllerRig(b)
	apps := r.largeApps()
	controllertest.Apply(b, r.admin, "", string(workload(1)))
	r.awaitApps(1, 1)
	before := r.residentMemory("VmRSS")
	withWorkersBefore := r.memory()
	cpu := r.cpu()
	withWorkers := r.peakMemory(func() {
		controllertest.Apply(b, r.admin, "", apps)
		r.awaitApps(5, 1)
	})
	b.ReportMetric(r.residentMemory("VmHWM")-before, "added-MiB")
	b.ReportMetric(withWorkers-withWorkersBefore, "added-with-workers-MiB")
	b.ReportMetric(r.cpu()-cpu, "cpu-s")
}

// BenchmarkControllerHungSources edits one App while the sources of 100 others never answer. The edit should land within 2 s.
func BenchmarkControllerHungSources(b *testing.B) {
	r := newControllerRig(b)
	controllertest.Apply(b, r.admin, "", string(workload(1)))
	r.awaitApps(1, 1)
	b.ReportMetric(r.latency(5, time.Second, r.editValues), "edit-alone-ms")

	silent := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		select {
		case <-request.Context().Done():
		case <-b.Context().Done():
		}
	}))
	b.Cleanup(silent.Close)
	var apps strings.Builder
	for i := range 100 {
		apps.WriteString(appFetching(fmt.Sprint("hung-", i), fmt.Sprintf("http: {url: '%s/%d'}", silent.URL, i)))
	}
	controllertest.Apply(b, r.admin, "", apps.String())
	b.ReportMetric(r.latency(5, time.Second, func(round int) string { return r.editValues(5 + round) }), "edit-ms")
}
