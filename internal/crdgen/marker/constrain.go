package marker

import (
	"math"
	"strconv"

	"k8s.io/kube-openapi/pkg/validation/strfmt"

	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/crdgen/openapi"
	"berth.dev/berth/internal/crdgen/scalar"
)

// Constrain applies to s the markers that are keywords of a schema. It warns of
// each that does not fit the schema's type.
func (all Markers) Constrain(s *openapi.Schema, dialect scalar.Dialect, report *diag.Report) {
	for _, m := range all {
		if obstacle := m.constrain(s, dialect); obstacle != "" {
			m.LeaveOut(report, obstacle)
		}
	}
}

func (m Marker) constrain(s *openapi.Schema, dialect scalar.Dialect) (obstacle string) {
	switch m.Name {
	case MinLength, MaxLength, Pattern, Format:
		return m.constrainString(s, dialect)
	case MinItems, MaxItems, UniqueItems:
		return m.constrainList(s)
	case MinProperties, MaxProperties, PreserveUnknown, EmbeddedResource:
		return m.constrainObject(s)
	case MultipleOf:
		return m.constrainMultiple(s)
	case Type:
		if m.Text != s.Type {
			return "the field's protobuf type decides its type in JSON; change that instead"
		}
	case IntOrString:
		if m.Flag && !s.IntOrString {
			return "give the field Kubernetes' type IntOrString instead"
		}
	case Schemaless:
		isOpaque := s.PreserveUnknown && s.Properties == nil
		if m.Flag && !isOpaque {
			return "give the field the type google.protobuf.Struct or Value instead"
		}
	}
	return ""
}

func (m Marker) constrainString(s *openapi.Schema, dialect scalar.Dialect) (obstacle string) {
	switch {
	case m.Name == Format && m.Text == s.Format:
	case s.Type == openapi.Array:
		return "it is for a string; on a list, write +" + elementPrefixes[0] + string(m.Name)
	case s.Type != openapi.String && !s.IntOrString && s.Pattern == "":
		return "it is for a string; remove it"
	case m.Name == MinLength:
		s.MinLength = max(s.MinLength, m.Count)
	case m.Name == MaxLength:
		s.MaxLength = openapi.Smaller(s.MaxLength, m.Count)
	case m.Name == Pattern:
		s.Match(m.Text)
	case s.Type != openapi.String || !strfmt.Default.ContainsName(m.Text):
		return "the server checks no such format here; write a Pattern, or on a string a format such as date-time, email or uri"
	default:
		scalar.LimitFormat(s, m.Text, dialect)
	}
	return ""
}

func (m Marker) constrainList(s *openapi.Schema) (obstacle string) {
	switch {
	case s.Type != openapi.Array:
		return "it is for a repeated field; on a map, write MinProperties or MaxProperties"
	case m.Name == MinItems:
		s.MinItems = max(s.MinItems, m.Count)
	case m.Name == MaxItems:
		s.MaxItems = openapi.Smaller(s.MaxItems, m.Count)
	case m.OnElements:
		return "the server takes no set inside a list; remove it"
	default:
		s.UniqueItems = s.UniqueItems || m.Flag
	}
	return ""
}

func (m Marker) constrainObject(s *openapi.Schema) (obstacle string) {
	switch {
	case m.Name == PreserveUnknown && (s.PreserveUnknown || !m.Flag):
	case s.Type != openapi.Object:
		return "it is for a map or a single message; remove it"
	case m.Name == MinProperties:
		s.MinProperties = max(s.MinProperties, m.Count)
	case m.Name == MaxProperties:
		s.MaxProperties = openapi.Smaller(s.MaxProperties, m.Count)
	case m.Name == PreserveUnknown && s.Element() != nil:
		// A map keeps every key already.
	case m.Name == PreserveUnknown:
		s.PreserveUnknown = true
		s.Additional = nil
	case !s.PreserveUnknown || s.Properties != nil:
		return "it is for a google.protobuf.Struct or a RawExtension; remove it"
	default:
		s.EmbeddedResource = m.Flag
	}
	return ""
}

func (m Marker) constrainMultiple(s *openapi.Schema) (obstacle string) {
	factor, _ := strconv.ParseFloat(m.Text, 64) // readNumber has checked it.
	isWhole := factor == math.Trunc(factor)
	switch {
	case factor <= 0:
		return "write a number above 0"
	case s.Type == openapi.Number, s.Type == openapi.Integer && isWhole:
		s.MultipleOf = openapi.Float(factor)
		return ""
	default:
		return `the server cannot divide a value that may be a string; write an XValidation such as rule="self % 2 == 0"`
	}
}
