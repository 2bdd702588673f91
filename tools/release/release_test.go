package main

import (
	"archive/zip"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/layout"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/validate"

	"berth.dev/berth/internal/testbed"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sh(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	return testbed.Run(t, cmd)
}

// smallCheckout has the layout of the real one, and the tag v1.2.3.
func smallCheckout(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	sh(t, dir, `
mkdir -p charts/ph/templates docs examples/shop/charts
echo licence >LICENSE; echo readme >README.md; echo page >docs/page.md; echo 'package docs' >docs/page_test.go
printf '/dist/\n*.key\n' >.gitignore
echo '{apiVersion: v2, name: ph, type: library, version: 0.0.1}' >charts/ph/Chart.yaml
echo '{{ define "ph.name" }}{{ end }}' >charts/ph/templates/_name.tpl
echo notes.md >charts/ph/.helmignore; echo notes >charts/ph/notes.md
ln -s ../../../charts/ph examples/shop/charts/ph
git init -q; git add .; git -c user.name=test -c user.email=test@example.com commit -qm start; git tag v1.2.3
echo stray >docs/stray.key`)
	return dir
}

// standIn writes scripts in place of the programs, which take minutes to compile for each platform.
func standIn(stamp string) func(context.Context, platform, string) error {
	return func(_ context.Context, p platform, dir string) error {
		err := os.MkdirAll(dir, 0o755)
		for _, name := range programs {
			script := fmt.Sprintf("#!/bin/sh\necho %s %s %s \"$@\"\n", name, stamp, p)
			err = errors.Join(err, os.WriteFile(filepath.Join(dir, p.executable(name)), []byte(script), 0o755))
		}
		return err
	}
}

func configured(t *testing.T, dir string, args ...string) *release {
	t.Helper()
	r := must(configure(t.Context(), dir, args))
	r.compile, r.progress = standIn(r.tag()), io.Discard
	return r
}

func built(t *testing.T, dir string, args ...string) string {
	t.Helper()
	r := configured(t, dir, args...)
	if err := r.build(t.Context()); err != nil {
		t.Fatal(err)
	}
	return r.out
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if strings.TrimSpace(got) != strings.TrimSpace(want) {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestChecksumsCoverEveryFile(t *testing.T) {
	out := built(t, smallCheckout(t))
	expect(t, sh(t, out, "sha256sum -c checksums.txt; ls | wc -l; ls -A .."), `
berth_1.2.3_darwin_amd64.tar.gz: OK
berth_1.2.3_darwin_arm64.tar.gz: OK
berth_1.2.3_image.oci.tar: OK
berth_1.2.3_linux_amd64.tar.gz: OK
berth_1.2.3_linux_arm64.tar.gz: OK
berth_1.2.3_windows_amd64.zip: OK
install.yaml: OK
ph-1.2.3.tgz: OK
9
v1.2.3`)
}

func TestArchiveHoldsProgramsAndTrackedFilesOnly(t *testing.T) {
	out := built(t, smallCheckout(t))
	expect(t, sh(t, out, `tar -xzf berth_1.2.3_darwin_arm64.tar.gz; cd berth_1.2.3_darwin_arm64
./berth; ./protoc-gen-crd; ls docs; cat README.md LICENSE examples/shop/charts/ph/notes.md; find . -type l`), `
berth v1.2.3 darwin/arm64
protoc-gen-crd v1.2.3 darwin/arm64
page.md
readme
licence
notes`)

	archive := must(zip.OpenReader(filepath.Join(out, "berth_1.2.3_windows_amd64.zip")))
	defer archive.Close()
	if program := must(fs.ReadFile(archive, "berth_1.2.3_windows_amd64/berth.exe")); !strings.Contains(string(program), "windows/amd64") {
		t.Errorf("berth.exe is %q", program)
	}
}

func TestManifestPinsAnImageForEachLinuxPlatform(t *testing.T) {
	out := built(t, smallCheckout(t), "-image", "registry.example.com/team/berth")
	dir := t.TempDir()
	sh(t, dir, "tar -xf "+filepath.Join(out, "berth_1.2.3_image.oci.tar"))
	archive := must(layout.ImageIndexFromPath(dir))
	digest := must(archive.IndexManifest()).Manifests[0].Digest
	expect(t, sh(t, out, "cut -d' ' -f4- install.yaml"), "controller manifests --image registry.example.com/team/berth:v1.2.3@"+digest.String())

	index := must(archive.ImageIndex(digest))
	if err := validate.Index(index); err != nil {
		t.Fatal(err)
	}
	var platforms []string
	for _, entry := range must(index.IndexManifest()).Manifests {
		platforms = append(platforms, entry.Platform.String())
		checkImage(t, must(index.Image(entry.Digest)), entry.Platform.String())
	}
	if !slices.Equal(platforms, []string{"linux/amd64", "linux/arm64"}) {
		t.Errorf("platforms = %v", platforms)
	}
}

func checkImage(t *testing.T, image v1.Image, platform string) {
	t.Helper()
	root := t.TempDir()
	unpack := exec.Command("tar", "-xp", "-C", root)
	unpack.Stdin = mutate.Extract(image)
	testbed.Run(t, unpack)

	config := must(image.ConfigFile()).Config
	expect(t, config.User, "65532:65532")
	expect(t, sh(t, root, "."+config.Entrypoint[0]+"; ls -ld tmp | cut -c1-10"), "berth v1.2.3 "+platform+"\ndrwxrwxrwt")
	if !x509.NewCertPool().AppendCertsFromPEM(must(os.ReadFile(filepath.Join(root, "etc/ssl/certs/ca-certificates.crt")))) {
		t.Error("the image trusts no certificate authority")
	}
}

func TestImageIsNamedAsTheKubeletAsksForIt(t *testing.T) {
	expect(t, qualified("berth"), "docker.io/library/berth")
	expect(t, qualified("localhost:5000/berth"), "localhost:5000/berth")
}

func TestHelmReadsTheStampedChart(t *testing.T) {
	out := built(t, smallCheckout(t), "-version", "2.0.0-rc.1")
	for _, helm := range []string{"helm", "helm3"} {
		expect(t, sh(t, out, testbed.Program(t, helm)+" show chart ph-2.0.0-rc.1.tgz | grep ^version"), "version: 2.0.0-rc.1")
	}
	expect(t, sh(t, out, "tar -tzf ph-2.0.0-rc.1.tgz | grep -e tpl -e notes"), "ph/templates/_name.tpl")
}

func TestTwoBuildsOfACommitAreIdentical(t *testing.T) {
	dir := smallCheckout(t)
	first := built(t, dir)
	// Archives keep times to within two seconds.
	time.Sleep(2 * time.Second)
	sh(t, dir, "touch README.md charts/ph/Chart.yaml; chmod g+w README.md")
	second := built(t, dir, "-out", filepath.Join(t.TempDir(), "again"))
	expect(t, sh(t, second, "cat checksums.txt"), sh(t, first, "cat checksums.txt"))
}

func TestFailedBuildLeavesNothing(t *testing.T) {
	dir := smallCheckout(t)
	r := configured(t, dir)
	r.compile = standIn("devel")
	if err := r.build(t.Context()); err == nil || !strings.Contains(err.Error(), "not stamped with v1.2.3") {
		t.Errorf("err = %v", err)
	}
	expect(t, sh(t, dir, "ls -A dist"), "")
}

func TestTheStampReachesTheRealProgram(t *testing.T) {
	testbed.SkipIfShort(t, "a build of the plugin")
	run := exec.Command("go", "run", "-ldflags", "-X "+stampVariable+"=v1.2.3", "./cmd/protoc-gen-crd", "--version")
	run.Dir = testbed.Root()
	expect(t, strings.TrimSpace(testbed.Run(t, run)), "protoc-gen-crd v1.2.3")
}

func TestExistingReleaseIsKept(t *testing.T) {
	dir := smallCheckout(t)
	sh(t, dir, "mkdir -p dist/v1.2.3; echo mine >dist/v1.2.3/file")
	if err := configured(t, dir).build(t.Context()); err == nil || !strings.Contains(err.Error(), "exists") {
		t.Errorf("err = %v", err)
	}
	expect(t, sh(t, dir, "cat dist/v1.2.3/*"), "mine")
}

func TestMistakesAreRefusedBeforeCompiling(t *testing.T) {
	for _, c := range []struct{ prepare, args, want string }{
		{"git tag -d v1.2.3", "", "HEAD has no tag"},
		{"echo more >>README.md", "", "the work tree differs from v1.2.3"},
		{"", "-version 1.2", "want one such as"},
		{"", "-version 1.2.3+build", "want one such as"},
		{"", "v1.2.3", "give a version as -version v1.2.3"},
		{"", "-platforms linux/amd64,macos/arm64", `"macos/arm64" is not one of`},
		{"", "-platforms darwin/arm64", "add a Linux platform"},
		{"", "-image example.com/berth:latest", "no tag or digest"},
	} {
		dir := smallCheckout(t)
		sh(t, dir, c.prepare)
		if _, err := configure(t.Context(), dir, strings.Fields(c.args)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s %s: err = %v, want %q", c.prepare, c.args, err, c.want)
		}
	}
}
