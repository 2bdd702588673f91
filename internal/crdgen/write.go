package crdgen

import (
	"os"
	"path/filepath"
)

// WriteFiles puts each output under dir, by its FileName. All are written under
// temporary names first, so that a full disk leaves the old files as they were.
func WriteFiles(dir string, options Options, outputs []Output) error {
	var temporaries, targets []string
	defer func() {
		for _, temporary := range temporaries {
			os.Remove(temporary)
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
		temporaries, targets = append(temporaries, target+".partial"), append(targets, target)
		if err := os.WriteFile(target+".partial", text, 0o644); err != nil {
			return err
		}
	}
	for i, target := range targets {
		if err := os.Rename(temporaries[i], target); err != nil {
			return err
		}
	}
	return nil
}
