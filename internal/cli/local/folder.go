package local

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"berth.dev/berth/internal/base/manifest"
)

// indexFile lists what a render wrote, so that the next removes those files and no others.
const indexFile = ".berth-files"

// WriteFolder writes one file for each object, and removes those of an earlier
// render that are gone. It changes no other file, and on an error none at all.
func WriteFolder(dir string, objects manifest.Stream, format manifest.Format) (err error) {
	names := fileNames(objects, format)
	earlier, err := earlierFiles(dir, names)
	if err != nil {
		return fmt.Errorf("--output-dir: %w", err)
	}
	staging, err := stagingFolder(dir)
	if err != nil {
		return fmt.Errorf("--output-dir: %w", err)
	}
	defer os.RemoveAll(staging)
	for i, object := range objects {
		text, err := object.Print(format)
		if err == nil {
			err = os.WriteFile(filepath.Join(staging, names[i]), text, modeFor(object))
		}
		if err != nil {
			return fmt.Errorf("--output-dir: %w", err)
		}
	}
	if err := os.WriteFile(filepath.Join(staging, indexFile), []byte(strings.Join(names, "\n")+"\n"), 0o644); err != nil {
		return fmt.Errorf("--output-dir: %w", err)
	}
	return replaceFiles(dir, staging, earlier, append(names, indexFile))
}

var notInFileName = regexp.MustCompile(`[^a-z0-9.-]+`)

// fileNames returns [NAMESPACE_]KIND_NAME.EXT for each object, and numbers repeats.
func fileNames(objects manifest.Stream, format manifest.Format) []string {
	const longestPart = 75 // three of these fit any file system
	names, repeats := make([]string, len(objects)), map[string]int{}
	for i, object := range objects {
		var parts []string
		for _, part := range []string{object.Namespace, object.Kind, object.Name} {
			if part = strings.TrimLeft(notInFileName.ReplaceAllString(strings.ToLower(part), "-"), ".-"); part != "" {
				parts = append(parts, part[:min(len(part), longestPart)])
			}
		}
		name := strings.Join(parts, "_")
		if repeats[name]++; repeats[name] > 1 || name == "" {
			name += fmt.Sprintf("+%d", repeats[name])
		}
		names[i] = name + "." + string(format)
	}
	return names
}

func modeFor(object manifest.Document) fs.FileMode {
	if object.Kind == "Secret" {
		return 0o600
	}
	return 0o644
}

// earlierFiles returns what the last render wrote, and refuses to overwrite anything else.
func earlierFiles(dir string, names []string) (earlier []string, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	index, _ := os.ReadFile(filepath.Join(dir, indexFile))
	ours, wanted := setOf(strings.Fields(string(index))), setOf(names)
	for _, entry := range entries {
		if name := entry.Name(); ours[name] && !entry.IsDir() {
			earlier = append(earlier, name)
		} else if wanted[name] {
			return nil, fmt.Errorf("%s is in the way, and berth did not write it; move it, or choose another folder", filepath.Join(dir, name))
		}
	}
	return earlier, err
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

// stagingFolder is made in the nearest folder that exists, so that files can be renamed into place.
func stagingFolder(dir string) (string, error) {
	for dir = filepath.Clean(dir); !exists(dir) && dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
	}
	return os.MkdirTemp(dir, ".berth-")
}

func replaceFiles(dir, staging string, earlier, names []string) error {
	err := os.MkdirAll(dir, 0o755)
	kept := setOf(names)
	for _, name := range slices.DeleteFunc(earlier, func(name string) bool { return kept[name] }) {
		err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
	}
	for i := 0; i < len(names) && err == nil; i++ {
		err = os.Rename(filepath.Join(staging, names[i]), filepath.Join(dir, names[i]))
	}
	return err
}
