// Package internal holds the tests of the layout that ARCHITECTURE.md describes.
package internal

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"berth.dev/berth/internal/base/buildinfo"
	"berth.dev/berth/internal/testbed"
)

const module = "berth.dev/berth/"

// layers lists the parts of internal/. Each may import only itself and those before it.
var layers = []string{
	"base",
	"crdgen",
	"packaging/references",
	"packaging/cluster",
	"packaging/fetch",
	"packaging/render",
	"packaging/catalog",
	"packaging/dependency",
	"packaging/deploy",
	"packaging/pipeline",
	"slots",
	"controller",
	"fleet",
	"ui",
	"cli",
	"testbed",
}

// apart lists, for a layer, the earlier ones that it must still do without.
var apart = map[string][]string{
	// The two products share nothing but base.
	"packaging": {"crdgen"},
	// A render is a pure function, so it cannot reach a source or a cluster.
	"packaging/render": {"packaging/cluster", "packaging/fetch"},
	// A deploy works from a revision, and so needs neither a source nor a template.
	"packaging/deploy": {"packaging/fetch", "packaging/render", "packaging/catalog"},
}

// imports returns what each package's own files import, tests aside.
func imports(t *testing.T) map[string][]string {
	all := map[string][]string{}
	for line := range strings.Lines(goList(t, "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./api/...", "./cmd/...", "./internal/...")) {
		fields := strings.Fields(line)
		all[strings.TrimPrefix(fields[0], module)] = fields[1:]
	}
	return all
}

func goList(t *testing.T, args ...string) string {
	list := exec.Command("go", append([]string{"list"}, args...)...)
	list.Dir = testbed.Root()
	return testbed.Run(t, list)
}

// within reports whether a package is a folder of internal/, or lies below it.
func within(path, folder string) bool {
	return strings.HasPrefix(path+"/", "internal/"+folder+"/")
}

// layerOf returns a package's place in layers. The public API comes before them all.
func layerOf(t *testing.T, path string) int {
	if strings.HasPrefix(path, "cmd/") {
		return slices.Index(layers, "cli")
	}
	place := slices.IndexFunc(layers, func(layer string) bool { return within(path, layer) })
	if place < 0 && strings.HasPrefix(path, "internal/") {
		t.Errorf("%s is in no layer: add it here and to ARCHITECTURE.md", path)
	}
	return place
}

// ownImports calls visit for each import of one of this module's packages by another.
func ownImports(t *testing.T, visit func(from, to string)) {
	for from, imported := range imports(t) {
		for _, path := range imported {
			to, ours := strings.CutPrefix(path, module)
			if ours && !within(to, "testbed") {
				visit(from, to)
			}
		}
	}
}

func TestImportsPointOneWay(t *testing.T) {
	ownImports(t, func(from, to string) {
		if layerOf(t, to) > layerOf(t, from) {
			t.Errorf("%s imports %s, which comes after it", from, to)
		}
	})
}

func TestSomeLayersStayApart(t *testing.T) {
	ownImports(t, func(from, to string) {
		for layer, others := range apart {
			forbidden := slices.ContainsFunc(others, func(other string) bool { return within(to, other) })
			if within(from, layer) && forbidden {
				t.Errorf("%s imports %s", from, to)
			}
		}
	})
}

func TestWithinRenderEachEngineAloneImportsItsLibrary(t *testing.T) {
	owners := map[string]string{
		"helm.sh/":               "helm",
		"carvel.dev/ytt":         "ytt",
		"github.com/k14s/":       "ytt",
		"cuelang.org/":           "cue",
		"sigs.k8s.io/kustomize/": "kustomize",
	}
	for from, imported := range imports(t) {
		for _, path := range imported {
			for library, owner := range owners {
				folder := "packaging/render/engine/" + owner
				if within(from, "packaging/render") && strings.HasPrefix(path, library) && !within(from, folder) {
					t.Errorf("%s imports %s, which belongs to internal/%s", from, path, folder)
				}
			}
		}
	}
}

func TestRenderingReachesNothingOutside(t *testing.T) {
	outside := []string{"os", "os/exec", "net", "net/http", "k8s.io/client-go/rest"}
	for from, imported := range imports(t) {
		// The worker is what runs a render in another process.
		if !within(from, "packaging/render") || within(from, "packaging/render/worker") {
			continue
		}
		for _, path := range imported {
			if slices.Contains(outside, path) {
				t.Errorf("%s imports %s", from, path)
			}
		}
	}
}

func TestTheProgramsLinkNoTestbed(t *testing.T) {
	if strings.Contains(goList(t, "-deps", "./cmd/..."), module+"internal/testbed") {
		t.Error("a program links internal/testbed")
	}
}

func TestThePluginLinksNoKubernetesClient(t *testing.T) {
	if strings.Contains(goList(t, "-deps", "./cmd/protoc-gen-crd"), "k8s.io/client-go") {
		t.Error("protoc-gen-crd links client-go")
	}
}

func TestModuleHasNoReplaceDirective(t *testing.T) {
	text, err := os.ReadFile(filepath.Join(testbed.Root(), "go.mod"))
	if err != nil || strings.Contains(string(text), "=>") {
		t.Errorf("go.mod must have no replace directive, or `go install` fails (%v)", err)
	}
}

func TestOfflineKubernetesVersionIsTheClientLibrarys(t *testing.T) {
	minor := strings.Split(goList(t, "-m", "-f", "{{.Version}}", "k8s.io/client-go"), ".")[1]
	if want := "1." + minor + ".0"; buildinfo.Kubernetes != want {
		t.Errorf("version.Kubernetes is %s, want %s", buildinfo.Kubernetes, want)
	}
}
