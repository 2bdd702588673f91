package fetch_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"

	"berth.dev/berth/internal/packaging/fetch"
	"berth.dev/berth/internal/testbed/registry"
)

const (
	image  = "image: {url: %q, secretRef: {name: login}}"
	bundle = "imgpkgBundle: {image: %q, secretRef: {name: login}}"
)

func TestAnImageIsItsLayersInOrder(t *testing.T) {
	r := registry.Start(t)
	c := newClient(t, r.Server)
	pinned := r.Put(t, "app:1", imageOf(
		files{"etc/gone": "1", "etc/kept": "1", "etc/old/a": "1", "bin/sh": "->/bin/busybox"},
		files{"etc/.wh.gone": "", "etc/old/.wh..wh..opq": "", "etc/old/b": "2"},
	))
	c.gives(files{"kept": "1", "old/b": "2"}, "image: {url: %q, subPath: etc, secretRef: {name: login}}", pinned)
	c.failsToRead("bin/sh", `symlink "bin/sh" leaves the source`, image, pinned)
}

func TestAnIndexGivesItsImageForLinuxOnAMD64(t *testing.T) {
	r := registry.Start(t)
	on := func(architecture string) mutate.IndexAddendum {
		platform := &v1.Platform{OS: "linux", Architecture: architecture}
		return mutate.IndexAddendum{Add: imageOf(files{"for": architecture}), Descriptor: v1.Descriptor{Platform: platform}}
	}
	pinned := r.Put(t, "app:1", mutate.AppendManifests(empty.Index, on("arm64"), on("amd64")))
	newClient(t, r.Server).gives(files{"for": "amd64"}, image, pinned)
}

func TestAPinnedBundleIsFetchedOnce(t *testing.T) {
	r := registry.Start(t)
	c := newClient(t, r.Server)
	pinned := r.Put(t, "app:1", bundleOf(files{"a": "1"}))
	first := c.gives(files{"a": "1"}, bundle, pinned)
	r.Requests()
	second := c.gives(files{"a": "1"}, bundle, pinned)
	c.costs(r.Server)
	if want := "fetch 0: imgpkgBundle " + strings.Replace(pinned, "@", " ", 1); first.Summary() != want || second.Summary() != want {
		t.Errorf("got %q and %q, want %q", first.Summary(), second.Summary(), want)
	}
}

func TestATagCostsOneRequestUntilItMoves(t *testing.T) {
	r := registry.StartWithTokens(t)
	c := newClient(t, r.Server)
	pinned := r.Put(t, "app:1", bundleOf(files{"a": "1"}))
	fetcher, spec := c.fetcher(), appSpec(bundle, r.Host()+"/app:1")
	must(fetcher.Fetch(t.Context(), spec, c.secrets, nil))
	r.Requests()
	must(fetcher.Fetch(t.Context(), spec, c.secrets, nil))
	c.gives(files{"a": "1"}, bundle, pinned)
	c.costs(r.Server, "HEAD /v2/app/manifests/1")

	r.Put(t, "app:1", bundleOf(files{"a": "2"}))
	c.gives(files{"a": "2"}, bundle, r.Host()+"/app:1")
	c.fails("the registry has no tag 2", bundle, r.Host()+"/app:2")
}

func TestTagSelectionReadsEveryPage(t *testing.T) {
	r := registry.Start(t)
	c := newClient(t, r.Server)
	tags := []string{"1.0.0", "latest", "2.0.0", "1.11.0-rc.1", "v1.10.0"}
	for _, tag := range tags {
		r.Put(t, "app:"+tag, bundleOf(files{"tag": tag}))
	}
	r.SetFault(func(w http.ResponseWriter, req *http.Request, next http.Handler) {
		if !strings.HasSuffix(req.URL.Path, "/tags/list") {
			next.ServeHTTP(w, req)
			return
		}
		page := len(req.URL.Query().Get("last"))
		if page < len(tags)-1 {
			w.Header().Set("Link", fmt.Sprintf(`</v2/app/tags/list?last=%s>; rel="next"`, strings.Repeat("x", page+1)))
		}
		_ = json.NewEncoder(w).Encode(map[string][]string{"tags": {tags[page]}})
	})
	const selected = "imgpkgBundle: {image: %s/app, tagSelection: {semver: %s}, secretRef: {name: login}}"
	c.gives(files{"tag": "v1.10.0"}, selected, r.Host(), "{constraints: <2.0.0}")
	c.gives(files{"tag": "1.11.0-rc.1"}, selected, r.Host(), "{constraints: <2.0.0, prereleases: {}}")
	c.fails("2.0.0", selected, r.Host(), "{constraints: '>3.0.0'}")
}

func TestAPlainImageIsNoBundle(t *testing.T) {
	r := registry.Start(t)
	newClient(t, r.Server).fails("not a bundle", bundle, r.Put(t, "app:1", imageOf(files{"a": "1"})))
}

