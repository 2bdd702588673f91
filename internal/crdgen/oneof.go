package crdgen

import (
	"fmt"
	"slices"
	"strings"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/annotation"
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
func oneofsOf(message protoreflect.MessageDescriptor, info *messageInfo, rules *validate.MessageRules) []oneof {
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
		oneofs = append(oneofs, newOneof(diag.At(declared), info, names, annotation.OneofRequired(declared)))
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

func (b *builder) checkMessageRules(message protoreflect.MessageDescriptor, rules *validate.MessageRules) {
	if len(rules.GetCel())+len(rules.GetCelExpression()) > 0 {
		b.report.Warnf(diag.At(message), "the buf.validate rule cel on %s has no equivalent in a schema, and is left out; check it in your controller", message.Name())
	}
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
func (b *builder) exclusive(g oneof) *openapi.Schema {
	var choices []*openapi.Schema
	for _, member := range g.members {
		choices = append(choices, b.isSet(member))
	}
	if !g.required {
		choices = append(choices, &openapi.Schema{Not: &openapi.Schema{AnyOf: slices.Clone(choices)}})
	}
	return &openapi.Schema{OneOf: choices}
}

func (b *builder) isSet(f *fieldInfo) *openapi.Schema {
	s := &openapi.Schema{Required: f.names}
	if len(f.names) > 1 {
		s = hasAny(f.names)
	}
	if b.dialect == scalar.Plain {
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
func (b *builder) excludeAtRoot(root *openapi.Schema, g oneof) {
	var counts, names []string
	for _, member := range g.members {
		name := member.names[0]
		identifier, ok := celIdentifier(name)
		if !ok || !visibleToCEL(root.Properties[name]) {
			b.report.Warnf(g.at, "this oneof is not enforced: at the root that takes CEL, which cannot see %s; move the oneof into spec", name)
			return
		}
		counts = append(counts, fmt.Sprintf("(has(self.%s) ? 1 : 0)", identifier))
		names = append(names, name)
	}
	test := " <= 1"
	demand := "at most"
	if g.required {
		test = " == 1"
		demand = "exactly"
	}
	root.Validations = append(root.Validations, openapi.Validation{
		Rule:    strings.Join(counts, " + ") + test,
		Message: fmt.Sprintf("set %s one of %s", demand, strings.Join(names, ", ")),
	})
}
