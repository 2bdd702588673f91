package engine_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/render/engine"
	"berth.dev/berth/internal/packaging/render/engine/cue"
	"berth.dev/berth/internal/packaging/render/engine/helm"
	"berth.dev/berth/internal/packaging/render/engine/ytt"
	"berth.dev/berth/internal/packaging/render/facts"
	"berth.dev/berth/internal/packaging/render/values"
	"berth.dev/berth/internal/testbed"
)

// sameAsProgram runs a step on an archive's files, with given.yaml as its
// values, and wants the documents that the real program prints, in its order.
func sameAsProgram(t *testing.T, archive string, step engine.Engine, commandLine string) {
	t.Helper()
	dir := t.TempDir()
	parsed, err := txtar.ParseFile(filepath.Join("testdata", archive))
	if err != nil || txtar.Write(parsed, dir) != nil {
		t.Fatal("cannot unpack", archive, err)
	}
	files, _ := filetree.Load(dir)
	given, _ := files.Read("given.yaml")
	got, err := step.Run(t.Context(), engine.Input{Files: files, Cluster: facts.NewInquiry(facts.Cluster{}, nil, false), Values: []values.File{{Name: "given.yaml", Text: given}}})
	if err != nil {
		t.Fatal(err)
	}
	words := strings.Fields(commandLine)
	program := exec.Command(testbed.Program(t, words[0]), words[1:]...)
	program.Dir, program.Env = dir, append(os.Environ(), "KUBECONFIG="+os.DevNull)
	want, err := manifest.Parse([]byte(testbed.Run(t, program)))
	same := func(a, b manifest.Document) bool { return len(manifest.Differences(a, b)) == 0 }
	if err != nil || len(want) == 0 || !slices.EqualFunc(got.Stream, want, same) {
		t.Errorf("got:\n%s\nwant (%v):\n%s", got.Stream.YAML(), err, want.YAML())
	}
}

func TestHelmGivesWhatTheProgramGives(t *testing.T) {
	sameAsProgram(t, "helm.txtar",
		helm.Step{Path: "chart", Name: "shop", Namespace: "demo", KubeVersion: "1.31.2", APIs: []string{"example.com/v1"}},
		"helm template shop chart -n demo --include-crds --kube-version 1.31.2 --api-versions example.com/v1 --values given.yaml")
}

func TestYttGivesWhatTheProgramGives(t *testing.T) {
	sameAsProgram(t, "ytt.txtar",
		ytt.Step{Paths: []string{"config", "last.yaml"}, FileMarks: []string{"skipped.yaml:exclude=true"}, IgnoreUnknownComments: true},
		"ytt -f config -f last.yaml --file-mark skipped.yaml:exclude=true --ignore-unknown-comments --data-values-file given.yaml")
}

func TestCueGivesWhatTheProgramGives(t *testing.T) {
	sameAsProgram(t, "cue.txtar", cue.Step{InputExpression: "in:put:", OutputExpression: "list"},
		"cue export --out yaml . --path in:put: given.yaml --expression list")
	sameAsProgram(t, "cue.txtar", cue.Step{Paths: []string{"./lib"}, InputExpression: "strings.ToLower(name)"},
		"cue export --out yaml ./lib --path strings.ToLower(name) given.yaml")
}
