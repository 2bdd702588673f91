package kustomize_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"

	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/packaging/render/engine"
	"berth.dev/berth/internal/packaging/render/engine/kustomize"
	"berth.dev/berth/internal/testbed"
)

type files = map[string]string

const deployment = `apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers:
      - {name: web, image: web, envFrom: [{configMapRef: {name: settings}}]}
      - {name: side, image: side}
`

func input(t *testing.T, texts files) engine.Input {
	contents := map[string][]byte{}
	for name, text := range texts {
		contents[name] = []byte(text)
	}
	all, err := filetree.New(contents)
	if err != nil {
		t.Fatal(err)
	}
	return engine.Input{Files: all}
}

func expectAsRealKustomize(t *testing.T, texts files, path string) {
	t.Helper()
	dir, onDisk := t.TempDir(), fstest.MapFS{}
	for name, text := range texts {
		onDisk[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if err := os.CopyFS(dir, onDisk); err != nil {
		t.Fatal(err)
	}
	want := "---\n" + testbed.Run(t, exec.Command(testbed.Program(t, "kustomize"), "build", dir+"/"+path))
	out, err := kustomize.Step{Path: path}.Run(t.Context(), input(t, texts))
	if got := string(out.Stream.YAML()); err != nil || got != want {
		t.Errorf("%v\ngot:\n%s\nwant:\n%s", err, got, want)
	}
}

func TestAnOverlayBuildsAsWithTheRealKustomize(t *testing.T) {
	expectAsRealKustomize(t, files{
		"base/kustomization.yaml":   "resources: [web.yaml]\nconfigMapGenerator: [{name: settings, envs: [a b.env], files: [logo@2x.txt, k=logo@2x.txt]}]\n",
		"base/web.yaml":             deployment,
		"base/a b.env":              "COLOR=red\n",
		"base/logo@2x.txt":          "text",
		"extra/Kustomization":       "kind: Component\nimages: [{name: side, newTag: '2'}]\n",
		"plugins/kustomization.yml": "resources: [prefix.yaml]\n",
		"plugins/prefix.yaml":       "apiVersion: builtin\nkind: PrefixTransformer\nmetadata: {name: p}\nprefix: p-\nfieldSpecs: [{path: metadata/name}]\n",
		"prod/patch.yaml":           "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {template: {spec: {containers: [{name: web, image: 'web:2'}]}}}\n",
		"prod/kustomization.yaml":   "namespace: prod\nresources: [../base]\ncomponents: [../extra]\ntransformers: [../plugins]\npatches: [{path: patch.yaml}]\n",
	}, "prod")
}

func TestTheStreamIsAResource(t *testing.T) {
	in := input(t, files{"kustomization.yaml": "resources: ['-']\nnamePrefix: a-\n"})
	if _, err := (kustomize.Step{}).Run(t.Context(), in); !errors.Is(err, engine.ErrNoStream) {
		t.Errorf("with no stream: %v", err)
	}
	in.Stream, _ = manifest.Parse([]byte(deployment))
	in.HasStream = true
	out, err := kustomize.Step{}.Run(t.Context(), in)
	if err != nil || !out.ReadStream || len(out.Stream) != 1 || out.Stream[0].Name != "a-web" {
		t.Errorf("got %+v, %v", out, err)
	}
}

func TestEveryDocumentOfAResourceIsReadHoweverItWasSaved(t *testing.T) {
	const one, two = `{"apiVersion": "v1", "kind": "A", "metadata": {"name": "a"}}`, `{"apiVersion": "v1", "kind": "B", "metadata": {"name": "b"}}`
	const both = one + "\n---\n" + two + "\n"
	for name, saved := range map[string]string{
		"CRLF": strings.ReplaceAll(both, "\n", "\r\n"), "CR": strings.ReplaceAll(both, "\n", "\r"), "JSON lines": one + "\n" + two,
		"UTF-16": "\xff\xfe" + strings.Join(strings.Split(both, ""), "\x00") + "\x00",
	} {
		out, err := kustomize.Step{}.Run(t.Context(), input(t, files{"kustomization.yaml": "resources: [./a.yaml]", "a.yaml": saved}))
		if err != nil || len(out.Stream) != 2 {
			t.Errorf("%s: got %d objects, %v", name, len(out.Stream), err)
		}
	}
}

func TestNothingRemoteIsFetched(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("requested %s", r.URL) }))
	defer server.Close()
	t.Setenv("PATH", "") // were git started after all, it would not be found
	plugin := "{apiVersion: builtin, kind: PatchTransformer, metadata: {name: p}, Path: 'URL'}"
	for _, text := range []string{
		"resources: ['URL']", "bases: ['URL']", "components: ['URL']", "crds: ['URL']", "configurations: ['URL']", "RESOURCES: ['URL']",
		"resources: ['git::URL']", "resources: [inner]",
		"openapi: {path: 'URL'}", "patches: [{path: 'URL'}]", "patchesStrategicMerge: ['URL']", "patchesJson6902: [{path: 'URL'}]",
		"replacements: [{path: 'URL'}]", "configMapGenerator: [{name: a, files: ['k=URL']}]", "secretGenerator: [{name: a, env: 'URL'}]",
		"generators: ['URL']", "transformers: [plugin.yaml]", "transformers: [/plugin.yaml]", "validators: [listed]", `transformers: ["` + plugin + `"]`,
	} {
		texts := files{
			"kustomization.yaml": text, "inner/kustomization.yaml": "resources: ['URL']", "plugin.yaml": plugin,
			"listed/kustomization.yaml": "resources: [list.yaml]", "listed/list.yaml": "{apiVersion: v1, kind: List, items: [" + plugin + "]}",
		}
		for name := range texts {
			texts[name] = strings.ReplaceAll(texts[name], "URL", server.URL+"/org/repo")
		}
		if _, err := (kustomize.Step{}).Run(t.Context(), input(t, texts)); err == nil || !strings.Contains(err.Error(), "is remote") {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestWhatCannotBeBuiltIsAnError(t *testing.T) {
	onDisk := t.TempDir() + "/web.yaml"
	if err := os.WriteFile(onDisk, []byte(deployment), 0o600); err != nil {
		t.Fatal(err)
	}
	function := `{apiVersion: x/v1, kind: F, metadata: {name: f, annotations: {config.kubernetes.io/function: 'exec: {path: ./f}'}}}`
	for text, phrase := range map[string]string{
		"resources: [" + onDisk + "]":   "does not exist",
		"resources: [absent.yaml]":      "absent.yaml",
		"resources: [.]":                "cycle",
		"resorces: []":                  `unknown field "resorces"`,
		"resources:\n- a\n b: [":        "kustomization.yaml:",
		"resources: [deep.yaml]":        "deep.yaml:1: nested deeper than the limit",
		"helmCharts: [{name: a}]":       "helmTemplate step",
		"transformers: [patched]":       "may have only resources",
		"transformers: [function.yaml]": "external plugins disabled",
	} {
		texts := files{
			"kustomization.yaml": text, "web.yaml": deployment, "function.yaml": function, "patched/kustomization.yaml": "namePrefix: a",
			"deep.yaml": strings.Repeat("[", 300) + strings.Repeat("]", 300),
		}
		if _, err := (kustomize.Step{}).Run(t.Context(), input(t, texts)); err == nil || !strings.Contains(err.Error(), phrase) {
			t.Errorf("%s: got %v, want %s", text, err, phrase)
		}
	}
	_, err := kustomize.Step{Path: "prd"}.Run(t.Context(), input(t, files{"prod/kustomization.yaml": ""}))
	if err == nil || !strings.Contains(err.Error(), "prod") {
		t.Errorf("a wrong path: %v", err)
	}
}

func TestASchemaLastsForOneBuild(t *testing.T) {
	const widget = "apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: w}\nparts: "
	plain := files{
		"kustomization.yaml": "resources: [widget.yaml, web.yaml]\npatches: [{path: patch.yaml}, {path: web-patch.yaml}]\n",
		"widget.yaml":        widget + "[{name: a}]\n",
		"patch.yaml":         widget + "[{name: b}]\n",
		"web.yaml":           deployment,
		"web-patch.yaml":     "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {template: {spec: {containers: [{name: web, image: new}]}}}\n",
		"broken.json":        "{",
		"schema.json": `{"definitions": {"Widget": {
			"x-kubernetes-group-version-kind": [{"group": "example.com", "version": "v1", "kind": "Widget"}],
			"properties": {"parts": {"type": "array", "items": {"type": "object"},
				"x-kubernetes-patch-strategy": "merge", "x-kubernetes-patch-merge-key": "name"}}}}}`,
	}
	with := func(schema string) files {
		texts := files{}
		for name, text := range plain {
			texts[name] = text
		}
		texts["kustomization.yaml"] += "openapi: {path: " + schema + "}\n"
		return texts
	}
	expectAsRealKustomize(t, plain, "")
	expectAsRealKustomize(t, with("schema.json"), "")
	expectAsRealKustomize(t, plain, "")
	if _, err := (kustomize.Step{}).Run(t.Context(), input(t, with("broken.json"))); err == nil {
		t.Error("a broken schema was accepted")
	}
	expectAsRealKustomize(t, plain, "")
}

func TestABuildOfTooManyObjectsIsRefusedBeforeItStarts(t *testing.T) {
	many := strings.Repeat("---\nkind: ConfigMap\n", kustomize.MaxObjects+1)
	_, err := kustomize.Step{}.Run(t.Context(), input(t, files{"kustomization.yaml": "resources: [all.yaml]", "all.yaml": many}))
	if err == nil || !strings.Contains(err.Error(), "more than the limit of 10000 objects") {
		t.Errorf("got %v", err)
	}
}
