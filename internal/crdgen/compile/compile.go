// Package compile turns proto source into descriptors, with no protoc.
package compile

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/reporter"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	_ "berth.dev/berth/internal/crdgen/annotation" // Registers the built-in files.
	"berth.dev/berth/internal/crdgen/diag"
)

// builtIn are the files that need no import path. A copy on the path wins.
var builtIn = []string{
	"protoc_gen_crd/options.proto",
	"github.com/yandex/protoc-gen-crd/library/go/k8s/protoc_gen_crd/proto/crd.proto",
	"buf/validate/validate.proto",
	"google/api/field_behavior.proto",
}

// Files compiles the files at paths. Imports are looked for in importPaths or,
// with none, in the current folder and then beside each file.
func Files(ctx context.Context, paths, importPaths []string) ([]protoreflect.FileDescriptor, error) {
	if len(importPaths) == 0 {
		importPaths = []string{"."}
		for _, path := range paths {
			importPaths = append(importPaths, filepath.Dir(path))
		}
	}
	names, importPaths, err := importNames(paths, importPaths)
	if err != nil {
		return nil, err
	}
	var faults []diag.Diagnostic
	compiler := protocompile.Compiler{
		Resolver:       protocompile.WithStandardImports(folders(importPaths)),
		SourceInfoMode: protocompile.SourceInfoStandard | protocompile.SourceInfoExtraOptionLocations,
		Reporter: reporter.NewReporter(func(err reporter.ErrorWithPos) error {
			faults = append(faults, diagnostic(err))
			return nil
		}, nil),
	}
	compiled, err := compiler.Compile(ctx, names...)
	if err != nil {
		return nil, explain(err, faults)
	}
	var files []protoreflect.FileDescriptor
	for _, file := range compiled {
		files = append(files, file)
	}
	return files, nil
}

// importNames returns the name that each file has under the first import path
// that holds it. A file outside them all adds its own folder.
func importNames(paths, importPaths []string) (names, folders []string, err error) {
	folders = slices.Clone(importPaths)
	for _, path := range paths {
		info, err := os.Stat(path)
		if err != nil {
			return nil, nil, err
		}
		if info.IsDir() {
			return nil, nil, fmt.Errorf("%s is a folder; name the proto files in it", path)
		}
		name, ok := nameUnder(folders, path)
		if !ok {
			name, folders = filepath.Base(path), append(folders, filepath.Dir(path))
		}
		if first, _ := os.Stat(find(folders, name)); !os.SameFile(first, info) {
			return nil, nil, fmt.Errorf("%s is hidden by %s, which has the same import name; pass an -I folder that holds both", path, find(folders, name))
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, folders, nil
}

func nameUnder(folders []string, path string) (string, bool) {
	path, _ = filepath.Abs(path)
	for _, folder := range folders {
		folder, _ = filepath.Abs(folder)
		if name, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(name) {
			return filepath.ToSlash(name), true
		}
	}
	return "", false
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

var laterEdition = regexp.MustCompile(`(?m)^[ \t]*edition\s*=\s*["'](202[4-9])["']`)

func (f folders) FindFileByPath(name string) (protocompile.SearchResult, error) {
	if !filepath.IsLocal(name) {
		return protocompile.SearchResult{}, fmt.Errorf("the import %q leaves its import path; pass its folder with -I and import it from there", name)
	}
	path := find(f, name)
	if path == "" {
		if file, err := protoregistry.GlobalFiles.FindFileByPath(name); err == nil && slices.Contains(builtIn, name) {
			// Linked afresh, in case the user has a descriptor.proto of their own.
			return protocompile.SearchResult{Proto: protodesc.ToFileDescriptorProto(file)}, nil
		}
		return protocompile.SearchResult{}, fmt.Errorf("%s is not in %s; pass the folder that holds it with -I", name, strings.Join(slices.Compact(slices.Clone(f)), ", "))
	}
	source, err := os.ReadFile(path)
	if match := laterEdition.FindSubmatchIndex(source); match != nil {
		err = diag.Diagnostic{
			Position: diag.Position{File: name, Line: bytes.Count(source[:match[0]], []byte("\n")) + 1},
			Message:  fmt.Sprintf("berth crd reads editions up to 2023; for edition %s, run protoc with the plugin protoc-gen-crd", source[match[2]:match[3]]),
		}
	}
	return protocompile.SearchResult{Source: bytes.NewReader(source)}, err
}

func diagnostic(err reporter.ErrorWithPos) diag.Diagnostic {
	at := err.GetPosition()
	return diag.Diagnostic{Position: diag.Position{File: at.Filename, Line: at.Line, Column: at.Col}, Message: err.Unwrap().Error()}
}

// explain lists the faults in a fixed order, as files compile in parallel.
func explain(err error, faults []diag.Diagnostic) error {
	if len(faults) == 0 {
		return err
	}
	slices.SortStableFunc(faults, func(a, b diag.Diagnostic) int {
		return cmp.Or(cmp.Compare(a.Position.File, b.Position.File), a.Position.Line-b.Position.Line, a.Position.Column-b.Position.Column)
	})
	var report diag.Report
	for _, fault := range faults {
		report.Errorf(fault.Position, "%s", fault.Message)
	}
	return report.Err()
}
