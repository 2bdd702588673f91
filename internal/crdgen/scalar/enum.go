package scalar

import (
	"math/big"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/bufrules"
	"berth.dev/berth/internal/crdgen/intset"
	"berth.dev/berth/internal/crdgen/openapi"
)

// EnumNames returns the names of an enum field's values that pass the rules.
func EnumNames(field protoreflect.FieldDescriptor, rules *bufrules.Rules) []string {
	names, _ := value{field: field, rules: rules}.enumMembers()
	return names
}

// enum does without the `enum` keyword on a server, which compares after
// converting, and so takes 65 for "A".
func (v value) enum() *openapi.Schema {
	names, numbers := v.enumMembers()
	if v.dialect == Plain {
		s := &openapi.Schema{Type: openapi.String}
		limitStrings(s, names)
		return s
	}
	s := &openapi.Schema{IntOrString: true}
	s.Match("^(" + strings.Join(names, "|") + ")$")
	if names == nil {
		s.MinLength = 1 // The pattern matches only "", so no string is left.
	}
	limitNumbers(s, numbers)
	return s
}

// enumMembers returns the names and the numbers that pass the rules.
func (v value) enumMembers() (names []string, numbers intset.Set) {
	numbers = v.allowed(intset.Signed(32))
	var declared []*big.Int
	values := v.field.Enum().Values()
	for i := range values.Len() {
		number := big.NewInt(int64(values.Get(i).Number()))
		if numbers.Has(number) {
			names = append(names, string(values.Get(i).Name()))
			declared = append(declared, number)
		}
	}
	definedOnly := v.typeRules().Flag("defined_only")
	isOpen := v.dialect == Permissive && !v.field.Enum().IsClosed()
	if definedOnly || !isOpen {
		numbers = intset.Of(declared...)
	}
	return names, numbers
}
