package crdgen

import (
	"os"
	"path/filepath"
)

// WriteFiles puts each output under dir, by its FileName. All are written under
// temporary names first, so that a full disk leaves the old files as they were.
func WriteFiles(dir string, options Options, outputs []Output) error {
	const partial = ".partial"
	var targets []string
	defer func() {
		// After a success, they have all been renamed already.
		for _, target := range targets {
			_ = os.Remove(target + partial)
		}
	}()
	for _, output := range outputs {
		text, err := Encode(options, output)
		if err != nil {
			return err
		}
		target := filepath.Join(dir, filepath.FromSlash(output.FileName(options)))
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return err
		}
		targets = append(targets, target)
		if err := os.WriteFile(target+partial, text, 0o644); err != nil {
			return err
		}
	}
	for _, target := range targets {
		if err := os.Rename(target+partial, target); err != nil {
			return err
		}
	}
	return nil
}
