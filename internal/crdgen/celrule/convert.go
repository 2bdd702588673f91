package celrule

import (
	"fmt"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/bufrules"
)

// value finishes an operand: it reads a part of the object as the rule's dialect sees it.
func (w *walker) value(o operand) string {
	switch {
	case !o.isLocated():
		return o.text
	case o.isOptional:
		return w.each(o, "optional.none()", func(l location) string { return "optional.of(" + w.read(l) + ")" })
	default:
		return w.each(o, w.ifAbsent(zeroOf(o.locations[0].Value)), w.read)
	}
}

// ifAbsent gives the result for an absent field. In a marker, reading one is an error.
func (w *walker) ifAbsent(result string) string {
	if w.dialect == kubernetes {
		return mustExist
	}
	return result
}

func (w *walker) read(l location) string {
	if w.dialect == kubernetes {
		return w.readAsKubernetes(l)
	}
	switch l.kind() {
	case kindList:
		item := w.element(l, w.newVariable())
		if converted := w.read(item); converted != item.path {
			return fmt.Sprintf("%s.map(%s, %s)", l.path, item.path, converted)
		}
	case kindMap:
		sample := w.element(l, "value")
		if l.Field.MapKey().Kind() != protoreflect.StringKind || w.read(sample) != sample.path {
			w.fail("the server's CEL cannot convert the whole map %s; use size(), `in`, an index, or a macro such as all()", l.Field.Name())
		}
	case kindMessage:
		w.fail("the server's CEL has no value for a whole message; write the rule on its fields")
	case kindBytes:
		w.fail("the server's CEL cannot decode the bytes of %s; use a rule such as bytes.prefix", l.Field.Name())
	case kindOpaque, kindQuantity:
		w.fail("the server's CEL does not see %s as protobuf does; test only that it is set", l.Field.Name())
	}
	return canonical(l)
}

// canonical reads a scalar as protobuf does, so that all its spellings give one value.
func canonical(l location) string {
	isKey := l.schema == nil
	switch l.kind() {
	case kindBool:
		if isKey {
			return "(" + l.path + ` == "true")`
		}
	case kindInt32:
		if isKey {
			return "int(" + l.path + ")"
		}
	case kindInt64:
		return "int(" + l.path + ")"
	case kindUint32, kindUint64:
		return "uint(" + l.path + ")"
	case kindEnum:
		return fmt.Sprintf("%s[?%s].orValue(int(%[2]s))", nameTable(l.element().Enum()), l.path)
	case kindDuration:
		return "duration(" + l.path + ")"
	case kindTimestamp:
		return "timestamp(" + l.path + ")"
	}
	return l.path
}

// readAsKubernetes gives a value the type that it has in controller-gen's CRDs,
// for which markers are written. A duration and an enum are strings there.
func (w *walker) readAsKubernetes(l location) string {
	switch {
	case l.schema == nil || w.isRaw:
		return l.path
	case l.kind() == kindInt64, l.kind() == kindUint64:
		return "int(" + l.path + ")"
	case l.kind() == kindTimestamp:
		return canonical(l)
	case l.kind() == kindEnum && w.isExact:
		return fmt.Sprintf("%s[?%s].orValue(%[2]s)", numberTable(l.element().Enum()), l.path)
	default:
		return l.path
	}
}

// nameTable returns a CEL map from each name of an enum to its number.
func nameTable(enum protoreflect.EnumDescriptor) string {
	var entries []string
	for i := range enum.Values().Len() {
		value := enum.Values().Get(i)
		entries = append(entries, fmt.Sprintf("%q: %d", value.Name(), value.Number()))
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

// numberTable returns a CEL map from each number of an enum to its first name.
func numberTable(enum protoreflect.EnumDescriptor) string {
	var entries []string
	for i := range enum.Values().Len() {
		value := enum.Values().Get(i)
		if enum.Values().ByNumber(value.Number()) == value {
			entries = append(entries, fmt.Sprintf("%d: %q", value.Number(), value.Name()))
		}
	}
	return "{" + strings.Join(entries, ", ") + "}"
}

// zeroOf returns what protovalidate reads in an absent field.
func zeroOf(v Value) string {
	switch {
	case v.kind() == kindList:
		return "[]"
	case v.kind() == kindMap:
		return "{}"
	case v.Field == nil || v.IsElement || v.isWrapper():
		// An absent wrapper is null, on which nearly every operation is an error.
		return mustExist
	case v.kind() == kindDuration:
		return `duration("0s")`
	case v.kind() == kindTimestamp:
		return `timestamp("1970-01-01T00:00:00Z")`
	case v.Field.Message() != nil:
		return mustExist
	default:
		return bufrules.Literal(v.Field.Default())
	}
}

// isSet is protobuf's has(). A field without presence is set if it is not zero.
func (w *walker) isSet(o operand) string {
	field := o.locations[0].Field
	if w.dialect == kubernetes || field.HasPresence() {
		return w.exists(o)
	}
	return w.each(o, "false", w.isNonZero)
}

func (w *walker) isNonZero(l location) string {
	switch l.kind() {
	case kindList, kindMap, kindString, kindBytes:
		return "(" + l.path + ".size() > 0)"
	case kindBool:
		return canonical(l)
	case kindEnum:
		return "!" + isEnumNumber(l, 0)
	case kindInt32, kindInt64:
		return "(" + canonical(l) + " != 0)"
	case kindUint32, kindUint64:
		return "(" + canonical(l) + " != 0u)"
	case kindFloat:
		return "(" + l.path + " != 0.0)"
	case kindDuration:
		return "(" + canonical(l) + ` != duration("0s"))`
	case kindTimestamp:
		return "(" + canonical(l) + ` != timestamp("1970-01-01T00:00:00Z"))`
	default:
		return "true"
	}
}

// isEnumNumber tests for one value of an enum, which costs far less than a table.
func isEnumNumber(l location, number int64) string {
	var tests []string
	values := l.element().Enum().Values()
	for i := range values.Len() {
		if int64(values.Get(i).Number()) == number {
			tests = append(tests, fmt.Sprintf("%s == %q", l.path, values.Get(i).Name()))
		}
	}
	tests = append(tests, fmt.Sprintf("%s == %d", l.path, number))
	return "(" + strings.Join(tests, " || ") + ")"
}
