package crdgen

import (
	"maps"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/crdgen/scalar"
)

// hintRule is a hint and where it was written.
type hintRule[Hint any] struct {
	hint Hint
	at   diag.Position
	// reached says that the walk came to the field that the rule names.
	reached bool
}

// selectors is a root's rules for one kind of hint. Of two with one target, the later wins.
type selectors[Hint any] struct {
	byPath map[string]*hintRule[Hint]
	byType map[protoreflect.FullName]*hintRule[Hint]
}

// pick returns the rules for a field and, in a map, for its values: a path
// beats a type, which beats the field's own option. Either may be nil.
func (s selectors[Hint]) pick(f *fieldInfo, p fieldPath, own *hintRule[Hint]) (whole, values *hintRule[Hint]) {
	typed := s.byType[scalar.TypeName(f.element())]
	if byPath := s.byPath[p.name]; byPath != nil {
		byPath.reached = true
		own = byPath
	} else if typed != nil && !f.IsMap() {
		own = typed
	}
	if f.IsMap() {
		return own, typed
	}
	return own, nil
}

// target is the part that the two selector messages share.
type target interface {
	GetProtobufType() string
	GetFieldPath() string
}

// selectRules reads the hints that a root gives to fields by path or by type.
func (b *builder) selectRules(root annotation.Root) {
	r := resolver{b, root, b.reachableTypes(root.Message)}
	for i, selector := range root.CRD.GetFieldPatchStrategies() {
		b.patches.add(r, selector, selector.GetK8SPatch(), root.At("field_patch_strategies", i))
	}
	for i, selector := range root.CRD.GetFieldTopologies() {
		b.topologies.add(r, selector, selector.GetTopology(), root.At("field_topologies", i))
	}
}

func (s *selectors[Hint]) add(r resolver, t target, hint Hint, at diag.Position) {
	if s.byPath == nil {
		s.byPath = map[string]*hintRule[Hint]{}
		s.byType = map[protoreflect.FullName]*hintRule[Hint]{}
	}
	switch {
	case t.GetFieldPath() != "":
		if path, clientOnly, ok := r.resolvePath(t.GetFieldPath(), at); ok {
			// No walk for a server comes to a client-only field.
			s.byPath[path] = &hintRule[Hint]{hint: hint, at: at, reached: clientOnly && r.forServer()}
		}
	case t.GetProtobufType() != "":
		if name, ok := r.typeName(t.GetProtobufType(), at); ok {
			s.byType[name] = &hintRule[Hint]{hint: hint, at: at}
		}
	default:
		r.report.Errorf(at, "this selector has no target; give it a field_path or a protobuf_type")
	}
}

// warnOfUnreachedRules names the paths that lie below a cut, in the modes that use their hints.
func (b *builder) warnOfUnreachedRules() {
	if b.options.Client {
		b.patches.warnOfUnreached(b.report)
	}
	if !b.options.Schemaless {
		b.topologies.warnOfUnreached(b.report)
	}
}

func (s selectors[Hint]) warnOfUnreached(report *diag.Report) {
	for _, path := range slices.Sorted(maps.Keys(s.byPath)) {
		if r := s.byPath[path]; !r.reached {
			report.Warnf(r.at, "field_path %q matches nothing: the schema is opaque there; raise recursion-depth or max-depth", path)
		}
	}
}

// resolver finds what a selector's target names.
type resolver struct {
	*builder
	root  annotation.Root
	types []string
}

// resolvePath returns the path in proto names.
func (r resolver) resolvePath(path string, at diag.Position) (resolved string, clientOnly, ok bool) {
	if bare, ok := strings.CutPrefix(path, "."); ok {
		r.report.Warnf(at, "field_path %q matches nothing: unlike a json_path it has no leading dot; write %q", path, bare)
		return "", false, false
	}
	var p fieldPath
	message := r.root.Message
	for step := range strings.SplitSeq(path, ".") {
		field := r.findField(message, step)
		if field == nil {
			r.report.Warnf(at, "field_path %q matches nothing: %s", path, r.noSuchField(message, step))
			return "", false, false
		}
		if !r.isInline(field) {
			p = p.child(field.Name())
		}
		message = r.messageOf(field)
		clientOnly = clientOnly || annotation.OfField(field).ClientOnly
	}
	return p.name, clientOnly, true
}

// typeName takes a full name, or the end of one where that is unambiguous.
func (r resolver) typeName(name string, at diag.Position) (protoreflect.FullName, bool) {
	if full := strings.TrimPrefix(name, "."); slices.Contains(r.types, full) {
		return protoreflect.FullName(full), true
	}
	var matches, known []string
	for _, full := range r.types {
		if strings.HasSuffix(full, "."+name) {
			matches = append(matches, full)
		}
		known = append(known, full, string(protoreflect.FullName(full).Name()))
	}
	switch len(matches) {
	case 1:
		return protoreflect.FullName(matches[0]), true
	case 0:
		r.report.Warnf(at, "protobuf_type %q matches no field under %s%s", name, r.root.Message.Name(), suggest.Hint(name, known))
	default:
		r.report.Warnf(at, "protobuf_type %q is ambiguous, so the rule is ignored; write one of %s", name, strings.Join(matches, ", "))
	}
	return "", false
}

// reachableTypes returns the messages and enums of every field under root, sorted.
func (b *builder) reachableTypes(root protoreflect.MessageDescriptor) []string {
	seen := map[string]bool{}
	for pending := []protoreflect.MessageDescriptor{root}; len(pending) > 0; pending = pending[1:] {
		for _, field := range fieldsOf(pending[0]) {
			name := string(scalar.TypeName(elementOf(field)))
			if name == "" || seen[name] {
				continue
			}
			seen[name] = true
			if message := b.messageOf(field); message != nil {
				pending = append(pending, message)
			}
		}
	}
	return slices.Sorted(maps.Keys(seen))
}
