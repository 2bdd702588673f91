package main

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"berth.dev/berth/internal/testbed"
)

const (
	incumbentPath = "github.com/yandex/protoc-gen-crd/library/go/k8s/protoc_gen_crd/proto/crd.proto"
	optionsPath   = "protoc_gen_crd/options.proto"

	box = `import "` + incumbentPath + `";
message Spec { string name = 1; repeated Spec parts = 2 [(protoc_gen_crd.k8s_patch) = {merge_key: "name" merge_strategy: "merge"}]; }
message Outer { message Box {
  option (protoc_gen_crd.k8s_crd) = {api_group: "example.com" kind: "Box" singular: "box" plural: "boxes"};
  Spec spec = 1;
} }
`
	proto3    = "syntax = \"proto3\";\npackage demo;\n"
	goPackage = `option go_package = "example.com/shop/api;apipb";`
)

var optionsFolder = filepath.Join(testbed.Root(), "proto")

// folder is a scratch folder of proto files, with an empty out/.
type folder struct {
	t   *testing.T
	dir string
}

func newFolder(t *testing.T, files map[string]string) folder {
	tree := fstest.MapFS{"out": {Mode: fs.ModeDir}}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	f := folder{t, t.TempDir()}
	if err := os.CopyFS(f.dir, tree); err != nil {
		t.Fatal(err)
	}
	return f
}

func (f folder) command(program string, args ...string) *exec.Cmd {
	testbed.Program(f.t, "protoc-gen-crd")
	cmd := exec.Command(testbed.Program(f.t, program), args...)
	cmd.Dir, cmd.Env = f.dir, append(os.Environ(), "PATH="+testbed.Path(), "BUF_CACHE_DIR="+f.t.TempDir())
	return cmd
}

func (f folder) protoc(args ...string) *exec.Cmd {
	return f.command("protoc", append([]string{"-I.", "-I" + optionsFolder}, args...)...)
}

func (f folder) outputs() map[string]string {
	files, out := map[string]string{}, os.DirFS(filepath.Join(f.dir, "out"))
	err := fs.WalkDir(out, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := fs.ReadFile(out, path)
		files[path] = string(text)
		return err
	})
	if err != nil {
		f.t.Fatal(err)
	}
	return files
}

func TestParametersChooseTheFileName(t *testing.T) {
	for parameters, want := range map[string]string{
		"":                                      "example.com/shop/api/box.crd.yaml",
		"paths=source_relative":                 "v1/box.crd.yaml",
		"module=example.com/shop":               "api/box.crd.yaml",
		"Mv1/box.proto=other.org/x;x":           "other.org/x/box.crd.yaml",
		"paths=source_relative,strict-schema":   "v1/box.strict.yaml",
		"paths=source_relative,schemaless=true": "v1/box.schemaless.yaml",
		"paths=source_relative,client-schema=true,strict-schema=true": "v1/box.kustomize.yaml",
	} {
		f := newFolder(t, map[string]string{"v1/box.proto": proto3 + goPackage + box})
		testbed.Run(t, f.protoc("--crd_out="+parameters+":out", "v1/box.proto"))
		if got := slices.Collect(maps.Keys(f.outputs())); !slices.Equal(got, []string{want}) {
			t.Errorf("%q wrote %q, want %s", parameters, got, want)
		}
	}
}

func TestAFaultWritesNoFile(t *testing.T) {
	const relative = "paths=source_relative,"
	for arguments, want := range map[string]string{
		relative + " box.proto bad.proto":               "bad.proto:5:3: Kubernetes refuses plural",
		" box.proto":                                    "box.proto:1:1: there is no go_package",
		"Mbox.proto=a/b,module=c box.proto":             "outside module=c",
		relative + "strict-shema=true box.proto":        `did you mean "strict-schema"?`,
		relative + "max-depth=-1 box.proto":             "write a whole number",
		relative + "schemaless=yes box.proto":           "write true or false",
		relative + "schemaless,client-schema box.proto": "schemaless excludes client-schema",
		relative + "schemaless,strict-schema box.proto": "schemaless excludes strict-schema",
		relative + "generate-merge-keys=true box.proto": "add client-schema=true",
	} {
		f := newFolder(t, map[string]string{"box.proto": proto3 + box, "bad.proto": proto3 + `import "` + optionsPath + `";
message Bag {
  option (protoc_gen_crd.k8s_crd) = {api_group: "example.com" kind: "Bag" singular: "bag" plural: "Bags"};
}`})
		output, err := f.protoc(strings.Fields("--crd_out=out --crd_opt=" + arguments)...).CombinedOutput()
		if err == nil || !strings.Contains(string(output), want) || len(f.outputs()) > 0 {
			t.Errorf("%s: %v, %d files: %s", arguments, err, len(f.outputs()), output)
		}
	}
}

