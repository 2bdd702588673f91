package references

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"

	kappctrl "berth.dev/berth/api/kappctrl/v1alpha1"
	"berth.dev/berth/internal/base/filetree"
)

// InlineFile is one file of an inline source.
type InlineFile struct {
	Path string
	Data []byte
	// From is the Secret or ConfigMap that holds it, and zero if it is written in place.
	From Key
}

// InlineFiles returns an inline source's files in order. A later one replaces an earlier one at its path.
func (s Store) InlineFiles(inline kappctrl.Inline, warn func(string)) ([]InlineFile, error) {
	var files []InlineFile
	for _, name := range slices.Sorted(maps.Keys(inline.Paths)) {
		files = append(files, InlineFile{Path: name, Data: []byte(inline.Paths[name])})
	}
	for i, source := range inline.PathsFrom {
		key, ref, err := directoryOf(source)
		var data Data
		if err == nil {
			data, err = s.Get(key)
		}
		if err != nil {
			return nil, fmt.Errorf("inline.pathsFrom[%d]: %w", i, err)
		}
		names, found := data.Select(ref.Key)
		if !found {
			warn(s.MissingKey(key, ref.Key))
		}
		for _, name := range names {
			files = append(files, InlineFile{Path: path.Join(ref.DirectoryPath, name), Data: data[name], From: key})
		}
	}
	return files, nil
}

// Inline returns an inline source as a tree.
func (s Store) Inline(inline kappctrl.Inline) (filetree.Tree, error) {
	var missing error
	files, err := s.InlineFiles(inline, func(warning string) { missing = errors.New(warning) })
	err = cmp.Or(err, missing)
	if err != nil {
		return filetree.Tree{}, err
	}
	var b filetree.Builder
	for _, file := range files {
		if err := b.Add(file.Path, file.Data); err != nil {
			return filetree.Tree{}, fmt.Errorf("inline: %w", err)
		}
	}
	return b.Tree()
}

func directoryOf(source kappctrl.InlineSource) (Key, *kappctrl.DirectoryRef, error) {
	switch secret, configMap := source.SecretRef, source.ConfigMapRef; {
	case secret != nil && configMap == nil:
		return Key{Secret, secret.Name}, secret, nil
	case configMap != nil && secret == nil:
		return Key{ConfigMap, configMap.Name}, configMap, nil
	}
	return Key{}, nil, errors.New("needs one of secretRef or configMapRef")
}
