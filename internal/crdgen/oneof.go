package crdgen

import (
	"slices"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/apiserver"
	"berth.dev/berth/internal/crdgen/bufrules"
	"berth.dev/berth/internal/crdgen/celrule"
	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/crdgen/openapi"
	"berth.dev/berth/internal/crdgen/scalar"
)

// oneof is a set of fields of which at most one is set. It comes from a
// protobuf oneof, or from buf.validate's message rule of the same name.
type oneof struct {
	at       diag.Position
	members  []*fieldInfo
	required bool
}

// oneofsOf returns the oneofs of a message that restrict anything.
func oneofsOf(message protoreflect.MessageDescriptor, info *messageInfo, rules *validate.MessageRules, p fieldPath) []oneof {
	var oneofs []oneof
	for i := range message.Oneofs().Len() {
		declared := message.Oneofs().Get(i)
		if declared.IsSynthetic() {
			continue
		}
		var names []string
		for j := range declared.Fields().Len() {
			names = append(names, string(declared.Fields().Get(j).Name()))
		}
		required := annotation.OneofRequired(declared) && !p.ignoresRules
		oneofs = append(oneofs, newOneof(diag.At(declared), info, names, required))
	}
	for _, rule := range rules.GetOneof() {
		oneofs = append(oneofs, newOneof(info.at, info, rule.GetFields(), rule.GetRequired()))
	}
	return slices.DeleteFunc(oneofs, func(group oneof) bool { return len(group.members) < 2 && !group.required })
}

func newOneof(at diag.Position, info *messageInfo, names []string, required bool) oneof {
	group := oneof{at: at}
	for _, f := range info.fields {
		if slices.Contains(names, string(f.Name())) {
			group.members = append(group.members, f)
		}
	}
	// If a member is client-only, it may be the one that was set.
	hasAllMembers := len(names) > 0 && len(group.members) == len(names)
	group.required = required && hasAllMembers
	return group
}

func (b *builder) checkOneofRules(message protoreflect.MessageDescriptor, rules *validate.MessageRules) {
	for _, rule := range rules.GetOneof() {
		for _, name := range rule.GetFields() {
			if message.Fields().ByName(protoreflect.Name(name)) == nil {
				b.report.Warnf(diag.At(message), "the buf.validate rule oneof matches nothing: %s", b.noSuchField(message, name))
			}
		}
	}
}

// inOneofRule reports whether one of a message's oneof rules names the field.
func inOneofRule(field protoreflect.FieldDescriptor, rules *validate.MessageRules) bool {
	return slices.ContainsFunc(rules.GetOneof(), func(rule *validate.MessageOneofRule) bool {
		return slices.Contains(rule.GetFields(), string(field.Name()))
	})
}

// exclusive enforces a group. Each group gets its own entry in `allOf`, so a
// schema grows with the sum of their sizes and not the product.
func (b *builder) exclusive(s *openapi.Schema, group oneof) *openapi.Schema {
	var choices []*openapi.Schema
	for _, member := range group.members {
		choices = append(choices, b.isSet(s, member))
	}
	if !group.required {
		choices = append(choices, &openapi.Schema{Not: &openapi.Schema{AnyOf: slices.Clone(choices)}})
	}
	return &openapi.Schema{OneOf: choices}
}

// isSet matches a message that has the field. One without presence must not be zero either.
func (b *builder) isSet(message *openapi.Schema, f *fieldInfo) *openapi.Schema {
	names := spellingsIn(message, f)
	if len(names) == 0 {
		// The field is part of the envelope.
		names = f.names
	}
	s := &openapi.Schema{Required: names}
	if len(names) > 1 {
		s = hasAny(names)
	}
	for _, name := range names {
		if !f.HasPresence() {
			s.Set(name, scalar.NonZero(f.FieldDescriptor))
		}
	}
	if b.dialect == scalar.Plain {
		// Or null would satisfy every `required`.
		s.Type = openapi.Object
	}
	return s
}

// excludeAtRoot enforces a oneof with CEL, as the root takes no `allOf`. CEL's
// cost is no worry here, since no list multiplies it.
func (b *builder) excludeAtRoot(root *openapi.Schema, group oneof) {
	var names []string
	for _, member := range group.members {
		names = append(names, string(member.Name()))
	}
	demand := atMostOne
	if group.required {
		demand = exactlyOne
	}
	rule := countPresent("this.%s", names, demand)
	expression := bufrules.Expression{Text: rule.Rule, Message: rule.Message, Generated: true}
	b.queue(apiserver.Rule{
		Schema:   root,
		At:       group.at,
		Name:     "this oneof, which takes CEL unless it is moved into spec,",
		Bounds:   apiserver.RuleBounds,
		Priority: priorityStructure,
		Variants: func() ([]celrule.Variant, error) { return b.translator.Protovalidate(root, expression, false) },
	}, fieldPath{})
}
