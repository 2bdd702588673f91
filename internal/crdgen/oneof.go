package crdgen

import (
	"fmt"
	"slices"
	"strings"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/crdgen/leaf"
	"berth.dev/berth/internal/crdgen/openapi"
)

// group is a set of fields of which at most one is set: a oneof, or
// buf.validate's message rule of the same name.
type group struct {
	at       diag.Position
	members  []*field
	required bool
}

func (b *builder) groups(message protoreflect.MessageDescriptor, s *shape, rules *validate.MessageRules) []group {
	var groups []group
	add := func(at diag.Position, size int, required bool, isMember func(*field) bool) {
		g := group{at: at}
		for _, f := range s.fields {
			if isMember(f) {
				g.members = append(g.members, f)
			}
		}
		// If a member is client-only, it may be the one that was set.
		if g.required = required && len(g.members) == size; len(g.members) > 1 || g.required && size > 0 {
			groups = append(groups, g)
		}
	}
	for i := range message.Oneofs().Len() {
		if oneof := message.Oneofs().Get(i); !oneof.IsSynthetic() {
			add(diag.At(oneof), oneof.Fields().Len(), annotation.OneofRequired(oneof), func(f *field) bool { return f.ContainingOneof() == oneof })
		}
	}
	for _, rule := range rules.GetOneof() {
		add(s.at, len(rule.GetFields()), rule.GetRequired(), func(f *field) bool { return slices.Contains(rule.GetFields(), string(f.Name())) })
	}
	b.checkMessageRules(message, rules)
	return groups
}

func (b *builder) checkMessageRules(message protoreflect.MessageDescriptor, rules *validate.MessageRules) {
	if len(rules.GetCel())+len(rules.GetCelExpression()) > 0 {
		b.report.Warnf(diag.At(message), "the buf.validate rule cel on %s has no equivalent in a schema, and is left out; check it in your controller", message.Name())
	}
	for _, rule := range rules.GetOneof() {
		for _, name := range rule.GetFields() {
			if message.Fields().ByName(protoreflect.Name(name)) == nil {
				b.report.Warnf(diag.At(message), "the buf.validate rule oneof names %q, which is no field of %s%s", name, message.Name(), suggest.Hint(name, protoNames(message)))
			}
		}
	}
}

func inRuleGroup(field protoreflect.FieldDescriptor, rules *validate.MessageRules) bool {
	return slices.ContainsFunc(rules.GetOneof(), func(rule *validate.MessageOneofRule) bool {
		return slices.Contains(rule.GetFields(), string(field.Name()))
	})
}

// exclusive enforces a group. Each group gets its own entry in `allOf`, so a
// schema grows with the sum of their sizes and not the product.
func (b *builder) exclusive(g group) *openapi.Schema {
	var choices []*openapi.Schema
	for _, member := range g.members {
		choices = append(choices, b.isSet(member))
	}
	if !g.required {
		choices = append(choices, &openapi.Schema{Not: &openapi.Schema{AnyOf: slices.Clone(choices)}})
	}
	return &openapi.Schema{OneOf: choices}
}

func (b *builder) isSet(f *field) *openapi.Schema {
	s := &openapi.Schema{Required: f.names}
	if len(f.names) > 1 {
		s = hasAny(f.names)
	}
	if b.dialect == leaf.Plain {
		s.Type = openapi.Object // Or null would satisfy every `required`.
	}
	return s
}

func hasAny(names []string) *openapi.Schema {
	s := &openapi.Schema{}
	for _, name := range names {
		s.AnyOf = append(s.AnyOf, &openapi.Schema{Required: []string{name}})
	}
	return s
}

// excludeAtRoot enforces a group with CEL, as the root takes no `allOf`. CEL's
// cost is no worry here, since no list multiplies it.
func (b *builder) excludeAtRoot(root *openapi.Schema, g group) {
	var counts, names []string
	for _, member := range g.members {
		name := member.names[0]
		identifier, ok := celIdentifier(name)
		if !ok || !visibleToCEL(root.Properties[name]) {
			b.report.Warnf(g.at, "this oneof is not enforced: at the root that takes CEL, which cannot see %s; move the oneof into spec", name)
			return
		}
		counts, names = append(counts, fmt.Sprintf("(has(self.%s) ? 1 : 0)", identifier)), append(names, name)
	}
	test, demand := " <= 1", "at most"
	if g.required {
		test, demand = " == 1", "exactly"
	}
	root.Validations = append(root.Validations, openapi.Validation{
		Rule:    strings.Join(counts, " + ") + test,
		Message: fmt.Sprintf("set %s one of %s", demand, strings.Join(names, ", ")),
	})
}
