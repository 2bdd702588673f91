package crdgen

import (
	"fmt"
	"slices"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/apiserver"
	"berth.dev/berth/internal/crdgen/bufrules"
	"berth.dev/berth/internal/crdgen/celrule"
	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/crdgen/marker"
	"berth.dev/berth/internal/crdgen/openapi"
	"berth.dev/berth/internal/crdgen/scalar"
)

// These order the rules for the server's CEL budget.
const (
	// A oneof at the root and IMMUTABLE come first, as no keyword can stand in for them.
	priorityStructure = iota
	priorityValue
	// priorityOtherSpelling is added below a field's other spelling.
	priorityOtherSpelling
)

// queue holds a rule for x-kubernetes-validations until the schema is finished.
func (b *builder) queue(rule apiserver.Rule, p fieldPath) {
	if p.choseOther {
		rule.Priority += priorityOtherSpelling
	}
	switch {
	case b.dialect == scalar.Plain:
		b.report.Warnf(rule.At, "%s is left out: it takes CEL, which a values schema does not have; check it in a template", rule.Name)
	case b.forServer():
		b.rules = append(b.rules, rule)
	}
}

// owner is the field or message that a rule is written on.
type owner struct {
	name protoreflect.Name
	at   diag.Position
}

func (b *builder) queueMessageRules(s *openapi.Schema, message protoreflect.MessageDescriptor, info *messageInfo, p fieldPath) {
	if p.depth == 0 {
		b.translator.Values[s] = celrule.Value{Root: message}
	}
	if len(info.expressions) > 0 {
		b.queueExpressions(s, info.expressions, owner{message.Name(), annotation.AtMessageOption(message, validate.E_Message)}, false, p)
	}
	b.queueMarkers(s, info.markers, p)
}

func (b *builder) queueFieldRules(s, element *openapi.Schema, f *fieldInfo, p fieldPath) {
	if len(f.expressions)+len(f.elementExpressions)+len(f.keyExpressions) > 0 {
		field := owner{f.Name(), annotation.AtOption(f.FieldDescriptor, validate.E_Field)}
		b.queueExpressions(s, f.expressions, field, false, p)
		b.queueExpressions(element, f.elementExpressions, field, false, p)
		b.queueExpressions(s, f.keyExpressions, field, true, p)
	}
	b.queueMarkers(s, f.markers, p)
	b.queueMarkers(element, f.elementMarkers, p)
}

func (b *builder) queueExpressions(s *openapi.Schema, expressions []bufrules.Expression, on owner, onKeys bool, p fieldPath) {
	for _, expression := range expressions {
		name := expression.Name
		if expression.ID != "" {
			name += fmt.Sprintf(" %q", expression.ID)
		}
		b.queue(apiserver.Rule{
			Schema:   s,
			At:       on.at,
			Name:     fmt.Sprintf("the buf.validate rule %s on %s", name, on.name),
			Bounds:   apiserver.RuleBounds,
			Priority: priorityValue,
			Variants: func() ([]celrule.Variant, error) { return b.translator.Protovalidate(s, expression, onKeys) },
		}, p)
	}
}

func (b *builder) queueMarkers(s *openapi.Schema, markers marker.Markers, p fieldPath) {
	for _, m := range markers.Named(marker.XValidation) {
		if slices.Contains(p.ignoredMessages, m.Validation.Message) {
			continue
		}
		b.queue(apiserver.Rule{
			Schema:   s,
			At:       m.At,
			Name:     "the marker " + m.Written,
			Bounds:   apiserver.MarkerBounds,
			Priority: priorityValue,
			Variants: func() ([]celrule.Variant, error) { return b.translator.Marker(s, m.Validation) },
		}, p)
	}
}
