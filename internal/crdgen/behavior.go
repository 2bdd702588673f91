package crdgen

import (
	"strings"

	"google.golang.org/genproto/googleapis/api/annotations"
	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/apiserver"
	"berth.dev/berth/internal/crdgen/celrule"
	"berth.dev/berth/internal/crdgen/openapi"
)

// applyBehaviors handles google.api.field_behavior, apart from REQUIRED. The
// behaviors not named here describe a field without restricting it.
func (b *builder) applyBehaviors(parent *openapi.Schema, f *fieldInfo, p fieldPath) {
	if !b.forServer() {
		return
	}
	for _, behavior := range f.Behaviors {
		leaveOut := func(why string) {
			b.report.Warnf(annotation.AtOption(f.FieldDescriptor, annotations.E_FieldBehavior), "field_behavior %s on %s is left out: %s", behavior, f.Name(), why)
		}
		switch behavior {
		case annotations.FieldBehavior_IMMUTABLE:
			b.makeImmutable(parent, f, p)
		case annotations.FieldBehavior_OUTPUT_ONLY:
			if top, _, _ := strings.Cut(p.name, "."); top != "status" {
				leaveOut("clients can write any field outside status")
			}
		case annotations.FieldBehavior_INPUT_ONLY:
			leaveOut("the server returns every field that it stores")
		}
	}
}

// makeImmutable adds a transition rule. Only the message sees a field move from
// one spelling to another, so with several the rule goes there.
func (b *builder) makeImmutable(parent *openapi.Schema, f *fieldInfo, p fieldPath) {
	s := parent.Properties[f.names[0]]
	var field protoreflect.Name
	if len(spellingsIn(parent, f)) > 1 {
		s = parent
		field = f.Name()
	}
	b.queue(apiserver.Rule{
		Schema:   s,
		At:       annotation.AtOption(f.FieldDescriptor, annotations.E_FieldBehavior),
		Name:     "field_behavior IMMUTABLE on " + string(f.Name()),
		Bounds:   apiserver.RuleBounds,
		Priority: priorityStructure,
		Variants: func() ([]celrule.Variant, error) { return b.translator.Immutable(s, field) },
	}, p)
}
