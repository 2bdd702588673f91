package bench

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"berth.dev/berth/internal/testbed"
	"berth.dev/berth/internal/testbed/registry"
)

// publisher runs berth against a registry of its own, with one cache.
type publisher struct {
	b        *testing.B
	registry registry.Registry
	env      []string
}

func newPublisher(b *testing.B) publisher {
	r := registry.Start(b)
	return publisher{b, r, []string{
		"HOME=" + b.TempDir(), "BERTH_CACHE_DIR=" + b.TempDir(), "DOCKER_CONFIG=" + r.DockerConfigDir(b), "SSL_CERT_FILE=" + r.CAFile(b),
	}}
}

// run returns what berth printed, and its CPU time.
func (p publisher) run(stdin string, args ...string) (string, time.Duration) {
	cmd := exec.Command(testbed.Program(p.b, "berth"), args...)
	cmd.Env = p.env
	cmd.Stdin = strings.NewReader(stdin)
	out := testbed.Run(p.b, cmd)
	return out, cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
}

// push publishes n files made from format, and returns their folder and the bundle.
func (p publisher) push(n int, name, format string) (dir, bundle string) {
	files := fstest.MapFS{".imgpkg/images.yml": {Data: []byte("apiVersion: imgpkg.carvel.dev/v1alpha1\nkind: ImagesLock\n")}}
	for i := range n {
		files[fmt.Sprintf(name, i)] = &fstest.MapFile{Data: fmt.Appendf(nil, format, i)}
	}
	dir = p.b.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		p.b.Fatal(err)
	}
	out, _ := p.run("", "push", dir, p.registry.Host()+"/bundle:1")
	return dir, strings.TrimSpace(out)
}

// BenchmarkCachedBundle renders a pinned bundle from the cache and its folder
// with --source, in turn. The first should cost at most 1.2 times the second.
func BenchmarkCachedBundle(b *testing.B) {
	const app = `{apiVersion: kappctrl.k14s.io/v1alpha1, kind: App, metadata: {name: app},
		spec: {fetch: [{imgpkgBundle: {image: %q}}], template: [{ytt: {paths: [config]}}, {kbld: {paths: ["-", .imgpkg/images.yml]}}]}}`
	for _, objects := range []int{1, 200} {
		b.Run(fmt.Sprintf("objects=%d", objects), func(b *testing.B) {
			p := newPublisher(b)
			dir, bundle := p.push(objects, "config/%d.yaml",
				"apiVersion: v1\nkind: ConfigMap\nmetadata: {name: map-%d}\ndata: {text: "+strings.Repeat("x", 2000)+"}\n")
			input := fmt.Sprintf(app, bundle)
			p.run(input, "render", "-f", "-")
			p.registry.Requests()
			var cached, local time.Duration
			for b.Loop() {
				got, cachedCPU := p.run(input, "render", "-f", "-")
				want, localCPU := p.run(input, "render", "-f", "-", "--source", dir)
				if requests := p.registry.Requests(); got != want || len(requests) > 0 {
					b.Fatalf("the outputs differ, or there were requests: %q", requests)
				}
				cached += cachedCPU
				local += localCPU
			}
			b.ReportMetric(cached.Seconds()*1000/float64(b.N), "cached-cpu-ms")
			b.ReportMetric(local.Seconds()*1000/float64(b.N), "local-cpu-ms")
			b.ReportMetric(float64(cached)/float64(local), "ratio")
		})
	}
}

// BenchmarkRepository lists a repository with an empty cache, and again. The cost of a version should not grow with their number.
func BenchmarkRepository(b *testing.B) {
	const version = `apiVersion: data.packaging.carvel.dev/v1alpha1
kind: Package
metadata: {name: shop.example.com.1.%[1]d.0+build}
spec:
  refName: shop.example.com
  version: 1.%[1]d.0+build
  valuesSchema: {openAPIv3: {properties: {replicas: {type: integer, default: 1}}}}
  template:
    spec:
      fetch: [{imgpkgBundle: {image: "registry.invalid/shop:1.%[1]d.0"}}]
      template: [{ytt: {paths: [config]}}, {kbld: {paths: ["-", .imgpkg/images.yml]}}]
      deploy: [{kapp: {}}]
`
	for _, versions := range []int{500, 2000} {
		b.Run(fmt.Sprintf("versions=%d", versions), func(b *testing.B) {
			p := newPublisher(b)
			_, bundle := p.push(versions, "packages/shop/%d.yaml", version)
			list := func() time.Duration {
				out, cpu := p.run("", "packages", "list", "shop.example.com", "--repository", bundle)
				if listed := strings.Count(out, "+build"); listed != versions {
					b.Fatalf("listed %d versions", listed)
				}
				return cpu
			}
			var first, again time.Duration
			for b.Loop() {
				p.env = append(p.env, "BERTH_CACHE_DIR="+b.TempDir())
				first += list()
				again += list()
			}
			b.ReportMetric(first.Seconds()*1000/float64(b.N), "first-cpu-ms")
			b.ReportMetric(again.Seconds()*1000/float64(b.N), "again-cpu-ms")
		})
	}
}
