package compile

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bufbuild/protocompile"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoregistry"

	"berth.dev/berth/internal/base/bounded"
	"berth.dev/berth/internal/base/yamldoc"
	_ "berth.dev/berth/internal/crdgen/annotation" // Registers the built-in files.
	"berth.dev/berth/internal/crdgen/diag"
)

// maxFileSize bounds one proto file. Kubernetes' core/v1, among the largest, has about 0.3 MiB.
const maxFileSize = 16 << 20

// builtIn are the files that need no import path. A copy on the path wins.
var builtIn = []string{
	"protoc_gen_crd/options.proto",
	"github.com/yandex/protoc-gen-crd/library/go/k8s/protoc_gen_crd/proto/crd.proto",
	"buf/validate/validate.proto",
	"google/api/field_behavior.proto",
}

// find returns the first file with an import name, or "".
func find(folders []string, name string) string {
	for _, folder := range folders {
		path := filepath.Join(folder, filepath.FromSlash(name))
		if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
			return path
		}
	}
	return ""
}

// folders finds imports on disk, and then among the built-in files.
type folders []string

func (f folders) FindFileByPath(name string) (protocompile.SearchResult, error) {
	if !filepath.IsLocal(name) {
		return protocompile.SearchResult{}, fmt.Errorf("the import %q leaves its import path; pass its folder with -I and import it from there", name)
	}
	path := find(f, name)
	if path == "" {
		return f.findBuiltIn(name)
	}
	data, err := bounded.ReadFile(path, maxFileSize)
	if err != nil {
		return protocompile.SearchResult{}, err
	}
	source := yamldoc.UTF8(data)
	return protocompile.SearchResult{Source: bytes.NewReader(source)}, checkEdition(name, source)
}

func (f folders) findBuiltIn(name string) (protocompile.SearchResult, error) {
	file, err := protoregistry.GlobalFiles.FindFileByPath(name)
	if err != nil || !slices.Contains(builtIn, name) {
		searched := strings.Join(slices.Compact(slices.Clone(f)), ", ")
		return protocompile.SearchResult{}, fmt.Errorf("%s is not in %s; pass the folder that holds it with -I", name, searched)
	}
	// Linked afresh, in case the user has a descriptor.proto of their own.
	return protocompile.SearchResult{Proto: protodesc.ToFileDescriptorProto(file)}, nil
}

var laterEdition = regexp.MustCompile(`(?m)^[ \t]*edition\s*=\s*["'](202[4-9])["']`)

// checkEdition says what to do about an edition that protocompile would only call unknown.
func checkEdition(name string, source []byte) error {
	match := laterEdition.FindSubmatchIndex(source)
	if match == nil {
		return nil
	}
	line := bytes.Count(source[:match[0]], []byte("\n")) + 1
	edition := source[match[2]:match[3]]
	return diag.Diagnostic{
		Position: diag.Position{File: name, Line: line},
		Message:  fmt.Sprintf("berth crd reads editions up to 2023; for edition %s, run protoc with the plugin protoc-gen-crd", edition),
	}
}
