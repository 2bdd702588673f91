package leaf

import (
	"math"
	"slices"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// Rules is a field's buf.validate rules. It remembers which were taken, so that
// any other, even one from a later protovalidate, can be reported.
type Rules struct {
	// Required says that the field must be set. NonZero says so for a field
	// that cannot tell unset from zero.
	Required, NonZero bool
	// ZeroPasses exempts the zero value from the other rules.
	ZeroPasses bool

	source *validate.FieldRules
	taken  map[string]bool
}

// NewRules wraps rules, which may be nil.
func NewRules(rules *validate.FieldRules, hasPresence bool) *Rules {
	if rules.GetIgnore() == validate.Ignore_IGNORE_ALWAYS {
		rules = nil
	}
	return &Rules{
		Required:   rules.GetRequired(),
		NonZero:    rules.GetRequired() && !hasPresence,
		ZeroPasses: rules.GetIgnore() == validate.Ignore_IGNORE_IF_ZERO_VALUE && !hasPresence && !rules.GetRequired(),
		source:     rules,
		taken:      map[string]bool{"required": true, "ignore": true},
	}
}

// Group returns the rules for one type, such as "string" or "repeated".
func (r *Rules) Group(name protoreflect.Name) Group {
	source := r.source.ProtoReflect()
	return Group{r, name, source.Get(source.Descriptor().Fields().ByName(name)).Message()}
}

// Unused returns the names of the rules that nothing took, such as "duration.gt".
func (r *Rules) Unused() []string {
	var names []string
	r.source.ProtoReflect().Range(func(group protoreflect.FieldDescriptor, value protoreflect.Value) bool {
		if group.ContainingOneof() == nil {
			names = append(names, string(group.Name()))
			return true
		}
		if len(value.Message().GetUnknown()) > 0 {
			names = append(names, string(group.Name())+".(predefined)")
		}
		value.Message().Range(func(rule protoreflect.FieldDescriptor, value protoreflect.Value) bool {
			if switchedOff := rule.Kind() == protoreflect.BoolKind && !rule.IsList() && !value.Bool(); !switchedOff && rule.Name() != "example" {
				names = append(names, string(group.Name()+"."+rule.Name()))
			}
			return true
		})
		return true
	})
	slices.Sort(names)
	return slices.DeleteFunc(names, func(name string) bool { return r.taken[name] })
}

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

func (g Group) list(rule protoreflect.Name) []protoreflect.Value {
	var values []protoreflect.Value
	if list, ok := g.Take(rule); ok {
		for i := range list.List().Len() {
			values = append(values, list.List().Get(i))
		}
	}
	return values
}

// choices takes `const` and `in`, and returns the values that satisfy both.
func (g Group) choices() (values []protoreflect.Value, limited bool) {
	values = g.list("in")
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
