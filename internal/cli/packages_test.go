package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"filippo.io/age"

	"berth.dev/berth/internal/packaging/fetch"
	"berth.dev/berth/internal/testbed"
	"berth.dev/berth/internal/testbed/registry"
)

// publisher is a user who has logged in to a registry with a private CA.
type publisher struct {
	*testing.T
	registry  registry.Registry
	ca, cache string
}

func newPublisher(t *testing.T) publisher {
	r := registry.StartWithTokens(t)
	p := publisher{t, r, r.CAFile(t), t.TempDir()}
	t.Setenv("HOME", t.TempDir())
	t.Setenv("DOCKER_CONFIG", r.DockerConfigDir(t))
	t.Setenv("BERTH_CACHE_DIR", p.cache)
	return p
}

func (p publisher) try(stdin string, args ...string) (stdout, stderr string, code int) {
	var out, errOut bytes.Buffer
	code = Main(append(args, "--ca-cert", p.ca), Streams{In: strings.NewReader(stdin), Out: &out, Err: &errOut})
	return out.String(), errOut.String(), code
}

func (p publisher) berth(stdin string, args ...string) string {
	p.Helper()
	stdout, stderr, code := p.try(stdin, args...)
	if code != 0 || stderr != "" {
		p.Fatalf("berth %s: exit %d\n%s", strings.Join(args, " "), code, stderr)
	}
	return stdout
}

func (p publisher) push(nameAndTag string, texts map[string]string) (dir, bundle string) {
	dir, files := p.TempDir(), fstest.MapFS{}
	for name, text := range texts {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, files); err != nil {
		p.Fatal(err)
	}
	return dir, strings.TrimSpace(p.berth("", "push", dir, p.registry.Host()+"/"+nameAndTag))
}

func publishedPod(image string) string {
	return fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: web}, spec: {containers: [{name: web, image: %q}]}}\n", image)
}

const publishedPackage = `---
apiVersion: data.packaging.carvel.dev/v1alpha1
kind: Package
metadata: {name: shop.example.com.%[1]s}
spec:
  refName: shop.example.com
  version: %[1]s
  releasedAt: 2026-01-02T03:04:05Z
  valuesSchema:
    openAPIv3:
      properties:
        replicas: {type: integer, default: 1, description: "How many\npods\e[2J"}
        tls: {required: [host], properties: {host: {type: string}}, additionalProperties: false}
        ports: {type: array, items: {properties: {number: {type: integer}}}}
  template:
    spec:
      fetch: [{imgpkgBundle: {image: %[2]q}}]
      template: [{name: main, ytt: {paths: [config]}}, {kbld: {paths: ["-", .imgpkg/images.yml]}}]
`

const publishedInstall = `---
apiVersion: packaging.carvel.dev/v1alpha1
kind: PackageInstall
metadata: {name: shop}
spec: {packageRef: {refName: shop.example.com, versionSelection: {constraints: 1.x}}}
`

// pushRepository publishes an image, a bundle and a repository. It returns the bundle's folder and a PackageRepository.
func (p publisher) pushRepository() (dir, repository string) {
	_, image := p.push("web:1", map[string]string{"a": ""})
	tag := p.registry.Host() + "/web:1"
	dir, _ = p.push("shop:1", map[string]string{
		"config/pod.yaml": publishedPod(tag),
		fetch.ImagesLockPath: fmt.Sprintf("{apiVersion: imgpkg.carvel.dev/v1alpha1, kind: ImagesLock, "+
			"images: [{image: %q, annotations: {kbld.carvel.dev/id: %q}}]}", image, tag),
	})
	packages := "{apiVersion: data.packaging.carvel.dev/v1alpha1, kind: PackageMetadata, metadata: {name: shop.example.com}, spec: {shortDescription: A shop}}\n"
	for _, version := range []string{"1.9.0", "1.10.0+vendor.1", "2.0.0-rc.1"} {
		packages += fmt.Sprintf(publishedPackage, version, p.registry.Host()+"/shop:1")
	}
	_, bundle := p.push("all:1", map[string]string{"packages/shop.yaml": packages})
	return dir, fmt.Sprintf("{apiVersion: packaging.carvel.dev/v1alpha1, kind: PackageRepository, metadata: {name: all}, "+
		"spec: {fetch: {imgpkgBundle: {image: %q}}}}\n", bundle)
}

