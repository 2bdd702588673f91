// Package sops is the sops step. It reads sops's YAML format with age and
// PGP keys, in memory. The sops library is not used: it links the SDK of every
// cloud's key service, and reads keys from the environment.
package sops

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
	"berth.dev/berth/internal/base/yamldoc"
	"berth.dev/berth/internal/packaging/references"
)

// Result is a tree with its encrypted files opened.
type Result struct {
	// Files has NAME.yaml in place of each NAME.sops.yaml, and likewise for .yml.
	Files filetree.Tree
	// Decrypted lists the new files' paths.
	Decrypted []string
	// Secrets are the values and comments that were encrypted, for a mask.Masker.
	Secrets  [][]byte
	Warnings []string
}

// Tree decrypts the files that a step selects. Its errors and warnings hold no key and no plain text.
func Tree(files filetree.Tree, step kappctrl.Sops, secrets references.Store) (Result, error) {
	keys, err := loadKeys(step, secrets)
	if err != nil {
		return Result{}, err
	}
	var result Result
	selected, err := result.selectFiles(files, step.Paths)
	if err != nil {
		return Result{}, err
	}
	var builder filetree.Builder
	if err := builder.AddTree(".", files); err != nil {
		return Result{}, err
	}
	for _, name := range selected {
		encrypted, err := files.ReadFile(name)
		if err != nil {
			return Result{}, err
		}
		plain, values, err := decryptFile(encrypted, keys)
		if err != nil {
			return Result{}, yamldoc.In(name, err)
		}
		if files.Has(plainName(name)) {
			result.Warnings = append(result.Warnings, fmt.Sprintf("%s is replaced by the decrypted %s; remove or rename one", plainName(name), name))
		}
		builder.Remove(name)
		if err := builder.Add(plainName(name), plain); err != nil {
			return Result{}, err
		}
		result.Decrypted = append(result.Decrypted, plainName(name))
		for _, value := range values {
			result.Secrets = append(result.Secrets, []byte(value))
		}
	}
	result.Files, err = builder.Tree()
	return result, err
}

// plainName returns "" for a file that is not encrypted. .sops.yaml itself is sops's configuration.
func plainName(name string) string {
	for _, extension := range []string{".yaml", ".yml"} {
		if stem, ok := strings.CutSuffix(name, ".sops"+extension); ok && path.Base(name) != ".sops"+extension {
			return stem + extension
		}
	}
	return ""
}

func (r *Result) selectFiles(files filetree.Tree, paths []string) ([]string, error) {
	if len(paths) == 0 {
		paths = []string{"."}
	}
	selected := map[string]bool{}
	for _, name := range paths {
		found, err := files.List(name)
		if err != nil {
			return nil, err
		}
		found = slices.DeleteFunc(found, func(file filetree.File) bool { return plainName(file.Path) == "" })
		if len(found) == 0 {
			r.Warnings = append(r.Warnings, fmt.Sprintf("nothing is decrypted in %q: no file there is named *.sops.yaml or *.sops.yml", name))
		}
		for _, file := range found {
			selected[file.Path] = true
		}
	}
	return slices.Sorted(maps.Keys(selected)), nil
}

func loadKeys(step kappctrl.Sops, secrets references.Store) (*keyring, error) {
	if step.Age == nil && step.PGP == nil {
		return nil, errors.New("needs age or pgp, with a privateKeysSecretRef")
	}
	var keys keyring
	return &keys, errors.Join(addKeys("age", step.Age, secrets, keys.addAge), addKeys("pgp", step.PGP, secrets, keys.addPGP))
}

// addKeys passes over entries that are no keys, such as a public key kept alongside, if another is one.
func addKeys(field string, spec *kappctrl.SopsKeys, secrets references.Store, add func([]byte) error) error {
	if spec == nil {
		return nil
	}
	if spec.PrivateKeysSecretRef == nil || spec.PrivateKeysSecretRef.Name == "" {
		return fmt.Errorf("%s needs privateKeysSecretRef.name", field)
	}
	data, err := secrets.Secret(spec.PrivateKeysSecretRef.Name)
	if err != nil {
		return fmt.Errorf("%s.privateKeysSecretRef: %w", field, err)
	}
	where := fmt.Sprintf("%s.privateKeysSecretRef: Secret %s/%s", field, secrets.Namespace, spec.PrivateKeysSecretRef.Name)
	var failures []error
	for _, key := range data.Keys() {
		if err := add(trimmedLines(data[key])); err != nil {
			failures = append(failures, fmt.Errorf("%s, key %s: %w", where, key, err))
		}
	}
	switch {
	case len(data) == 0:
		return fmt.Errorf("%s is empty", where)
	case len(failures) == len(data):
		return errors.Join(failures...)
	}
	return nil
}

// trimmedLines undoes what editors, PowerShell and pasting do to a file of keys.
func trimmedLines(data []byte) (text []byte) {
	data, _ = yamldoc.Text(data)
	for line := range bytes.Lines(data) {
		text = append(append(text, bytes.TrimSpace(line)...), '\n')
	}
	return text
}
