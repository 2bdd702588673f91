package crdgen

import (
	"errors"
	"fmt"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"

	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/openapi"
	"berth.dev/berth/internal/crdgen/scalar"
	crdpb "berth.dev/berth/proto/protoc_gen_crd"
)

type topologyRule = hintRule[crdpb.K8STopology]

// applyTopology tells server-side apply how managers share a field.
func (b *builder) applyTopology(s *openapi.Schema, f *fieldInfo, p fieldPath) {
	var own *topologyRule
	if f.Topology != crdpb.K8STopology_KT_DEFAULT {
		own = &topologyRule{hint: f.Topology, at: annotation.AtOption(f.FieldDescriptor, crdpb.E_K8STopology)}
	}
	whole, values := b.topologies.pick(f, p, own)
	write := func(s *openapi.Schema, r *topologyRule) {
		if r == nil {
			return
		}
		if err := b.writeTopology(s, r.hint, f, p); err != nil {
			b.report.Errorf(r.at, "%s does not fit %s: %v", r.hint, f.FullName(), err)
		}
	}
	write(s, whole)
	if b.topologies.byPath[p.name] == nil {
		write(s.Element(), values)
	}
	if s.UniqueItems {
		b.keepUnique(s, f)
	}
}

func (b *builder) writeTopology(s *openapi.Schema, topology crdpb.K8STopology, f *fieldInfo, p fieldPath) error {
	isList := s.Type == openapi.Array
	isObject := s.Type == openapi.Object
	switch {
	case topology == crdpb.K8STopology_KT_DEFAULT:
	case isList && topology == crdpb.K8STopology_KT_ATOMIC:
		s.ListType = "atomic"
	case isList && topology == crdpb.K8STopology_KT_SET:
		return makeSet(s)
	case isList && topology == crdpb.K8STopology_KT_MAP:
		return b.makeListMap(s, f, p)
	case isList:
		return errors.New("a list is KT_ATOMIC, KT_SET or KT_MAP")
	case isObject && topology == crdpb.K8STopology_KT_ATOMIC:
		s.MapType = "atomic"
	case isObject && topology == crdpb.K8STopology_KT_GRANULAR:
		s.MapType = "granular"
	case isObject:
		return errors.New("a map or a single message is KT_ATOMIC or KT_GRANULAR")
	default:
		return errors.New("only a list, a map or a message has a topology; remove it")
	}
	return nil
}

func makeSet(s *openapi.Schema) error {
	if s.Items.Nullable {
		return errors.New("its items may be null, which a set forbids; use KT_ATOMIC")
	}
	s.ListType = "set"
	if s.Items.Type == openapi.Object {
		s.Items.MapType = "atomic" // The server demands it of a set's members.
	}
	return nil
}

func (b *builder) makeListMap(s *openapi.Schema, f *fieldInfo, p fieldPath) error {
	message := b.messageOf(f.FieldDescriptor)
	if message == nil {
		return errors.New("its items have no fields to be a key; use KT_SET")
	}
	patch, _ := b.patchRules(f, p)
	if patch == nil || patch.hint.GetMergeKey() == "" {
		return errors.New("it has no key; name one with merge_key in a k8s_patch for the same field")
	}
	key := b.findField(message, patch.hint.GetMergeKey())
	if key == nil {
		return errors.New(b.noSuchField(message, patch.hint.GetMergeKey()))
	}
	if annotation.OfField(key).ClientOnly {
		return fmt.Errorf("its key %s is client-only; choose one that the server stores", key.Name())
	}
	// Built afresh, as a key must not be nullable, and a cut item has no properties.
	var schema *openapi.Schema
	for _, candidate := range b.infoOf(message).fields {
		if candidate.FullName() == key.FullName() && candidate.collection == nil && candidate.scalar != nil && !scalar.TakesNull(key) {
			schema = candidate.scalar.Copy()
		}
	}
	if schema == nil || schema.Type == openapi.Object || schema.Type == openapi.Array {
		return fmt.Errorf("its key %s is not a scalar; choose another merge_key", key.Name())
	}
	name := b.nameOf(key)
	if existing := s.Items.Properties[name]; existing != nil {
		schema.Description = existing.Description
	}
	s.Items.Set(name, schema)
	s.Items.Require(name)
	s.ListType = "map"
	s.ListMapKeys = []string{name}
	return nil
}

// keepUnique expresses buf.validate's repeated.unique as a set, the only form that a server takes.
func (b *builder) keepUnique(s *openapi.Schema, f *fieldInfo) {
	s.UniqueItems = false
	isUnique := s.ListType == "set" || s.ListType == "map"
	if s.ListType == "" {
		isUnique = makeSet(s) == nil
	}
	if !isUnique {
		b.report.Warnf(annotation.AtOption(f.FieldDescriptor, validate.E_Field),
			"the buf.validate rule repeated.unique on %s needs the list to be KT_SET, and is left out; check it in your controller", f.Name())
	}
}