func TestAnInstallFromARepositoryRendersAsFromItsFolderAndIsFetchedOnce(t *testing.T) {
	p := newPublisher(t)
	dir, repository := p.pushRepository()
	want := p.berth(repository+publishedInstall, "render", "-f", "-", "--source", dir)
	if got := p.berth(repository+publishedInstall, "render", "-f", "-"); got != want || !strings.Contains(got, "/web@sha256:") {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
	p.registry.Requests()
	got := p.berth(repository+publishedInstall, "render", "-f", "-")
	if requests := p.registry.Requests(); got != want || len(requests) > 0 {
		t.Errorf("the second render made the requests %q and gave:\n%s", requests, got)
	}
}

func TestAFolderWithoutALockStandsInForItsBundle(t *testing.T) {
	p := newPublisher(t)
	_, image := p.push("web:1", map[string]string{"a": ""})
	dir, bundle := p.push("shop:1", map[string]string{"config/pod.yaml": publishedPod(p.registry.Host() + "/web:1")})
	if got := p.berth(fmt.Sprintf(publishedPackage, "1.0.0", bundle), "render", "-f", "-", "--source", dir); !strings.Contains(got, "image: "+image) {
		t.Errorf("got:\n%s", got)
	}
}

func TestPackagesListAndShow(t *testing.T) {
	p := newPublisher(t)
	_, repository := p.pushRepository()
	for args, want := range map[string]string{
		"list -f -": "NAME              LATEST           VERSIONS  DESCRIPTION\nshop.example.com  1.10.0+vendor.1  3         A shop\n",
		"list shop.example.com --repository " + p.registry.Host() + "/all:1": "2.0.0-rc.1       2026-01-02\n1.10.0+vendor.1  2026-01-02\n1.9.0            2026-01-02\n",
		"show shop.example.com -f -": `Steps
  0  main ytt  gets the values by default
  1  kbld

Values
  KEY             TYPE     DEFAULT     DESCRIPTION
  ports           array
  ports[].number  integer
  replicas        integer  1           How many pods [2J
  tls.host        string   (required)
`} {
		if got := p.berth(repository, strings.Fields("packages "+args)...); !strings.HasSuffix(got, want) {
			t.Errorf("%s: got:\n%s\nwant:\n%s", args, got, want)
		}
	}
	var shown shownPackage
	text := p.berth(repository, "packages", "show", "shop.example.com", "--version", "2.0.0-rc.1", "-f", "-", "-o", "json")
	if err := json.Unmarshal([]byte(text), &shown); err != nil || shown.Version != "2.0.0-rc.1" || shown.Sources[0].Location != p.registry.Host()+"/shop" {
		t.Errorf("%v\n%s", err, text)
	}
	for args, phrase := range map[string]string{
		"show shop.exmple.com -f -": "shop.example.com", "show shop.example.com --version 3.x -f -": "1.9.0",
		"list --kubeconfig absent": "nothing to browse", "list --repository absent/folder": "no such file",
	} {
		if stdout, stderr, code := p.try(repository, strings.Fields("packages "+args)...); code == 0 || stdout != "" || !strings.Contains(stderr, phrase) {
			t.Errorf("%s: exit %d\n%s%s", args, code, stdout, stderr)
		}
	}
}

func TestTagsThatNoLockCoversAreResolvedUnlessOffline(t *testing.T) {
	p := newPublisher(t)
	_, image := p.push("web:1", map[string]string{"a": ""})
	app := func(tag string) string {
		return fmt.Sprintf("{apiVersion: kappctrl.k14s.io/v1alpha1, kind: App, metadata: {name: a}, "+
			"spec: {fetch: [{inline: {paths: {pod.yaml: %q}}}], template: [{kbld: {}}]}}", publishedPod(p.registry.Host()+tag))
	}
	if got := p.berth(app("/web:1"), "render", "-f", "-"); !strings.Contains(got, "image: "+image) {
		t.Errorf("online:\n%s", got)
	}
	if stdout, stderr, code := p.try(app("/web:2"), "render", "-f", "-"); code == 0 || stdout != "" || !strings.Contains(stderr, "has no tag 2") {
		t.Errorf("a missing tag: exit %d\n%s%s", code, stdout, stderr)
	}
	p.registry.Requests()
	stdout, stderr, code := p.try(app("/web:1"), "render", "-f", "-", "--offline")
	if code != 0 || !strings.Contains(stdout, "/web:1") || !strings.Contains(stderr, "keep their tags") || len(p.registry.Requests()) > 0 {
		t.Errorf("offline: exit %d\n%s%s", code, stdout, stderr)
	}
}

func TestARenderKeepsTheTagsOfARegistryOutOfReach(t *testing.T) {
	p := newPublisher(t)
	_, image := p.push("web:1", map[string]string{"a": ""})
	stopped := registry.Start(t)
	stopped.Close()
	app := func(tag string) string {
		pods := publishedPod(stopped.Host()+"/job:1") + "---\n" + publishedPod(p.registry.Host()+tag)
		return fmt.Sprintf("{apiVersion: kappctrl.k14s.io/v1alpha1, kind: App, metadata: {name: a}, "+
			"spec: {fetch: [{inline: {paths: {pods.yaml: %q}}}], template: [{kbld: {}}]}}", pods)
	}
	stdout, stderr, code := p.try(app("/web:1"), "render", "-f", "-")
	if code != 0 || !strings.Contains(stdout, image) || !strings.Contains(stdout, "/job:1") || !strings.Contains(stderr, "keep their tags: "+stopped.Host()+"/job:1\n") {
		t.Errorf("exit %d\n%s%s", code, stdout, stderr)
	}
	if stdout, stderr, code := p.try(app("/web:1"), "render", "-f", "-", "--strict"); code == 0 || stdout != "" {
		t.Errorf("--strict: exit %d\n%s%s", code, stdout, stderr)
	}
	if _, stderr, code := p.try(app("/web:2"), "render", "-f", "-"); code == 0 || !strings.Contains(stderr, "has no tag 2") {
		t.Errorf("with a missing tag as well: exit %d\n%s", code, stderr)
	}
}

func TestDecryptedTextReachesNeitherTheDiskNorAnError(t *testing.T) {
	p := newPublisher(t)
	identity, _ := age.GenerateX25519Identity()
	encrypted := func(text string) string {
		sops := exec.Command(testbed.Program(t, "sops"), "encrypt", "--age", identity.Recipient().String(), "--filename-override", "a.yaml", "/dev/stdin")
		sops.Stdin = strings.NewReader(text)
		return testbed.Run(t, sops)
	}
	_, bundle := p.push("app:1", map[string]string{
		"values.sops.yaml":  encrypted("word: hunter2-plain\n"),
		"comment.sops.yaml": encrypted("#@ fail('was hunter2-older')\na: b\n"),
		"schema.yaml":       "#@data/values-schema\n---\nword: ''\n",
		"good.yaml":         "#@ load('@ytt:data', 'data')\napiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: #@ data.values\n",
		"bad.yaml":          "#@ load('@ytt:data', 'data')\na: #@ int(data.values.word)\n",
	})
	input := fmt.Sprintf(`{apiVersion: v1, kind: Secret, metadata: {name: key}, stringData: {key.txt: %q}}
---
{apiVersion: kappctrl.k14s.io/v1alpha1, kind: App, metadata: {name: a}, spec: {fetch: [{imgpkgBundle: {image: %q}}], template: [
  {sops: {age: {privateKeysSecretRef: {name: key}}}}, {ytt: {paths: [schema.yaml, good.yaml], valuesFrom: [{path: values.yaml}]}}]}}`, identity, bundle)
	t.Setenv("TMPDIR", p.cache)
	if got := p.berth(input, "render", "-f", "-"); !strings.Contains(got, "word: hunter2-plain") {
		t.Errorf("got:\n%s", got)
	}
	for _, faulty := range []string{"bad.yaml", "comment.yaml"} {
		if _, stderr, code := p.try(strings.Replace(input, "good.yaml", faulty, 1), "render", "-f", "-"); code == 0 || strings.Contains(stderr, "hunter2") {
			t.Errorf("%s: exit %d\n%s", faulty, code, stderr)
		}
	}
	_ = filepath.WalkDir(p.cache, func(path string, _ fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte("hunter2")) {
			t.Errorf("%s holds the plain text", path)
		}
		return nil
	})
}

func TestTheProgressLineIsErasedAtTheEnd(t *testing.T) {
	var out strings.Builder
	line := &progressLine{out: &out}
	line.show(fetch.Progress{Source: "host.invalid/app", Bytes: 3 << 19})
	line.show(fetch.Progress{Done: true})
	if got := out.String(); !strings.Contains(got, "1.5 MiB  host.invalid/app") || !strings.HasSuffix(got, "\r\x1b[K") {
		t.Errorf("got %q", got)
	}
}

func TestApplyRefusesTagsThatItCannotResolve(t *testing.T) {
	s, stopped := newShop(t), registry.Start(t)
	stopped.Close()
	pkg := strings.NewReplacer("image: migrate", "image: '"+stopped.Host()+"/job:1'", "perSlot: true}]", "perSlot: true}, {kbld: {}}]").Replace(shopPackage)
	_, stderr := s.berth(1, "apply", s.file(shopInstall, pkg, shopValues), "--set", "job=true", "--offline=false", "--wait=false")
	s.want(stderr, "resolving the image "+stopped.Host()+"/job:1", "--offline")
	s.wantObjects("")
}
