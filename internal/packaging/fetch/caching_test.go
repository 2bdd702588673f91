package fetch_test

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"berth.dev/berth/internal/packaging/fetch"
	"berth.dev/berth/internal/packaging/fetch/archive"
	"berth.dev/berth/internal/testbed/registry"
)

func TestOfflineGivesWhatATagGaveLast(t *testing.T) {
	r := registry.Start(t)
	c := newClient(t, r.Server)
	r.Put(t, "app:1", imageOf(files{"a": "1"}))
	c.get(image, r.Host()+"/app:1")
	unseen := r.Put(t, "app:1", imageOf(files{"a": "2"}))
	c.options.Offline = true
	c.gives(files{"a": "1"}, image, r.Host()+"/app:1")
	c.fails("not in the cache", image, unseen)
	c.fails("not in the cache", image, r.Host()+"/app:2")
	c.costs(r.Server)
}

func TestAServerOutOfReachIsAnErrorThatPointsToTheCache(t *testing.T) {
	c, server := startDownloads(t, []byte("1"))
	c.options.OwnCredentials = true
	c.get(download, server.URL+"/a", "")
	server.Close()
	c.fails("\n  --offline uses the copy in the cache", download, server.URL+"/a", "")
}

func TestConcurrentFetchersDownloadOnce(t *testing.T) {
	r := registry.Start(t)
	c := newClient(t, r.Server)
	pinned := r.Put(t, "app:1", imageOf(files{"a": "1"}))
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() { c.gives(files{"a": "1"}, image, pinned) })
	}
	group.Wait()
	if requests := strings.Join(r.Requests(), "\n"); strings.Count(requests, "/blobs/") != 1 {
		t.Errorf("requests:\n%s", requests)
	}
}

func TestADamagedCacheIsRefilled(t *testing.T) {
	c, server := startDownloads(t, []byte("1"))
	c.get(download, server.URL+"/a", "")
	for _, path := range c.cached() {
		data := must(os.ReadFile(path))
		must(0, os.WriteFile(path, data[:len(data)/2], 0o600))
		c.gives(files{"a": "1"}, download, server.URL+"/a", "")
	}
}

func TestACacheThatCannotBeWrittenIsOnlyAWarning(t *testing.T) {
	c, server := startDownloads(t, []byte("1"))
	c.options.CacheDir = filepath.Join(server.CAFile(t), "below-a-file")
	if result := c.gives(files{"a": "1"}, download, server.URL+"/a", ""); len(result.Warnings) != 1 {
		t.Errorf("warnings: %q", result.Warnings)
	}
}

func TestADerivedResultIsComputedOnceForItsInputs(t *testing.T) {
	c, _ := startDownloads(t, nil)
	runs := 0
	count := func() (int, error) { runs++; return runs, nil }
	if _, err := fetch.Derived(c.fetcher(), "a", func() (int, error) { return 9, os.ErrInvalid }); err == nil {
		t.Error("the error was lost")
	}
	for i, inputs := range []string{"a", "b", "a", "b"} {
		if got := must(fetch.Derived(c.fetcher(), inputs, count)); got != i%2+1 {
			t.Errorf("call %d gave %d", i, got)
		}
	}
}

func TestProgressCountsADownloadAndIsSilentForACacheHit(t *testing.T) {
	r := registry.Start(t)
	c := newClient(t, r.Server)
	pinned := r.Put(t, "app:1", imageOf(files{"a": "1"}))
	var last fetch.Progress
	c.options.Progress = func(progress fetch.Progress) { last = progress }
	c.get(image, pinned)
	if !last.Done || last.Bytes == 0 || last.Source != r.Host()+"/app" {
		t.Errorf("the last report: %+v", last)
	}
	c.options.Progress = func(progress fetch.Progress) { t.Errorf("reported %+v", progress) }
	c.get(image, pinned)
}

// The first release wrote this cache, for servers that are gone.
func TestACacheOfLayout1StillOpens(t *testing.T) {
	c, _ := startDownloads(t, nil)
	must(0, os.CopyFS(c.options.CacheDir, os.DirFS("testdata/cache-layout-1")))
	c.options.Offline = true
	c.options.OwnCredentials = true
	configMap := files{"a.yml": "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}\n"}
	c.gives(configMap, "http: {url: 'http://127.0.0.1:48181/repo/a.yml'}")
	c.gives(configMap, "git: {url: 'http://127.0.0.1:48182/repo', ref: origin/main}")
	c.gives(files{"Chart.yaml": chartFile("1.0.0")}, "helmChart: {name: web, version: ^1, repository: {url: 'http://127.0.0.1:48181'}}")
}

func TestALargeSourceStaysOnDiskAndOutlivesItsCache(t *testing.T) {
	content := files{"small": "1", "large": strings.Repeat("x", 2*archive.MaxInMemory)}
	c, server := startDownloads(t, tgz(content))
	for _, cacheLimit := range []int64{0, 1 << 20} {
		c.options.CacheLimit = cacheLimit
		result := c.get(download, server.URL+"/app.tgz", "")
		must(0, os.RemoveAll(c.options.CacheDir))
		if memory := result.Files.Memory(); memory > 1<<10 || !maps.Equal(contents(result.Files), content) {
			t.Errorf("cache limit %d: the tree holds %d bytes of memory, or has other content", cacheLimit, memory)
		}
	}
}

func TestASourcesDigestFollowsItsFilesAlone(t *testing.T) {
	c, server := startDownloads(t, tgz(files{"a": "1"}))
	sources := c.get("fetch: [{"+download+"}, {inline: {paths: {a: '1'}}}, {inline: {paths: {a: ''}}}]", server.URL, "").Sources
	if sources[0].Digest != sources[1].Digest || sources[1].Digest == sources[2].Digest {
		t.Errorf("digests: %+v", sources)
	}
	if sources[0].Empty || !sources[2].Empty {
		t.Errorf("emptiness: %+v", sources)
	}
}
