package bufrules

import (
	"math"
	"slices"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Group is the rules for one type.
type Group struct {
	rules   *Rules
	name    protoreflect.Name
	message protoreflect.Message
}

// Exists reports whether the field has rules of this type.
func (g Group) Exists() bool { return g.message.IsValid() }

// Peek returns a rule's value, if it is set.
func (g Group) Peek(rule protoreflect.Name) (protoreflect.Value, bool) {
	field := g.message.Descriptor().Fields().ByName(rule)
	if field == nil || !g.message.Has(field) {
		return protoreflect.Value{}, false
	}
	return g.message.Get(field), true
}

// Take is Peek for a rule that the caller will express.
func (g Group) Take(rule protoreflect.Name) (protoreflect.Value, bool) {
	g.rules.taken[string(g.name+"."+rule)] = true
	return g.Peek(rule)
}

// Chosen returns the name of the rule that is set in one of the group's oneofs, or "".
func (g Group) Chosen(oneof protoreflect.Name) protoreflect.Name {
	declared := g.message.Descriptor().Oneofs().ByName(oneof)
	if declared == nil || g.message.WhichOneof(declared) == nil {
		return ""
	}
	return g.message.WhichOneof(declared).Name()
}

// Flag takes a boolean rule.
func (g Group) Flag(rule protoreflect.Name) bool {
	value, ok := g.Take(rule)
	return ok && value.Bool()
}

// Bounds takes a pair of size rules. A missing maximum is nil.
func (g Group) Bounds(minRule, maxRule protoreflect.Name) (least int64, most *int64) {
	// No object comes near this, and it leaves room for arithmetic.
	const largest = math.MaxInt32
	if value, ok := g.Take(minRule); ok {
		least = int64(min(value.Uint(), largest))
	}
	if value, ok := g.Take(maxRule); ok {
		most = new(int64(min(value.Uint(), largest)))
	}
	return least, most
}

// List takes a repeated rule, such as `not_in`.
func (g Group) List(rule protoreflect.Name) []protoreflect.Value {
	list, ok := g.Take(rule)
	if !ok {
		return nil
	}
	var values []protoreflect.Value
	for i := range list.List().Len() {
		values = append(values, list.List().Get(i))
	}
	return values
}

// Choices takes `const` and `in`, and returns the values that satisfy both.
// With neither rule, limited is false.
func (g Group) Choices() (values []protoreflect.Value, limited bool) {
	values = g.List("in")
	constant, ok := g.Take("const")
	switch {
	case !ok:
		return values, values != nil
	case values == nil || slices.ContainsFunc(values, constant.Equal):
		return []protoreflect.Value{constant}, true
	default:
		return nil, true
	}
}

// Elements takes the rules for the "items" of a list, or for the "keys" or "values" of a map.
func (g Group) Elements(name protoreflect.Name) *Rules {
	var rules *validate.FieldRules
	if nested, ok := g.Take(name); ok {
		rules = nested.Message().Interface().(*validate.FieldRules)
	}
	elements := New(rules, false)
	// An element is always present, so protovalidate lets a required one be zero.
	elements.NonZero = false
	return elements
}

// names lists the rules of the group that restrict a value.
func (g Group) names() []string {
	var names []string
	if len(g.message.GetUnknown()) > 0 {
		names = append(names, string(g.name)+".(predefined)")
	}
	g.message.Range(func(rule protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		isFlag := rule.Kind() == protoreflect.BoolKind && !rule.IsList()
		switchedOff := isFlag && !value.Bool()
		if !switchedOff && rule.Name() != "example" {
			names = append(names, string(g.name+"."+rule.Name()))
		}
		return true
	})
	return names
}
