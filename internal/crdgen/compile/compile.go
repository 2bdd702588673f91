// Package compile turns proto source into descriptors, with no protoc.
//
// compile.go names the files and runs protocompile, and imports.go finds what they import.
package compile

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/bufbuild/protocompile"
	"github.com/bufbuild/protocompile/reporter"
	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/diag"
)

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
			name = filepath.Base(path)
			folders = append(folders, filepath.Dir(path))
		}
		first, _ := os.Stat(find(folders, name))
		if !os.SameFile(first, info) {
			return nil, nil, fmt.Errorf("%s is hidden by %s, which has the same import name; pass an -I folder that holds both", path, find(folders, name))
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, folders, nil
}

// nameUnder returns a file's path from the first of the folders that holds it.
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
		return cmp.Or(
			cmp.Compare(a.Position.File, b.Position.File),
			cmp.Compare(a.Position.Line, b.Position.Line),
			cmp.Compare(a.Position.Column, b.Position.Column),
		)
	})
	var report diag.Report
	for _, fault := range faults {
		report.Errorf(fault.Position, "%s", fault.Message)
	}
	return report.Err()
}
