// Package testbed gives tests the real programs that scripts/install-tools
// installs, and berth's own. Its folders start servers: cluster a control plane,
// and gitserver, registry and webserver the sources.
//
// A missing program fails the test. The one way to skip is `go test -short`,
// which passes over every test that asks for a program or a cluster.
package testbed

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// Root returns the checkout's top folder.
func Root() string { return root }

// Found at start-up, before any test changes directory.
var root = findRoot()

func findRoot() string {
	dir, _ := os.Getwd()
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}

// SkipIfShort skips a test under `go test -short`, and never otherwise. Program,
// Run and the cluster package call it, so a test needs it only when it reaches
// them inside a sync.Once, or starts a program in some other way.
func SkipIfShort(t testing.TB, needs string) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs " + needs)
	}
}

// Program returns the path of an installed program. "helm" is Helm 4 and
// "helm3" Helm 3. "berth" and "protoc-gen-crd" are built from this checkout.
func Program(t testing.TB, name string) string {
	t.Helper()
	SkipIfShort(t, name)
	path, err := Find(name)
	if err != nil {
		t.Fatal(err)
	}
	return path
}

// Find is Program for callers that have no test at hand.
func Find(name string) (string, error) {
	if build, ok := ownPrograms[name]; ok {
		return build()
	}
	candidates := []string{"conda/bin/" + name, "go/bin/" + name, "signing/bin/" + name, "gitea/bin/" + name, "released/bin/" + name}
	if name == "helm3" {
		candidates = []string{"helm3/bin/helm"}
	}
	for _, candidate := range candidates {
		path := filepath.Join(root, ".tools", candidate)
		if _, err := os.Stat(path); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%s is not installed: run scripts/install-tools", name)
}

// Path returns a PATH with bin/ and the installed programs first. Call Program
// for each of berth's own programs that must be current.
func Path() string {
	return strings.Join([]string{
		filepath.Join(root, "bin"),
		filepath.Join(root, ".tools/go/bin"),
		filepath.Join(root, ".tools/conda/bin"),
		filepath.Join(root, ".tools/signing/bin"),
		os.Getenv("PATH"),
	}, string(os.PathListSeparator))
}

// Run runs a command to its end and returns its stdout. A failure ends the
// test with the command's stderr.
func Run(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	// Whoever runs the tests has Go.
	if program := filepath.Base(cmd.Args[0]); program != "go" {
		SkipIfShort(t, program)
	}
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return string(out)
}

var ownPrograms = map[string]func() (string, error){
	"berth":          buildOnce("berth"),
	"protoc-gen-crd": buildOnce("protoc-gen-crd"),
}

func buildOnce(name string) func() (string, error) {
	return sync.OnceValues(func() (string, error) {
		bin := filepath.Join(root, "bin")
		if err := os.MkdirAll(bin, 0o755); err != nil {
			return "", err
		}
		// Packages are tested in parallel processes, which share bin/.
		lock := flock.New(filepath.Join(bin, ".lock"))
		if err := lock.Lock(); err != nil {
			return "", err
		}
		defer lock.Close()
		build := exec.Command("go", "build", "-o", "bin/", "./cmd/"+name)
		build.Dir = root
		if out, err := build.CombinedOutput(); err != nil {
			return "", fmt.Errorf("building %s: %w\n%s", name, err, out)
		}
		return filepath.Join(bin, name), nil
	})
}
