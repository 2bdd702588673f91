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

func TestCueImportsFromTheModulesFoldersAsTheProgramDoes(t *testing.T) {
	for _, archive := range []string{"cue-vendored.txtar", "cue-module.txtar"} {
		for written, argument := range map[string]string{
			"./...":      "./...",
			"/apps/...":  "./apps/...",
			"apps/web":   "./apps/web",
			"/apps/web/": "./apps/web",
			"apps/db:db": "./apps/db:db",
			"/":          ".",
			"/shop.cue":  "shop.cue",
		} {
			sameAsProgram(t, archive, cue.Step{Paths: []string{written}}, "cue export --out yaml "+argument)
		}
	}
}

func TestCueNamesAnImportThatItCannotFollow(t *testing.T) {
	for imported, want := range map[string]string{
		"a.test/absent":   `cannot find package "a.test/absent": a render fetches no modules`,
		"a.test/loop":     "import cycle not allowed",
		"a.test/../../up": `cannot find package`,
	} {
		files, _ := filetree.New(map[string][]byte{
			"cue.mod/module.cue":            []byte(`module: "shop.test/shop", language: version: "v0.9.0"`),
			"cue.mod/pkg/a.test/loop/a.cue": []byte("package loop\nimport other \"a.test/loop\"\na: other.a"),
			"a.cue":                         []byte("package shop\nimport other \"" + imported + "\"\na: other.a"),
		})
		_, err := cue.Step{}.Run(t.Context(), engine.Input{Files: files})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "a.cue:2") {
			t.Errorf("%s: got %v, want %q", imported, err, want)
		}
	}
}

// Each template is rendered by both real programs, and must get a warning just if they disagree.
func TestAWarningNamesEachNullOnWhichHelm3AndHelm4Disagree(t *testing.T) {
	for action, key := range map[string]string{
		`toYaml .Values.limits | quote`:            "limits.cpu",
		`hasKey .Values "top" | quote`:             "top",
		`len .Values.limits | quote`:               "limits.cpu",
		`.Values.db.port | default "none" | quote`: "db.port",
		`.Values.limits.cpu | default 1 | quote`:   "",
		`toYaml .Values.given | quote`:             "",
		`hasKey .Values.db "own" | quote`:          "",
	} {
		contents := map[string][]byte{
			"Chart.yaml":            []byte("{apiVersion: v2, name: shop, version: 1.0.0}"),
			"values.yaml":           []byte("{top: null, limits: {cpu: null, memory: 1}, given: {a: null}, db: {port: null, own: null}}"),
			"given.yaml":            []byte("given: {a: 1}"),
			"charts/db/Chart.yaml":  []byte("{apiVersion: v2, name: db, version: 1.0.0}"),
			"charts/db/values.yaml": []byte("{port: 5432, own: null}"),
			"templates/a.yaml":      []byte("{kind: ConfigMap, apiVersion: v1, data: {a: {{ " + action + " }}}}"),
		}
		files, _ := filetree.New(contents)
		dir := t.TempDir()
		if err := os.CopyFS(dir, files.FS()); err != nil {
			t.Fatal(err)
		}
		renderWith := func(program string) string {
			return testbed.Run(t, exec.Command(testbed.Program(t, program), "template", dir, "--values", filepath.Join(dir, "given.yaml")))
		}
		if differ := strings.TrimSpace(renderWith("helm3")) != strings.TrimSpace(renderWith("helm")); differ != (key != "") {
			t.Errorf("%s: do the programs disagree? %v", action, differ)
		}
		// A random value is no difference.
		contents["templates/b.yaml"] = []byte("{kind: Secret, apiVersion: v1, stringData: {a: x{{ randAlphaNum 20 }}}}")
		files, _ = filetree.New(contents)
		out, err := helm.Step{Name: "shop"}.Run(t.Context(), engine.Input{
			Files: files, Values: []values.File{{Text: contents["given.yaml"]}}, Cluster: facts.NewInquiry(facts.Cluster{}, nil, false),
		})
		named := len(out.Warnings) == 1 && strings.Contains(out.Warnings[0], "sets "+key+" to null")
		if err != nil || key != "" && !named || key == "" && len(out.Warnings) > 0 {
			t.Errorf("%s: got %q (%v), want a warning of %q", action, out.Warnings, err, key)
		}
	}
}
