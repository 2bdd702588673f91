// Package bufrules reads a field's buf.validate rules, and remembers which of
// them a schema has expressed. Any other rule, even one from a later
// protovalidate, can then be reported.
//
// Rules (rules.go) is all the rules of one value. Group (group.go) is those for
// one type, such as `string` or `repeated`. What only CEL can say is an
// Expression (expression.go, with its constants in literal.go). Library
// (library.go) resolves predefined rules, and tries rules on a zero.
package bufrules

import (
	"slices"
	"strings"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Rules is the buf.validate rules of a field, or of its items, keys or values.
type Rules struct {
	// Ignored says that no rule holds, not even inside a message.
	Ignored bool
	// Required says that the field must be set.
	Required bool
	// NonZero says so for a field that cannot tell unset from zero.
	NonZero bool
	// ZeroPasses exempts the zero value from the other rules.
	ZeroPasses bool

	source *validate.FieldRules
	taken  map[string]bool
	// generated is the CEL that standard rules have asked for.
	generated []Expression
}

// New wraps rules, which may be nil.
func New(rules *validate.FieldRules, hasPresence bool) *Rules {
	ignored := rules.GetIgnore() == validate.Ignore_IGNORE_ALWAYS
	if ignored {
		rules = nil
	}
	required := rules.GetRequired()
	ignoresZero := rules.GetIgnore() == validate.Ignore_IGNORE_IF_ZERO_VALUE
	return &Rules{
		Ignored:    ignored,
		Required:   required,
		NonZero:    required && !hasPresence,
		ZeroPasses: ignoresZero && !hasPresence && !required,
		source:     rules,
		taken:      map[string]bool{"required": true, "ignore": true},
	}
}

// Exist reports whether there are any rules.
func (r *Rules) Exist() bool { return r.source != nil }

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

// Obstacle says why a schema cannot hold a rule that Unused names, and what to do instead.
func Obstacle(name string) string {
	switch {
	case name == "timestamp.lt_now", name == "timestamp.gt_now", name == "timestamp.within":
		return "the server's CEL has no clock; check it in your controller"
	case name == "bytes.pattern":
		return "the server cannot decode base64; use a string, or check it in your controller"
	case name == "string.pattern":
		return "its pattern does not compile, or the field is no string; write it in the RE2 syntax of Go"
	case strings.HasPrefix(name, "float."), strings.HasPrefix(name, "double."):
		return "the field has another type, or the bound is beyond the int64 that the server compares; use the field's own type and a smaller bound"
	default:
		return "it is for another type of field, or is newer than this program; use the rules of the field's own type, or check it in your controller"
	}
}
