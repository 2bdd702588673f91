package fetch

import (
	"encoding/json"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/Masterminds/semver/v3"
	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/packaging/fetch/web"
	"berth.dev/berth/internal/packaging/references"
)

const (
	marker     = "zqxjzqxj"
	someDigest = "@sha256:be453ea02e0f2b2beba8423c1fecc50ab19caba201404f8d7dea5793f654ab47"
)

func FuzzAddress(f *testing.F) {
	for _, seed := range []string{"host.invalid:5000/a/b:1.0", "nginx", "[::1]:80/a" + someDigest, "a.invalid/b:1" + someDigest, "host.invalid/a.tgz?b=c"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if reference, err := parseReference(text); err == nil {
			again, err := parseReference(reference.Name())
			if err != nil || again.Context().Name() != reference.Context().Name() || again.Identifier() != reference.Identifier() {
				t.Errorf("%q is written as %q, which reads as %v (%v)", text, reference.Name(), again, err)
			}
			if !hasTagOrDigest(text) && reference.Identifier() != name.DefaultTag {
				t.Errorf("%q has the tag %s", text, reference.Identifier())
			}
		}
		// Before a digest, USER:PASSWORD is NAME:TAG.
		if strings.Contains(text, marker) || strings.HasPrefix(text, "sha256:") {
			return
		}
		withLogin := "user:" + marker + "@" + text
		if _, err := parseReference(withLogin); err != nil && strings.Contains(err.Error(), marker) {
			t.Errorf("the password shows in %v", err)
		}
		for _, address := range []string{"https://" + withLogin, "https://host.invalid/" + url.PathEscape(text) + "?token=" + marker} {
			if parsed, err := web.ParseURL(address); err == nil && strings.Contains(web.Display(parsed), marker) {
				t.Errorf("the credential shows in %s", web.Display(parsed))
			}
		}
	})
}

func FuzzDockerConfig(f *testing.F) {
	f.Add(`{"auths": {"https://a.invalid/v1/": {"auth": "dTpw"}, "*.invalid/team": {"username": "u", "password": "p"}}}`, "a.invalid")
	f.Add(`{"auths": {"docker.io": {"identitytoken": "t"}}}`, "*.invalid:5000/team/")
	repository, _ := name.NewRepository("a.invalid/team/app")
	read := func(config []byte) (authn.AuthConfig, error) {
		return (&credentials{name: "demo/login", data: references.Data{dockerConfigKey: config}}).fromSecret(repository, "")
	}
	_, refusal := read([]byte("{"))
	f.Fuzz(func(t *testing.T, config, scope string) {
		if _, err := read([]byte(config)); err != nil && err.Error() != refusal.Error() {
			t.Errorf("the error depends on the Secret's contents: %v", err)
		}
		key, _ := json.Marshal(scope)
		login, _ := read([]byte(`{"auths": {` + string(key) + `: {"username": "u", "password": "p"}}}`))
		if login.Password != "" && !strings.Contains(scope, "*") && !strings.Contains(strings.ToLower(scope), "a.invalid") {
			t.Errorf("the login for %q went to %s", scope, repository)
		}
	})
}

func FuzzChartIndex(f *testing.F) {
	f.Add("entries:\n  web:\n  - {version: 1.0.0, urls: [a.tgz], digest: ab}\n  - {version: v2.0.0-rc.1+b, urls: [b.tgz]}\n  - version: 3\n  db: &x [*x]\n", "^1.0")
	f.Add("apiVersion: v1\nentries:\n  web:\n  - urls: [a.tgz]\n    version: 1.0.0\ngenerated: today\n", "1.x")
	f.Add(`{"entries": {"web": [{"version": "1.2", "urls": ["oci://a.invalid/web:1.2"]}]}}`, "")
	f.Fuzz(func(t *testing.T, index, version string) {
		selection, err := chartSelection(version)
		if err != nil {
			return
		}
		entry, err := chooseEntry([]byte(index), "web", selection)
		if err != nil {
			return
		}
		if len(entry.URLs) == 0 {
			t.Errorf("%+v has no address", entry)
		}
		if version == "" || entry.Version == version {
			return
		}
		wanted, _ := semver.NewConstraint(version)
		if got, err := semver.NewVersion(entry.Version); err != nil || !wanted.Check(got) {
			t.Errorf("%q was chosen for %q", entry.Version, version)
		}
	})
}

func FuzzImagesLock(f *testing.F) {
	const head = "apiVersion: imgpkg.carvel.dev/v1alpha1\nkind: ImagesLock\n"
	f.Add([]byte(head + "images:\n- image: a.invalid/b" + someDigest + "\n  annotations: &a {kbld.carvel.dev/id: \"b\\n\"}\n- {image: c" + someDigest + ", annotations: *a}\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		files, _ := filetree.New(map[string][]byte{ImagesLockPath: text})
		lock, err := readImagesLock(files)
		if err != nil {
			if !strings.HasPrefix(err.Error(), ImagesLockPath) {
				t.Errorf("the error names no file: %v", err)
			}
			return
		}
		if files, err = lock.writeTo(files); err != nil {
			t.Fatal(err)
		}
		again, err := readImagesLock(files)
		same := func(a, b lockedImage) bool {
			return a.Image == b.Image && (len(a.Annotations)+len(b.Annotations) == 0 || reflect.DeepEqual(a.Annotations, b.Annotations))
		}
		if err != nil || !slices.EqualFunc(lock.Images, again.Images, same) {
			t.Errorf("%+v was rewritten as %+v (%v)", lock, again, err)
		}
	})
}
