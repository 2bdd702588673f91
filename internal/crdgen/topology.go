package crdgen

import (
	"errors"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"

	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/marker"
	"berth.dev/berth/internal/crdgen/openapi"
	crdpb "berth.dev/berth/proto/protoc_gen_crd"
)

type topologyRule = hintRule[crdpb.K8STopology]

// markedTopologies has the values of +listType and +mapType.
var markedTopologies = map[string]crdpb.K8STopology{
	"atomic":   crdpb.K8STopology_KT_ATOMIC,
	"granular": crdpb.K8STopology_KT_GRANULAR,
	"set":      crdpb.K8STopology_KT_SET,
	"map":      crdpb.K8STopology_KT_MAP,
}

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
	if whole == nil {
		b.applyMarkedTopology(s, f, p)
	}
	if b.topologies.byPath[p.name] == nil {
		write(s.Element(), values)
	}
	if s.UniqueItems {
		b.keepUnique(s, f)
	}
}

// applyMarkedTopology only warns of a misfit, since a marker may be in a file of someone else's.
func (b *builder) applyMarkedTopology(s *openapi.Schema, f *fieldInfo, p fieldPath) {
	for _, name := range []marker.Name{marker.ListType, marker.MapType} {
		m := f.markers.Last(name)
		// Kubernetes marks bytes as an atomic list, which any scalar is already.
		if m == nil || m.Text == "atomic" && s.Type != openapi.Array && s.Type != openapi.Object {
			continue
		}
		if err := b.writeTopology(s, markedTopologies[m.Text], f, p); err != nil {
			m.LeaveOut(b.report, err.Error())
		}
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
		// The server demands it of a set's members.
		s.Items.MapType = "atomic"
	}
	return nil
}

// keepUnique expresses unique items as a set, the only form that a server takes.
func (b *builder) keepUnique(s *openapi.Schema, f *fieldInfo) {
	s.UniqueItems = false
	isUnique := s.ListType == "set" || s.ListType == "map"
	if s.ListType == "" {
		isUnique = makeSet(s) == nil
	}
	const why = "it needs the list to be KT_SET; check it in your controller"
	switch m := f.markers.Last(marker.UniqueItems); {
	case isUnique:
	case m != nil:
		m.LeaveOut(b.report, why)
	default:
		b.report.Warnf(annotation.AtOption(f.FieldDescriptor, validate.E_Field), "the buf.validate rule repeated.unique on %s is left out: %s", f.Name(), why)
	}
}
