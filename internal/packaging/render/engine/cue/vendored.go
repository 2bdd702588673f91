package cue

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	cueerrors "cuelang.org/go/cue/errors"
)

// vendorFolders hold a module's copies of other packages. CUE unifies a package's files from all three.
var vendorFolders = []string{"cue.mod/gen", "cue.mod/pkg", "cue.mod/usr"}

// importer finds the imports of a module that has vendored packages. The loader
// of CUE 0.17 can load such a package by its folder, but fails to import it unless
// the files are on the host's disk.
type importer struct {
	files fs.FS
	// module is the main module's path, with no major version.
	module string
	loaded map[string]*build.Instance
	// chain has the imports that lead to the current one.
	chain []string
}

// link loads all that an instance imports, at any depth.
func (im *importer) link(instance *build.Instance) cueerrors.Error {
	if instance.Err != nil {
		return instance.Err
	}
	// The paths below are matched as they are written.
	instance.CanonicalImportPath = nil
	for _, file := range instance.Files {
		for spec := range file.ImportSpecs() {
			// The parser has checked the quotes.
			written, _ := strconv.Unquote(spec.Path.Value)
			top, _, _ := strings.Cut(written, "/")
			isBuiltIn := !strings.Contains(top, ".")
			if isBuiltIn || instance.LookupImport(written) != nil {
				continue
			}
			imported, err := im.load(written)
			if err != nil {
				return cueerrors.Wrapf(err, spec.Pos(), "import failed")
			}
			instance.Imports = append(instance.Imports, imported)
		}
	}
	return nil
}

func (im *importer) load(written string) (*build.Instance, error) {
	if slices.Contains(im.chain, written) {
		return nil, fmt.Errorf("package import cycle not allowed: %s", strings.Join(append(im.chain, written), " imports "))
	}
	if im.loaded[written] != nil {
		return im.loaded[written], nil
	}
	parts := ast.ParseImportPath(written)
	folder, err := im.folderOf(parts.Path)
	if err != nil {
		return nil, fmt.Errorf("cannot find package %q: %w", written, err)
	}
	instance := loadWithoutImports(im.files, []string{folder + ":" + parts.Qualifier})[0]
	instance.ImportPath = written

	im.chain = append(im.chain, written)
	defer func() { im.chain = im.chain[:len(im.chain)-1] }()
	if err := im.link(instance); err != nil {
		return nil, err
	}
	im.loaded[written] = instance
	return instance, nil
}

// folderOf returns the path by which the loader finds a package.
func (im *importer) folderOf(importPath string) (string, error) {
	if importPath != path.Clean(importPath) {
		return "", fmt.Errorf("write it as %q", path.Clean(importPath))
	}
	for _, vendor := range vendorFolders {
		if hasCUEFile(im.files, path.Join(vendor, importPath)) {
			// For a folder below gen, the loader reads pkg and usr too.
			return "./" + path.Join(vendorFolders[0], importPath), nil
		}
	}
	if importPath == im.module {
		return ".", nil
	}
	if inside, isOwn := strings.CutPrefix(importPath, im.module+"/"); isOwn {
		return "./" + inside, nil
	}
	return "", errNoRegistry
}
