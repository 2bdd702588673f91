package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"berth.dev/berth/internal/testbed"
)

const root = "../.."

func TestTheReferenceIsCurrent(t *testing.T) {
	types, err := readTypes(filepath.Join(root, "api"))
	if err != nil {
		t.Fatal(err)
	}
	if read(t, filepath.Join(root, referencePath)) != reference(types) {
		t.Errorf("%s is out of date: run scripts/generate", referencePath)
	}
}

func TestTheCRDsAreCurrent(t *testing.T) {
	generate := exec.Command(testbed.Program(t, "controller-gen"), "crd", "output:stdout",
		"paths=./api/kappctrl/...;./api/packaging/...;./api/datapackaging/...")
	generate.Dir = root
	unmatched := describeBorrowed(testbed.Run(t, generate))

	paths, err := filepath.Glob(filepath.Join(root, "api/crds/*.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	for _, path := range paths {
		before, after, found := strings.Cut(unmatched, read(t, path))
		if !found {
			t.Fatalf("%s is out of date: run scripts/generate", path)
		}
		unmatched = before + after
	}
	if unmatched != "" {
		t.Error("api/crds lacks a kind: run scripts/generate")
	}
}

func TestDescriptionsStayText(t *testing.T) {
	got := escape("*.sops.yml or <2.0 || 3, as `a|*b`")
	want := `\*.sops.yml or \<2.0 \|\| 3, as ` + "`a\\|*b`"
	if got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
