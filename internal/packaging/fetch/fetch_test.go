package fetch_test

import (
	"maps"
	"net/http"
	"strings"
	"testing"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/testbed/webserver"
)

func TestSeveralFetchesLandUnderTheirPathOrIndex(t *testing.T) {
	c := newClient(t, webserver.Start(t, http.NotFoundHandler()))
	c.gives(files{"a": "1"}, "inline: {paths: {a: '1'}}")
	c.gives(files{"x/a": "1"}, "path: x, inline: {paths: {a: '1'}}")
	c.gives(files{"0/a": "1", "x/a": "2", "2/a": "3"},
		"fetch: [{inline: {paths: {a: '1'}}}, {path: x, inline: {paths: {a: '2'}}}, {inline: {paths: {a: '3'}}}]")
}

func TestAStandInReplacesItsFetch(t *testing.T) {
	server := webserver.Start(t, http.NotFoundHandler())
	c := newClient(t, server)
	spec := appSpec("fetch: [{inline: {paths: {a: '1'}}}, {http: {url: %q, secretRef: {name: absent}}}]", server.URL)
	result := must(c.fetcher().Fetch(t.Context(), spec, c.secrets, map[int]filetree.Tree{1: treeOf(files{"b": "2"})}))
	if got := contents(result.Files); !maps.Equal(got, files{"0/a": "1", "1/b": "2"}) || result.Summary() != "fetch 0: inline\nfetch 1: local" {
		t.Errorf("got %q, %q", got, result.Summary())
	}
	c.costs(server)
	if _, err := c.fetcher().Fetch(t.Context(), spec, c.secrets, map[int]filetree.Tree{2: {}}); err == nil || !strings.Contains(err.Error(), "no fetch 2") {
		t.Errorf("a stand-in for no fetch: %v", err)
	}
}

func TestABadFetchIsRefusedBeforeAnyRequest(t *testing.T) {
	server := webserver.Start(t, http.NotFoundHandler())
	c := newClient(t, server)
	c.secret("typo", files{"user": "x"})
	for _, test := range [][2]string{
		{"fetch: []", "spec.fetch is empty"},
		{"path: x", "fetch 0: needs one of"},
		{"inline: {}, git: {}", "has git and inline"},
		{"path: ../x, inline: {paths: {a: b}}", "leaves the source"},
		{"fetch: [{path: x, inline: {paths: {a: b}}}, {path: x, inline: {paths: {a: c}}}]", `both have the file "x/a"`},
		{"http: {url: 'ftp://HOST/x'}", "must look like https://"},
		{"http: {url: 'https://HOST/x', sha256: abc}", "64 hexadecimal digits"},
		{"http: {url: 'https://HOST/x', secretRef: {name: absent}}", "Secret demo/absent not found"},
		{"http: {url: 'https://HOST/x', secretRef: {name: typo}}", "reads only username, password"},
		{"git: {url: 'file:///srv/repo'}", "must look like"},
		{"git: {url: /srv/repo}", "must look like"},
		{"git: {url: 'https://HOST/x', ref: main, refSelection: {semver: {}}}", "both ref and refSelection"},
		{"git: {url: 'https://HOST/x', depth: -1}", "depth is negative"},
		{"git: {url: 'ssh://git@HOST/x'}", "ssh needs a secretRef"},
		{"image: {url: 'HOST/Upper'}", "not an image reference"},
		{"image: {url: 'robot:" + webserver.Password + "@HOST/x'}", "not an image reference"},
		{"image: {url: 'HOST/xy:1', tagSelection: {semver: {}}}", "remove one"},
		{"image: {url: 'HOST/xy', tagSelection: {}}", "needs semver"},
		{"imgpkgBundle: {image: 'HOST/xy', tagSelection: {semver: {constraints: '>>1'}}}", "tagSelection:"},
		{"helmChart: {name: stable/redis}", "needs repository.url"},
		{"helmChart: {name: x, version: soon, repository: {url: 'https://HOST'}}", "neither a version nor a range"},
	} {
		c.fails(test[1], "%s", strings.ReplaceAll(test[0], "HOST", server.Host()))
	}
	c.costs(server)
}
