// Package bufrules reads a field's buf.validate rules, and remembers which of
// them a schema has expressed. Any other rule, even one from a later
// protovalidate, can then be reported.
//
// Rules (rules.go) is all the rules of one value. Group (group.go) is those for
// one type, such as `string` or `repeated`.
package bufrules

import (
	"slices"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Rules is the buf.validate rules of a field, or of its items, keys or values.
type Rules struct {
	// Required says that the field must be set.
	Required bool
	// NonZero says so for a field that cannot tell unset from zero.
	NonZero bool
	// ZeroPasses exempts the zero value from the other rules.
	ZeroPasses bool

	source *validate.FieldRules
	taken  map[string]bool
}

// New wraps rules, which may be nil.
func New(rules *validate.FieldRules, hasPresence bool) *Rules {
	if rules.GetIgnore() == validate.Ignore_IGNORE_ALWAYS {
		rules = nil
	}
	required := rules.GetRequired()
	ignoresZero := rules.GetIgnore() == validate.Ignore_IGNORE_IF_ZERO_VALUE
	return &Rules{
		Required:   required,
		NonZero:    required && !hasPresence,
		ZeroPasses: ignoresZero && !hasPresence && !required,
		source:     rules,
		taken:      map[string]bool{"required": true, "ignore": true},
	}
}

// Group returns the rules for one type, such as "string" or "repeated".
func (r *Rules) Group(name protoreflect.Name) Group {
	source := r.source.ProtoReflect()
	field := source.Descriptor().Fields().ByName(name)
	return Group{rules: r, name: name, message: source.Get(field).Message()}
}

// Unused returns the names of the rules that nothing took, such as "duration.gt".
func (r *Rules) Unused() []string {
	var names []string
	r.source.ProtoReflect().Range(func(field protoreflect.FieldDescriptor, _ protoreflect.Value) bool {
		// The groups are the members of a oneof.
		if field.ContainingOneof() == nil {
			names = append(names, string(field.Name()))
		} else {
			names = append(names, r.Group(field.Name()).names()...)
		}
		return true
	})
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return r.taken[name] })
}