func TestTheLockFollowsABundleThatWasCopiedWithAllItsImages(t *testing.T) {
	home, mirror := registry.Start(t), registry.Start(t)
	c := newClient(t, home.Server)
	web, db := imageOf(files{"web": ""}), imageOf(files{"db": ""})
	lock := lockOf(home.Put(t, "web:1", web), home.Put(t, "db:1", db))
	original := bundleOf(files{fetch.ImagesLockPath: lock})

	mirror.Put(t, "partial:web", web)
	c.gives(files{fetch.ImagesLockPath: lock}, bundle, mirror.Put(t, "partial:1", original))

	copies := []string{mirror.Put(t, "all:web", web), mirror.Put(t, "all:db", db)}
	want := "---\napiVersion: imgpkg.carvel.dev/v1alpha1\nimages:\n"
	for i, image := range copies {
		want += fmt.Sprintf("- annotations:\n    kbld.carvel.dev/id: image%d\n  image: %s\n", i, image)
	}
	c.gives(files{fetch.ImagesLockPath: want + "kind: ImagesLock\n"}, bundle, mirror.Put(t, "all:1", original))
	c.costs(home.Server)
}

func TestAFaultIsNotTakenForAnImageThatWasNotCopied(t *testing.T) {
	r := registry.Start(t)
	web := r.Put(t, "app:web", imageOf(files{"web": ""}))
	pinned := r.Put(t, "app:1", bundleOf(files{fetch.ImagesLockPath: lockOf(web)}))
	r.SetFault(func(w http.ResponseWriter, req *http.Request, next http.Handler) {
		if strings.HasSuffix(req.URL.Path, web[strings.Index(web, "@")+1:]) {
			w.WriteHeader(http.StatusBadGateway)
			return
		}
		next.ServeHTTP(w, req)
	})
	newClient(t, r.Server).fails("502 Bad Gateway", bundle, pinned)
}

func TestNestedBundlesComeWhenAStepNamesThem(t *testing.T) {
	r := registry.Start(t)
	c := newClient(t, r.Server)
	leaf := r.Put(t, "leaf:1", bundleOf(files{"leaf.yaml": "leaf"}))
	middle := r.Put(t, "middle:1", bundleOf(files{fetch.ImagesLockPath: lockOf(leaf)}))
	lock := lockOf(r.Put(t, "web:1", imageOf(files{"web": ""})), middle)
	root := r.Put(t, "root:1", bundleOf(files{fetch.ImagesLockPath: lock}))
	folder := func(pinned string) string { return ".imgpkg/bundles/sha256-" + pinned[len(pinned)-64:] + "/" }

	c.gives(files{fetch.ImagesLockPath: lock}, bundle, root)
	c.gives(files{fetch.ImagesLockPath: lock, folder(middle) + fetch.ImagesLockPath: lockOf(leaf), folder(leaf) + "leaf.yaml": "leaf"},
		"fetch: [{"+bundle+"}]\ntemplate: [{ytt: {paths: [.imgpkg/bundles]}}]", root)
}

func TestContentThatDoesNotMatchItsDigestIsRefused(t *testing.T) {
	r := registry.Start(t)
	c := newClient(t, r.Server)
	pinned := r.Put(t, "app:1", imageOf(files{"a": "1"}))
	for part, phrase := range map[string]string{"/blobs/": "does not match its digest", "/manifests/": "does not match requested digest"} {
		r.SetFault(func(w http.ResponseWriter, req *http.Request, next http.Handler) {
			if !strings.Contains(req.URL.Path, part) {
				next.ServeHTTP(w, req)
				return
			}
			answer := httptest.NewRecorder()
			next.ServeHTTP(answer, req)
			answer.Body.Bytes()[5] ^= 1
			_, _ = w.Write(answer.Body.Bytes())
		})
		c.fails(phrase, image, pinned)
	}
}

func TestTagsResolveWithTheLoginOfTheAppsFetch(t *testing.T) {
	r := registry.Start(t)
	c := newClient(t, r.Server)
	pinned, tag := r.Put(t, "web:1", imageOf(files{"a": "1"})), r.Host()+"/web:1"
	resolved := must(c.fetcher().ResolveImages(t.Context(), []string{tag}, appSpec(bundle, r.Host()+"/app:1"), c.secrets))
	if resolved[tag] != pinned {
		t.Errorf("got %q, want %s", resolved, pinned)
	}
	other := registry.Start(t)
	_, err := c.fetcher().ResolveImages(t.Context(), []string{tag}, appSpec(bundle, other.Host()+"/app:1"), c.secrets)
	if err == nil || !strings.Contains(err.Error(), "401") {
		t.Errorf("another registry's login was used: %v", err)
	}
}
