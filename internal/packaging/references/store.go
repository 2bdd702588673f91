// Package references holds the Secrets and ConfigMaps that one App names. They all
// come from the App's namespace, so a store cannot reach another tenant's.
package references

import (
	"fmt"
	"maps"
	"slices"

	"berth.dev/berth/internal/base/mask"
	"berth.dev/berth/internal/base/suggest"
)

// Kind is Secret or ConfigMap.
type Kind string

// The kinds that a store holds.
const (
	Secret    Kind = "Secret"
	ConfigMap Kind = "ConfigMap"
)

// Key names an entry of a store.
type Key struct {
	Kind Kind
	Name string
}

// Data is a Secret's or a ConfigMap's contents.
type Data map[string][]byte

// NewData joins an object's binary keys and its text keys, which win.
func NewData(binary map[string][]byte, text map[string]string) Data {
	data := Data{}
	maps.Copy(data, binary)
	for key, value := range text {
		data[key] = []byte(value)
	}
	return data
}

// Keys returns the keys in byte order.
func (d Data) Keys() []string { return slices.Sorted(maps.Keys(d)) }

// Select returns the one key asked for. When none is asked for, or it is not
// found, it returns every key, as kapp-controller does.
func (d Data) Select(key string) (keys []string, found bool) {
	if _, ok := d[key]; ok {
		return []string{key}, true
	}
	return d.Keys(), key == ""
}

// MissingKey is the message for a key that Select did not find.
func (s Store) MissingKey(entry Key, key string) string {
	return fmt.Sprintf("%s %s/%s has no key %q%s", entry.Kind, s.Namespace, entry.Name, key, suggest.Hint(key, s.Entries[entry].Keys()))
}

// Store is what one App may read. An object that does not exist has no entry.
type Store struct {
	Namespace string
	Entries   map[Key]Data
}

// New returns an empty store.
func New(namespace string) Store { return Store{Namespace: namespace, Entries: map[Key]Data{}} }

// NotFoundError says that a Secret or ConfigMap does not exist.
type NotFoundError struct {
	Key
	Namespace string
}

func (e *NotFoundError) Error() string {
	return fmt.Sprintf("%s %s/%s not found", e.Kind, e.Namespace, e.Name)
}

// Get returns an entry, or a *NotFoundError.
func (s Store) Get(key Key) (Data, error) {
	data, ok := s.Entries[key]
	if !ok {
		return nil, &NotFoundError{Key: key, Namespace: s.Namespace}
	}
	return data, nil
}

// Secret is Get for a Secret.
func (s Store) Secret(name string) (Data, error) { return s.Get(Key{Secret, name}) }

// Masker returns a masker of every Secret's values.
func (s Store) Masker() mask.Masker {
	var m mask.Masker
	for key, data := range s.Entries {
		m.Names = append(m.Names, key.Name)
		for name, value := range data {
			m.Names = append(m.Names, name)
			if key.Kind == Secret {
				m.Secrets = append(m.Secrets, value)
			}
		}
	}
	return m
}
