package fetch_test

import (
	"strings"
	"testing"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/versions"
	"berth.dev/berth/internal/testbed/registry"
)

func TestATagQueryResolvesToTheHighestTagThatMatches(t *testing.T) {
	r := registry.Start(t)
	c := newClient(t, r.Server)
	pinned := map[string]string{}
	for _, tag := range []string{"1.9.0", "v1.10.0", "1.11.0-rc.1", "2.0.0", "latest"} {
		pinned[tag] = r.Put(t, "web:"+tag, imageOf(files{"a": tag}))
	}
	resolve := func(constraints string) (string, error) {
		query := versions.TagQuery(r.Host()+"/web", kappctrl.SemverSelection{Constraints: constraints})
		resolved, err := c.fetcher().ResolveImages(t.Context(), []string{query}, appSpec(bundle, r.Host()+"/app:1"), c.secrets)
		return resolved[query], err
	}
	want := strings.Replace(pinned["v1.10.0"], "@", ":v1.10.0@", 1)
	if got, err := resolve("<2.0.0"); got != want {
		t.Errorf("got %s (%v), want %s", got, err, want)
	}
	if _, err := resolve(">2.0.0"); err == nil || !strings.Contains(err.Error(), "1.9.0") {
		t.Errorf("with no match, the error should list the tags: %v", err)
	}
}
