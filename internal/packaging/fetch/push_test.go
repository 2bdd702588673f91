package fetch_test

import (
	"slices"
	"strings"
	"testing"

	"berth.dev/berth/internal/packaging/fetch"
	"berth.dev/berth/internal/testbed/registry"
)

func newPublisher(t *testing.T) (*client, registry.Registry) {
	r := registry.StartWithTokens(t)
	c := newClient(t, r.Server)
	c.options.OwnCredentials = true
	t.Setenv("HOME", t.TempDir())
	t.Setenv("DOCKER_CONFIG", r.DockerConfigDir(t))
	return c, r
}

func TestAPushedBundleComesBackWithTheImagesOfItsObjectsLocked(t *testing.T) {
	c, r := newPublisher(t)
	web, job := r.Put(t, "web:1", imageOf(files{"web": ""})), r.Put(t, "job:1", imageOf(files{"job": ""}))
	content := files{
		"pod.yaml":           "apiVersion: v1\nkind: Pod\nspec: {containers: [{image: '" + r.Host() + "/web:1'}, {image: '{{ .Values.x }}'}]}\n",
		"chart/values.yaml":  "image: " + r.Host() + "/no-object\n",
		"chart/t/other.yaml": "{{ if .Values.x }}: [\n",
	}
	pushed := must(c.fetcher().Push(t.Context(), treeOf(content), r.Host()+"/app:1.0.0", fetch.PushOptions{Images: []string{r.Host() + "/job:1"}}))
	if !slices.Equal(pushed.Images, []string{job, web}) {
		t.Errorf("locked %q", pushed.Images)
	}
	content[fetch.ImagesLockPath] = "---\napiVersion: imgpkg.carvel.dev/v1alpha1\nimages:\n" +
		"- annotations:\n    kbld.carvel.dev/id: " + r.Host() + "/job:1\n  image: " + job + "\n" +
		"- annotations:\n    kbld.carvel.dev/id: " + r.Host() + "/web:1\n  image: " + web + "\nkind: ImagesLock\n"
	c.gives(content, "imgpkgBundle: {image: %q}", pushed.Bundle)
	c.gives(content, "imgpkgBundle: {image: %q}", r.Host()+"/app:1.0.0")
}

// The digest is fixed here because users pin it: a change to the packing, or to
// the compressor, must be a decision.
func TestTheDigestDependsOnlyOnTheFiles(t *testing.T) {
	c, r := newPublisher(t)
	content := treeOf(files{"config/a.yaml": "a: 1\n", fetch.ImagesLockPath: lockOf()})
	for _, reference := range []string{"/one:1", "/two:2"} {
		pushed := must(c.fetcher().Push(t.Context(), content, r.Host()+reference, fetch.PushOptions{}))
		if _, digest, _ := strings.Cut(pushed.Bundle, "@"); digest != "sha256:be453ea02e0f2b2beba8423c1fecc50ab19caba201404f8d7dea5793f654ab47" {
			t.Errorf("got %s", digest)
		}
	}
}

func TestABadBundleIsNotPushed(t *testing.T) {
	c, r := newPublisher(t)
	for _, test := range []struct {
		content           files
		reference, phrase string
	}{
		{files{}, "/app:1", "no files"},
		{files{"a": ""}, "/app", "needs a tag"},
		{files{".imgpkg/bundles/x/a": ""}, "/app:1", "nested bundles"},
		{files{fetch.ImagesLockPath: lockOf(r.Host() + "/web:1")}, "/app:1", "has no digest"},
		{files{fetch.ImagesLockPath: "kind: Other"}, "/app:1", "is not an ImagesLock"},
		{files{fetch.ImagesLockPath: lockOf() + "imagse: []"}, "/app:1", `unknown field "imagse"`},
		{files{fetch.ImagesLockPath: lockOf() + "---\n" + lockOf()}, "/app:1", "images.yml:5: this is a second document"},
		{files{"a.yaml": "{apiVersion: v1, kind: Pod, image: '" + r.Host() + "/web:1'}"}, "/app:1", "has no tag 1"},
	} {
		_, err := c.fetcher().Push(t.Context(), treeOf(test.content), r.Host()+test.reference, fetch.PushOptions{})
		if err == nil || !strings.Contains(err.Error(), test.phrase) {
			t.Errorf("got %v, want %q", err, test.phrase)
		}
	}
	if requests := strings.Join(r.Requests(), "\n"); strings.Contains(requests, "/v2/app/") {
		t.Errorf("something was uploaded:\n%s", requests)
	}
}
