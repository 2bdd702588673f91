package celrule

import (
	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/crdgen/openapi"
)

// Immutable returns the rule that the value which s describes cannot change.
// With a field's name, s is a message and the rule is on that field, which
// may then move from one spelling to another.
func (t *Translator) Immutable(s *openapi.Schema, field protoreflect.Name) ([]Variant, error) {
	asText, err := t.immutable(s, field, (*walker).sameAsText)
	if err != nil {
		return nil, err
	}
	asValue, err := t.immutable(s, field, (*walker).same)
	if err == nil && asValue.Validation == asText.Validation {
		return []Variant{asText}, nil
	}
	asText.Caveat = "compares values as they are written, so it may refuse what protojson writes back"
	if err != nil {
		asText.Caveat += ": " + err.Error()
		return []Variant{asText}, nil
	}
	textFirst, err := t.immutable(s, field, (*walker).sameAsTextOrValue)
	if err != nil || textFirst.Validation == asValue.Validation {
		return []Variant{asValue, asText}, nil
	}
	return []Variant{textFirst, asValue, asText}, nil
}

func (t *Translator) immutable(s *openapi.Schema, field protoreflect.Name, compare func(w *walker, now, then location) string) (Variant, error) {
	w, self := t.start(s, protovalidate)
	validation := openapi.Validation{Message: "is immutable"}
	now := at(self)
	then := at(before(self))
	if field != "" {
		now, _ = w.field(now, string(field))
		then, _ = w.field(then, string(field))
		validation.FieldPath = "['" + w.spellings(s, string(field))[0] + "']"
	}
	validation.Rule = w.eachPair(now, then, "true", func(a, b location) string { return compare(w, a, b) })
	return w.finish(validation)
}

func (w *walker) sameAsText(now, then location) string {
	if now.schema != then.schema && w.holdsObjects(now) {
		// The server's CEL gives the two spellings types that it cannot compare.
		return "false"
	}
	return sameText(now, then)
}

// sameAsTextOrValue lets an unchanged value pass where reading it could fail: a
// large one by the server's limit on one run of a rule, and a duration by its 292 years.
func (w *walker) sameAsTextOrValue(now, then location) string {
	asText := w.sameAsText(now, then)
	mayFail := at(now).is(kindBytes, kindDuration, kindList, kindMap, kindMessage)
	if !mayFail || asText == "false" {
		return w.same(now, then)
	}
	return "(" + asText + " || " + w.same(now, then) + ")"
}

// holdsObjects reports whether a value is a JSON object other than a map, or a collection of such.
func (w *walker) holdsObjects(l location) bool {
	if l.isCollection() {
		l = w.element(l, "")
	}
	return l.schema.Type == openapi.Object
}
