package celrule

import (
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/openapi"
)

// Immutable returns the rule that the value which s describes cannot change.
// With a field's name, s is a message and the rule is on that field, which
// may then move from one spelling to another.
func (t *Translator) Immutable(s *openapi.Schema, field protoreflect.Name) ([]Variant, error) {
	byText, err := t.immutable(s, field, false)
	if err != nil {
		return nil, err
	}
	byValue, err := t.immutable(s, field, true)
	if err == nil && byValue.Validation == byText.Validation {
		return []Variant{byText}, nil
	}
	byText.Caveat = "compares values as they are written, so it may refuse what protojson writes back"
	if err != nil {
		byText.Caveat += ": " + err.Error()
		return []Variant{byText}, nil
	}
	return []Variant{byValue, byText}, nil
}

func (t *Translator) immutable(s *openapi.Schema, field protoreflect.Name, byValue bool) (Variant, error) {
	w, self := t.start(s, protovalidate)
	validation := openapi.Validation{Message: "is immutable"}
	now := at(self)
	then := at(before(self))
	if field != "" {
		now, _ = w.field(now, string(field))
		then, _ = w.field(then, string(field))
		validation.FieldPath = "['" + w.spellings(s, string(field))[0] + "']"
	}
	validation.Rule = w.eachPair(now, then, "true", func(a, b location) string {
		isRespelt := strings.TrimPrefix(a.path, "self") != strings.TrimPrefix(b.path, "oldSelf")
		switch {
		case byValue && a.kind() == kindDuration:
			// CEL cannot parse a duration of more than 292 years.
			return "(" + sameText(a, b) + " || " + w.same(a, b) + ")"
		case byValue:
			return w.same(a, b)
		case isRespelt && w.holdsObjects(a):
			// The server's CEL gives the two spellings types that it cannot compare.
			return "false"
		default:
			return sameText(a, b)
		}
	})
	return w.finish(validation)
}

// holdsObjects reports whether a value is a JSON object other than a map, or a collection of such.
func (w *walker) holdsObjects(l location) bool {
	if l.isCollection() {
		l = w.element(l, "")
	}
	return l.schema.Type == openapi.Object
}
