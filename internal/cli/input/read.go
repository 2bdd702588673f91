// Package input reads the files that the command line is given with -f.
package input

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"go.yaml.in/yaml/v3"

	"berth.dev/berth/internal/base/bounded"
	"berth.dev/berth/internal/base/yamldoc"
)

// Stdin is the file name that stands for standard input.
const Stdin = "-"

// Read reads files, folders and standard input. An object that names no
// namespace lands in namespace, except a package, which every install then sees.
func Read(names []string, stdin io.Reader, namespace string) (*Set, error) {
	r := reader{set: newSet(), namespace: namespace}
	for _, name := range names {
		var err error
		if name == Stdin {
			err = r.stream("stdin", stdin, false)
		} else {
			err = r.path(name)
		}
		if err != nil {
			return nil, err
		}
	}
	return r.set, nil
}

type reader struct {
	set       *Set
	namespace string
}

// path reads a file, or the YAML and JSON files directly in a folder, as kubectl does.
func (r *reader) path(name string) error {
	if info, err := os.Stat(name); err != nil || !info.IsDir() {
		return r.file(name, false)
	}
	if _, err := os.Stat(filepath.Join(name, "Chart.yaml")); err == nil {
		return fmt.Errorf("%s is a Helm chart; give it without -f", name)
	}
	files, err := filesAt(name)
	for i := 0; i < len(files) && err == nil; i++ {
		err = r.file(files[i], true)
	}
	return err
}

func (r *reader) file(name string, inFolder bool) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	return r.stream(name, file, inFolder)
}

func (r *reader) stream(name string, from io.Reader, inFolder bool) error {
	data, err := ReadBounded(from)
	var roots []*yaml.Node
	if err == nil {
		roots, err = yamldoc.Parse(data)
	}
	// A failed export leaves such a file, and a Package beside it would render with its defaults.
	if err == nil && len(roots) == 0 && !inFolder {
		r.set.Warnings = append(r.set.Warnings, name+" is empty")
	}
	for i := 0; i < len(roots) && err == nil; i++ {
		if inFolder && yamldoc.Lookup(roots[i], "kind") == nil && yamldoc.Lookup(roots[i], "apiVersion") == nil {
			r.set.Warnings = append(r.set.Warnings, fmt.Sprintf("%s:%d: passed over, because it is no Kubernetes object", name, roots[i].Line))
		} else {
			err = r.object(name, roots[i])
		}
	}
	if err != nil {
		return yamldoc.In(name, err)
	}
	return nil
}

// ReadBounded reads a file of YAML, and stops at the limit on its size.
func ReadBounded(from io.Reader) ([]byte, error) {
	data, err := bounded.Read(from, yamldoc.MaxSize)
	if errors.Is(err, bounded.ErrTooLarge) {
		return nil, yamldoc.ErrTooLarge
	}
	return data, err
}
