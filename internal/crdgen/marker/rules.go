package marker

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/crdgen/bufrules"
	"berth.dev/berth/internal/crdgen/diag"
)

// Narrow adds the bounds and the choices among the markers to a value's
// buf.validate rules. They then hold in each of the value's JSON forms, such as
// a 64-bit integer in a string. The field describes one scalar, or is nil.
func (all Markers) Narrow(rules *bufrules.Rules, field protoreflect.FieldDescriptor, report *diag.Report) {
	if all.boundsCross() {
		report.Errorf(all.Last(Minimum).At, "Minimum is above Maximum, so no value fits; swap them")
		return
	}
	for _, name := range []Name{Minimum, Maximum, Enum} {
		m := all.Last(name)
		if m == nil {
			continue
		}
		if !m.fits(field) {
			m.LeaveOut(report, "it does not fit this type; on a list, write +"+elementPrefixes[0]+string(name))
			continue
		}
		group := protoreflect.Name(field.Kind().String())
		rule, values, err := all.ruleOf(*m, field)
		if err == nil {
			err = rules.Add(group, rule, values)
		}
		switch {
		case errors.Is(err, bufrules.ErrTaken):
			m.LeaveOut(report, "buf.validate has a rule of the same kind here; keep one of them")
		case err != nil:
			report.Errorf(m.At, "the marker %s cannot be read: %v", m.Written, err)
		}
	}
}

func (all Markers) boundsCross() bool {
	if all.Last(Minimum) == nil || all.Last(Maximum) == nil {
		return false
	}
	// readNumber has checked both.
	low, _ := strconv.ParseFloat(all.Last(Minimum).Text, 64)
	high, _ := strconv.ParseFloat(all.Last(Maximum).Text, 64)
	return low > high
}

func (m Marker) fits(field protoreflect.FieldDescriptor) bool {
	if field == nil {
		return false
	}
	switch field.Kind() {
	case protoreflect.BoolKind, protoreflect.BytesKind:
		return false
	case protoreflect.StringKind, protoreflect.EnumKind:
		return m.Name == Enum
	default:
		return true
	}
}

// ruleOf returns a marker as a buf.validate rule, with its values in protobuf's text format.
func (all Markers) ruleOf(m Marker, field protoreflect.FieldDescriptor) (rule protoreflect.Name, values []string, err error) {
	switch {
	case m.Name == Minimum && all.Flag(ExclusiveMinimum):
		return "gt", []string{m.Text}, nil
	case m.Name == Minimum:
		return "gte", []string{m.Text}, nil
	case m.Name == Maximum && all.Flag(ExclusiveMaximum):
		return "lt", []string{m.Text}, nil
	case m.Name == Maximum:
		return "lte", []string{m.Text}, nil
	}
	for _, choice := range m.List {
		value, err := choiceOf(field, choice)
		if err != nil {
			return "", nil, err
		}
		values = append(values, value)
	}
	return "in", values, nil
}

func choiceOf(field protoreflect.FieldDescriptor, choice string) (string, error) {
	if field.Kind() == protoreflect.StringKind {
		return strconv.Quote(choice), nil
	}
	if number.MatchString(choice) {
		return choice, nil
	}
	if field.Enum() == nil {
		return "", fmt.Errorf("%q is no number; write the values as in 1;2", choice)
	}
	var names []string
	for i := range field.Enum().Values().Len() {
		value := field.Enum().Values().Get(i)
		if string(value.Name()) == choice {
			return fmt.Sprint(value.Number()), nil
		}
		names = append(names, string(value.Name()))
	}
	return "", fmt.Errorf("%s has no value %q%s", field.Enum().Name(), choice, suggest.Hint(strings.ToUpper(choice), names))
}
