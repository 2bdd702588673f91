package input

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"berth.dev/berth/internal/base/manifest"
	"berth.dev/berth/internal/base/yamldoc"
)

// ReadDocuments is Read for objects of any kind. Lists are opened.
func ReadDocuments(names []string, stdin io.Reader) (manifest.Stream, error) {
	var all manifest.Stream
	for _, name := range names {
		files, err := filesAt(name)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			stream, err := documentsIn(file, stdin)
			if err != nil {
				return nil, yamldoc.In(file, err)
			}
			all = append(all, stream...)
		}
	}
	return all.Flatten()
}

// filesAt returns the YAML and JSON files directly in a folder. Any other name stands for itself.
func filesAt(name string) ([]string, error) {
	if info, err := os.Stat(name); err != nil || !info.IsDir() {
		return []string{name}, nil
	}
	entries, err := os.ReadDir(name)
	var files []string
	for _, entry := range entries {
		isData := slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(filepath.Ext(entry.Name())))
		if isData && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			files = append(files, filepath.Join(name, entry.Name()))
		}
	}
	return files, err
}

func documentsIn(name string, stdin io.Reader) (manifest.Stream, error) {
	from := stdin
	if name != Stdin {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		from = file
	}
	data, err := ReadBounded(from)
	if err != nil {
		return nil, err
	}
	return manifest.Parse(data)
}
