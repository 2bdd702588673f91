package archive

import (
	"io"
	"maps"
	"path"
	"strings"
)

const (
	whiteoutPrefix = ".wh."
	opaqueWhiteout = ".wh..wh..opq"
)

// AddLayer puts an image layer on top of the earlier ones. Its whiteouts hide
// what those hold, and never its own files.
func (f *Files) AddLayer(raw io.Reader, size int64) error {
	// The layer shares the disk and the limits, and has its own entries.
	layer := *f
	layer.entries = map[string]entry{}
	if err := layer.addTar(raw, size, f.entries); err != nil {
		return err
	}
	changes := layer.takeChanges()
	maps.DeleteFunc(f.entries, func(name string, _ entry) bool { return changes.hide(name) })
	maps.Copy(f.entries, layer.entries)
	return nil
}

// layerChanges is what a layer does to the paths below it.
type layerChanges struct {
	// replaced holds paths that no longer are what they were, file or folder.
	replaced map[string]bool
	// emptied holds folders that lose their earlier contents.
	emptied map[string]bool
}

// takeChanges also removes the whiteouts from the layer.
func (f *Files) takeChanges() layerChanges {
	changes := layerChanges{replaced: map[string]bool{}, emptied: map[string]bool{}}
	for name := range f.entries {
		dir := path.Dir(name)
		hidden, isWhiteout := strings.CutPrefix(path.Base(name), whiteoutPrefix)
		switch {
		case path.Base(name) == opaqueWhiteout:
			changes.emptied[dir] = true
		case isWhiteout:
			changes.replaced[path.Join(dir, hidden)] = true
			changes.emptied[path.Join(dir, hidden)] = true
		default:
			changes.emptied[name] = true
			for ; dir != "." && !changes.replaced[dir]; dir = path.Dir(dir) {
				changes.replaced[dir] = true
			}
		}
		if isWhiteout {
			delete(f.entries, name)
		}
	}
	return changes
}

// hide says whether the layer takes away a file of the layers below.
func (c layerChanges) hide(name string) bool {
	if c.replaced[name] {
		return true
	}
	for name != "." {
		name = path.Dir(name)
		if c.emptied[name] {
			return true
		}
	}
	return false
}
