package cue

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"cuelang.org/go/cue/load"
)

// expandPattern returns the packages that an argument such as ./apps/... stands
// for, and any other argument as it is. The loader of CUE 0.17 finds none unless
// the files are on the host's disk.
func expandPattern(files fs.FS, argument string) ([]string, error) {
	pattern, qualifier, hasQualifier := strings.Cut(argument, ":")
	before, _, isPattern := strings.Cut(pattern, "...")
	if !isPattern || !strings.HasPrefix(pattern, "./") {
		return []string{argument}, nil
	}
	var packages []string
	top := path.Dir(before)
	err := fs.WalkDir(files, top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if name != top && isPassedOver(files, name) {
			return fs.SkipDir
		}
		candidate := localPath(name)
		if hasQualifier {
			candidate += ":" + qualifier
		}
		if hasCUEFile(files, name) && hasPackage(files, candidate) {
			packages = append(packages, candidate)
		}
		return nil
	})
	if err != nil || len(packages) == 0 {
		return nil, fmt.Errorf("path %q matches no CUE package in the source", argument)
	}
	return packages, nil
}

// isPassedOver reports whether a pattern leaves a folder out, as the cue command does.
func isPassedOver(files fs.FS, folder string) bool {
	name := path.Base(folder)
	if name == "cue.mod" || name == "testdata" || strings.ContainsAny(name[:1], "._") {
		return true
	}
	_, err := fs.Stat(files, path.Join(folder, "cue.mod"))
	isOtherModule := err == nil
	return isOtherModule
}

func hasCUEFile(files fs.FS, folder string) bool {
	entries, _ := fs.ReadDir(files, folder)
	return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return path.Ext(entry.Name()) == ".cue" })
}

// hasPackage counts a package with a fault in it, which must fail the step and not be skipped.
func hasPackage(files fs.FS, argument string) bool {
	instance := loadWithoutImports(files, []string{argument})[0]
	_, hasNoFiles := errors.AsType[*load.NoFilesError](instance.Err)
	return !hasNoFiles || len(instance.InvalidFiles) > 0
}

// localPath returns a clean path with the "./" that tells it from an import path.
func localPath(clean string) string {
	if clean == "." || strings.HasPrefix(clean, ".:") {
		return clean
	}
	return "./" + clean
}
