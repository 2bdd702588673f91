package crdgen

import (
	"errors"
	"fmt"
	"slices"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/marker"
	"berth.dev/berth/internal/crdgen/openapi"
	"berth.dev/berth/internal/crdgen/scalar"
)

// makeListMap makes a list's items differ in their keys. After an error it has changed nothing.
func (b *builder) makeListMap(s *openapi.Schema, f *fieldInfo, p fieldPath) error {
	message := b.messageOf(f.FieldDescriptor)
	if message == nil {
		return errors.New("its items have no fields to be a key; use KT_SET")
	}
	var keys []*fieldInfo
	for _, name := range b.listMapKeys(f, p) {
		key, err := b.findKey(message, name, p.inside(f))
		if err != nil {
			return err
		}
		keys = append(keys, key)
	}
	if keys == nil {
		return errors.New("it has no key; name one with merge_key in a k8s_patch for the same field, or with +listMapKey")
	}
	s.ListType = "map"
	for _, key := range keys {
		if !slices.Contains(s.ListMapKeys, key.names[0]) {
			s.ListMapKeys = append(s.ListMapKeys, key.names[0])
			b.demandKey(s.Items, key)
		}
	}
	return nil
}

// listMapKeys prefers markers to the patch hint, which can name only one key.
func (b *builder) listMapKeys(f *fieldInfo, p fieldPath) []string {
	var names []string
	for _, m := range f.markers.Named(marker.ListMapKey) {
		names = append(names, b.markedName(f, m.Text))
	}
	patch, _ := b.patchRules(f, p)
	if names == nil && patch != nil && patch.hint.GetMergeKey() != "" {
		return []string{patch.hint.GetMergeKey()}
	}
	return names
}

func (b *builder) findKey(message protoreflect.MessageDescriptor, name string, p fieldPath) (*fieldInfo, error) {
	key := b.findField(message, name)
	if key == nil {
		return nil, errors.New(b.noSuchField(message, name))
	}
	if annotation.OfField(key).ClientOnly {
		return nil, fmt.Errorf("its key %s is client-only; choose one that the server stores", key.Name())
	}
	for _, f := range b.infoOf(message, p).fields {
		if f.FullName() == key.FullName() && isScalarKey(f) {
			return f, nil
		}
	}
	return nil, fmt.Errorf("its key %s is not a scalar; choose another merge_key", key.Name())
}

func isScalarKey(f *fieldInfo) bool {
	if f.collection != nil || f.scalar == nil || f.scalar.Nullable {
		return false
	}
	return f.scalar.Type != openapi.Object && f.scalar.Type != openapi.Array
}

// demandKey makes sure that every item has the key, also after protojson writes it back.
func (b *builder) demandKey(item *openapi.Schema, key *fieldInfo) {
	name := key.names[0]
	if item.Properties[name] == nil {
		// The item is below a cut.
		item.Set(name, key.scalar.Copy())
		b.applyDefault(item.Properties[name], key)
	}
	s := item.Properties[name]
	s.Nullable = false
	if s.Default != "" {
		return
	}
	item.Require(name)
	if !key.HasPresence() && !key.required {
		s.AllOf = append(s.AllOf, scalar.NonZero(key.FieldDescriptor))
	}
}
