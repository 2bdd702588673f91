package fetch_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"berth.dev/berth/internal/testbed"
	"berth.dev/berth/internal/testbed/registry"
	"berth.dev/berth/internal/testbed/webserver"
)

const chart = "helmChart: {name: web, version: %q, repository: {url: %q, secretRef: {name: login}}}"

type chartRepository struct {
	*webserver.Server
	dir string
}

func helm(t *testing.T, dir string, args ...string) {
	cmd := exec.Command(testbed.Program(t, "helm"), args...)
	cmd.Dir = dir
	cmd.Env = []string{"HOME=" + t.TempDir()}
	testbed.Run(t, cmd)
}

func chartFile(version string) string { return "apiVersion: v2\nname: web\nversion: " + version + "\n" }

func startChartRepository(t *testing.T, versions ...string) chartRepository {
	dir := t.TempDir()
	for _, version := range versions {
		must(0, os.WriteFile(filepath.Join(dir, "web-"+version+".tgz"), tgz(files{"web/Chart.yaml": chartFile(version)}), 0o600))
	}
	helm(t, dir, "repo", "index", ".")
	must(0, os.Chtimes(filepath.Join(dir, "index.yaml"), time.Time{}, time.Now().Add(-time.Hour)))
	return chartRepository{webserver.Start(t, webserver.Private(http.FileServer(http.Dir(dir)))), dir}
}

func TestChartsFromAnIndex(t *testing.T) {
	charts := startChartRepository(t, "1.0.0", "1.10.0", "2.0.0", "3.0.0-rc.1")
	c := newClient(t, charts.Server)
	for constraint, want := range map[string]string{"": "2.0.0", "1.0.0": "1.0.0", "^1.0": "1.10.0", ">=2.0.0-0": "3.0.0-rc.1"} {
		c.gives(files{"Chart.yaml": chartFile(want)}, chart, constraint, charts.URL+"/")
	}
	c.fails("on offer: 3.0.0-rc.1, 2.0.0, 1.10.0, 1.0.0", chart, "4.x", charts.URL)
	c.fails(`no chart "wbe"`, "helmChart: {name: wbe, repository: {url: %q, secretRef: {name: login}}}", charts.URL)

	charts.Requests()
	charts.SetFault(func(w http.ResponseWriter, r *http.Request, next http.Handler) {
		if r.Header.Get("If-Modified-Since") == "" {
			t.Error("the request is not conditional")
		}
		next.ServeHTTP(w, r)
	})
	c.get(chart, "^1.0", charts.URL+"/")
	c.costs(charts.Server, "GET /index.yaml")
}

func TestAChartMustMatchItsIndex(t *testing.T) {
	charts := startChartRepository(t, "1.0.0")
	must(0, os.WriteFile(filepath.Join(charts.dir, "web-1.0.0.tgz"), tgz(files{"web/Chart.yaml": "other"}), 0o600))
	c := newClient(t, charts.Server)
	c.fails("the index is stale", chart, "1.0.0", charts.URL)
	const accepting = "helmChart: {name: web, repository: {url: %q, ignoreIndexDigest: true, secretRef: {name: login}}}"
	c.gives(files{"Chart.yaml": "other"}, accepting, charts.URL)
	charts.Requests()
	c.gives(files{"Chart.yaml": "other"}, accepting, charts.URL)
	c.costs(charts.Server, "GET /index.yaml")
	c.fails("the index is stale", chart, "", charts.URL)
}

func TestARepositorysLoginStaysBehindWhenItsChartsAreElsewhere(t *testing.T) {
	charts := startChartRepository(t, "1.0.0")
	elsewhere := webserver.Start(t, webserver.Private(http.FileServer(http.Dir(charts.dir))))
	helm(t, charts.dir, "repo", "index", ".", "--url", elsewhere.URL)
	newClient(t, charts.Server).fails(elsewhere.URL+"/web-1.0.0.tgz: the server answered 401", chart, "1.0.0", charts.URL)
}

// pushCharts returns the oci:// address that Helm has pushed these versions to.
func pushCharts(t *testing.T, r registry.Registry, versions ...string) string {
	dir := startChartRepository(t, versions...).dir
	url := "oci://" + r.Host() + "/charts"
	for _, packed := range must(filepath.Glob(filepath.Join(dir, "*.tgz"))) {
		helm(t, dir, "push", packed, url, "--ca-file", r.CAFile(t), "--registry-config", filepath.Join(r.DockerConfigDir(t), "config.json"))
	}
	return url
}

func TestATagOrDigestMustAgreeWithTheVersion(t *testing.T) {
	t.Parallel()
	r := registry.Start(t)
	c := newClient(t, r.Server)
	url := pushCharts(t, r, "1.0.0+a")
	const named = "helmChart: {name: %q, version: %q, repository: {url: %q, secretRef: {name: login}}}"
	digest := c.get(named, "web", "", url).Sources[0].Revision
	for _, name := range []string{"web:1.0.0_a", "web:1.0.0+a", "web@" + digest, "web:1.0.0_a@" + digest, url + "/web:1.0.0_a"} {
		c.gives(files{"Chart.yaml": chartFile("1.0.0+a")}, named, name, "", url)
		c.gives(files{"Chart.yaml": chartFile("1.0.0+a")}, named, name, "1.0.0+a", url)
		c.fails("version 2.0.0 differ", named, name, "2.0.0", url)
	}
}

func TestChartsThatHelmPushedToARegistry(t *testing.T) {
	r := registry.Start(t)
	c := newClient(t, r.Server)
	url := pushCharts(t, r, "1.0.0", "1.1.0+build.7")
	r.Put(t, "charts/web:20240101", imageOf(files{"a": "1"}))
	for constraint, want := range map[string]string{"": "1.1.0+build.7", "~1.0": "1.0.0", "1.0.0": "1.0.0", "1.1.0+build.7": "1.1.0+build.7"} {
		c.gives(files{"Chart.yaml": chartFile(want)}, chart, constraint, url)
	}
	r.Requests()
	c.get(chart, "1.0.0", url)
	if requests := strings.Join(r.Requests(), ","); strings.Contains(requests, "tags/list") {
		t.Errorf("an exact version listed the tags: %s", requests)
	}
	r.Put(t, "charts/web:9.0.0", imageOf(files{"a": "1"}))
	c.fails("not a Helm chart", chart, "9.0.0", url)
}
