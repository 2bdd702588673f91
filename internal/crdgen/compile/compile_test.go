package compile

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"testing/fstest"
)

func inFolderWith(t *testing.T, files map[string]string) {
	t.Helper()
	tree := fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", tree); err != nil {
		t.Fatal(err)
	}
}

const proto3 = "syntax = \"proto3\";\n"

func TestImportsAreFoundHereBesideTheFileAndBuiltIn(t *testing.T) {
	source := proto3 + `import "top.proto"; import "beside.proto"; import "google/protobuf/any.proto";`
	for _, name := range builtIn {
		source += fmt.Sprintf("import %q;", name)
	}
	inFolderWith(t, map[string]string{"api/in.proto": source, "api/beside.proto": proto3, "top.proto": proto3})
	for want, importPaths := range map[string][]string{"api/in.proto": nil, "in.proto": {"api", "."}} {
		files, err := Files(t.Context(), []string{"api/in.proto", "./api/in.proto"}, importPaths)
		if err != nil || len(files) != 1 || files[0].Path() != want {
			t.Errorf("with %q: %v, %v", importPaths, files, err)
		}
	}
}

func TestFaultsSayWhereAndHowToFix(t *testing.T) {
	inFolderWith(t, map[string]string{
		"syntax.proto":   proto3 + "message A { int32 a = ; }",
		"two.proto":      proto3 + "message A { B b = 1;\nC c = 2; }",
		"lost.proto":     proto3 + `import "far/away.proto";`,
		"new.proto":      "// New.\nedition = \"2024\";\nexport message A {}",
		"uses.proto":     proto3 + `import "new.proto";`,
		"dir/lost.proto": proto3,
		"huge.proto":     proto3 + strings.Repeat(" ", maxFileSize),
	})
	for path, want := range map[string]string{
		"syntax.proto": "syntax.proto:2:23: syntax error",
		"two.proto":    "unknown type B\ntwo.proto:3:1:",
		"lost.proto":   "lost.proto:2:8: far/away.proto is not in .; pass the folder that holds it with -I",
		"new.proto":    "new.proto:2:1: berth crd reads editions up to 2023; for edition 2024, run protoc",
		"uses.proto":   "for edition 2024, run protoc",
		"huge.proto":   "huge.proto: larger than the limit of 16 MiB",
		"absent.proto": "no such file",
		"dir":          "dir is a folder",
	} {
		if _, err := Files(t.Context(), []string{path}, nil); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v\nwant %s", path, err, want)
		}
	}
	if _, err := Files(t.Context(), []string{"dir/lost.proto"}, []string{".//", "dir"}); err != nil {
		t.Error(err)
	}
	if _, err := Files(t.Context(), []string{"lost.proto"}, []string{"dir", "."}); !strings.Contains(fmt.Sprint(err), "is hidden by dir/lost.proto") {
		t.Errorf("got %v", err)
	}
}
