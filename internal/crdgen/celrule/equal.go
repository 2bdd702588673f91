package celrule

import (
	"fmt"
	"slices"
	"strings"

	"cel.dev/cel-go/common/types"
	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/openapi"
)

// equals rewrites `a == b`.
func (w *walker) equals(a, b operand) string {
	if b.isLocated() && !a.isLocated() {
		return w.equals(b, a)
	}
	if w.comparesParts(a, b) {
		if w.dialect == kubernetes {
			return w.eachPair(a, b, mustExist, w.same)
		}
		return w.sameField(a, b)
	}
	if !a.isLocated() || a.isOptional {
		return "(" + w.value(a) + " == " + w.value(b) + ")"
	}
	first := a.locations[0]
	if number, ok := w.enumConstant(first, b); ok {
		isDefault := !first.IsElement && int64(first.Field.Default().Enum()) == number
		return w.each(a, w.ifAbsent(fmt.Sprint(isDefault)), func(l location) string { return isEnumNumber(l, number) })
	}
	if w.dialect == protovalidate && first.isWrapper() && !first.isCollection() {
		// An absent wrapper is null.
		if b.constant == types.NullValue {
			return "(!" + w.exists(a) + ")"
		}
		return w.each(a, "false", func(l location) string { return "(" + w.read(l) + " == " + w.value(b) + ")" })
	}
	return "(" + w.value(a) + " == " + w.value(b) + ")"
}

// comparesParts reports whether a and b are parts of the object, of one type,
// that take more than `==` on their values.
func (w *walker) comparesParts(a, b operand) bool {
	if !a.isLocated() || !b.isLocated() || a.isOptional || b.isOptional {
		return false
	}
	if !b.is(a.locations[0].kind()) {
		return false
	}
	if w.dialect == kubernetes {
		return w.isExact
	}
	return a.is(kindMessage, kindList, kindMap, kindBytes, kindOpaque)
}

// enumConstant returns the number that other stands for, if l is an enum and other a constant.
func (w *walker) enumConstant(l location, other operand) (int64, bool) {
	if l.kind() != kindEnum {
		return 0, false
	}
	switch constant := other.constant.(type) {
	case types.Int:
		return int64(constant), w.dialect == protovalidate
	case types.String:
		if value := l.element().Enum().Values().ByName(protoreflect.Name(constant)); value != nil {
			return int64(value.Number()), w.isExact
		}
	}
	return 0, false
}

// eachPair compares a and b wherever each is. If either is absent it gives `absent`.
func (w *walker) eachPair(a, b operand, absent string, compare func(a, b location) string) string {
	return w.each(a, absent, func(left location) string {
		return w.each(b, absent, func(right location) string { return compare(left, right) })
	})
}

// sameField compares two fields, of which either may be absent.
func (w *walker) sameField(a, b operand) string {
	first := a.locations[0]
	hasZero := first.Field != nil && !first.Field.HasPresence() && !first.IsElement
	if hasZero && !a.is(kindList, kindMap, kindBytes) {
		zero := zeroOf(first.Value)
		return "(" + w.each(a, zero, canonical) + " == " + w.each(b, zero, canonical) + ")"
	}
	isSet := w.exists
	if hasZero {
		isSet = func(o operand) string { return w.each(o, "false", w.isNonZero) }
	}
	return "(" + isSet(a) + " == " + isSet(b) + " && " + w.eachPair(a, b, "true", w.same) + ")"
}

// same compares two values as protobuf does: 1 is "1", and a zero is an absent field.
func (w *walker) same(a, b location) string {
	switch a.kind() {
	case kindOpaque:
		return sameOpaque(a, b)
	case kindMessage:
		return w.sameMessage(a, b)
	case kindList, kindMap:
		return w.sameCollection(a, b)
	case kindBytes:
		const plain = `.replace("=", "").replace("-", "+").replace("_", "/")`
		return "(" + a.path + plain + " == " + b.path + plain + ")"
	case kindQuantity:
		return fmt.Sprintf("(quantity(string(%s)).compareTo(quantity(string(%s))) == 0)", a.path, b.path)
	default:
		return "(" + canonical(a) + " == " + canonical(b) + ")"
	}
}

// sameOpaque compares two values that have no fields in the schema. The server's
// CEL gives each object a type of its own, unless both are under one name.
func sameOpaque(a, b location) string {
	if a.schema == b.schema || a.schema.Type != openapi.Object {
		return sameText(a, b)
	}
	// A list of one item has a known size, and so the comparison a known cost.
	return "([dyn(" + a.path + ")] == [dyn(" + b.path + ")])"
}

// sameText compares two values as they are written.
func sameText(a, b location) string { return "(" + a.path + " == " + b.path + ")" }

func (w *walker) sameMessage(a, b location) string {
	var tests []string
	for _, name := range w.fieldNames(a.schema) {
		left, _ := w.field(at(a), name)
		right, ok := w.field(at(b), name)
		if !ok {
			return w.fail("it compares a message with one below a cut; raise recursion-depth or max-depth").text
		}
		tests = append(tests, w.sameField(left, right))
		if w.isTooLong(strings.Join(tests, "")) {
			break
		}
	}
	if tests == nil {
		// The message is empty, or below a cut.
		return sameOpaque(a, b)
	}
	return "(" + strings.Join(tests, " && ") + ")"
}

// fieldNames returns the proto names of the fields in a message's schema, sorted.
func (w *walker) fieldNames(message *openapi.Schema) []string {
	var names []string
	for _, property := range message.Properties {
		if field := w.Values[property].Field; field != nil {
			names = append(names, string(field.Name()))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (w *walker) sameCollection(a, b location) string {
	position := w.newVariable()
	left := w.element(a, w.newVariable())
	right := w.element(b, b.path+"["+position+"]")
	test := w.same(left, right)
	if test == sameText(left, right) {
		return sameText(a, b)
	}
	if a.kind() == kindMap {
		test = position + " in " + b.path + " && " + test
	}
	test = fmt.Sprintf("(%s.size() == %s.size() && %[1]s.all(%[3]s, %[4]s, %[5]s))", a.path, b.path, position, left.path, test)
	if a.schema.ListType == "set" || a.schema.ListType == "map" {
		// The server's own comparison of these takes the items in any order.
		return "(" + sameText(a, b) + " || " + test + ")"
	}
	return test
}