func TestOnlyNamedFilesGiveOutput(t *testing.T) {
	f := newFolder(t, map[string]string{"box.proto": proto3 + box, "user.proto": proto3 + `import "box.proto"; message User { Outer.Box box = 1; }`})
	output, err := f.protoc("--crd_out=paths=source_relative:out", "user.proto").CombinedOutput()
	if err != nil || !strings.Contains(string(output), "user.proto:1:1: warning: no message has the option") || len(f.outputs()) > 0 {
		t.Errorf("%v, %d files: %s", err, len(f.outputs()), output)
	}
}

func generated(f folder, cmd *exec.Cmd) string {
	testbed.Run(f.t, cmd)
	return f.outputs()["box.kustomize.yaml"]
}

func TestEveryRouteGivesTheSameOutput(t *testing.T) {
	options, err := os.ReadFile(filepath.Join(optionsFolder, optionsPath))
	if err != nil {
		t.Fatal(err)
	}
	const out = "--crd_out=paths=source_relative,client-schema=true:out"
	f := newFolder(t, map[string]string{"box.proto": proto3 + box})
	want := generated(f, f.protoc(out, "box.proto"))
	if !strings.Contains(want, "x-kubernetes-patch-merge-key: name") {
		t.Fatalf("no patch hint in:\n%s", want)
	}
	// A vendored options file declares everything under the old path.
	vendored := map[string]string{"box.proto": proto3 + box, incumbentPath: string(options), "buf.yaml": "version: v2"}
	const template = `{"version": "v2", "plugins": [{"local": "protoc-gen-crd", "out": "out", "opt": ["paths=source_relative", "client-schema=true"]}]}`
	routes := map[string]func() string{
		"a vendored options file": func() string {
			f := newFolder(t, vendored)
			return generated(f, f.command("protoc", out, "box.proto"))
		},
		"buf": func() string {
			f := newFolder(t, vendored)
			return generated(f, f.command("buf", "generate", "--template", template, "--path", "box.proto"))
		},
		"edition 2024 with an option import": func() string {
			source := strings.Replace(box, `import "`+incumbentPath, `import option "`+optionsPath, 1)
			source = strings.Replace(source, "name = 1", "name = 1 [features.field_presence = IMPLICIT]", 1)
			f := newFolder(t, map[string]string{"box.proto": `edition = "2024"; package demo;` + source})
			return generated(f, f.protoc(out, "box.proto"))
		},
	}
	for name, route := range routes {
		if got := route(); got != want {
			t.Errorf("%s gives:\n%s\nwant:\n%s", name, got, want)
		}
	}
}

func TestAnnotatedFileStillCompilesToGoAndPython(t *testing.T) {
	f := newFolder(t, map[string]string{"box.proto": proto3 + `option go_package = "example.com/box;main";` + box, "out/main.go": `package main
		import "fmt"
		func main() { fmt.Print(File_box_proto.Messages().Get(1).Messages().Get(0).Options()) }`})
	testbed.Run(t, f.protoc("--go_out=paths=source_relative:out", "box.proto"))
	run := exec.Command("go", "run", filepath.Join(f.dir, "out/main.go"), filepath.Join(f.dir, "out/box.pb.go"))
	run.Dir = testbed.Root()
	if got := testbed.Run(t, run); !strings.Contains(got, `plural:"boxes"`) {
		t.Errorf("Go printed %s", got)
	}

	testbed.Run(t, f.protoc("--python_out=out", "box.proto", incumbentPath, optionsPath))
	python := f.command("python", "-c", `import box_pb2
from protoc_gen_crd import options_pb2
print(box_pb2.Outer.Box.DESCRIPTOR.GetOptions().Extensions[options_pb2.k8s_crd].plural)`)
	python.Env = append(python.Env, "PYTHONPATH=out")
	if got := testbed.Run(t, python); got != "boxes\n" {
		t.Errorf("Python printed %s", got)
	}
}

func TestGeneratedOptionsAreCurrent(t *testing.T) {
	f := newFolder(t, nil)
	testbed.Run(t, f.protoc("--go_out=module=berth.dev/berth:out", optionsPath, incumbentPath))
	outputs := f.outputs()
	if len(outputs) != 2 {
		t.Fatalf("protoc wrote %d files", len(outputs))
	}
	for path, want := range outputs {
		if got, err := os.ReadFile(filepath.Join(testbed.Root(), path)); err != nil || string(got) != want {
			t.Errorf("%s is stale: run `go generate ./proto/...`", path)
		}
	}
}

// The plugin links the API server's own checks of CEL and defaults, but nothing that deploys.
func TestPluginLinksNoEngineAndNoController(t *testing.T) {
	linked := testbed.Run(t, exec.Command("go", "list", "-deps", "."))
	for _, library := range []string{"helm.sh/", "cuelang.org/", "carvel.dev/", "sigs.k8s.io/kustomize/", "sigs.k8s.io/controller-runtime"} {
		if strings.Contains(linked, library) {
			t.Errorf("the plugin links %s", library)
		}
	}
}
