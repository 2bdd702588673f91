package celrule

import (
	"maps"
	"slices"
	"strings"

	"cel.dev/cel-go/common/types/ref"
	servercel "k8s.io/apiserver/pkg/cel"

	"berth.dev/berth/internal/crdgen/openapi"
)

// operand is what an expression has become. It is either finished text, or a
// part of the object that has not been read yet.
type operand struct {
	text string
	// constant is the value of a literal.
	constant ref.Val
	// locations are where the part may be: one for each way to spell its path.
	// An object has it in one of them at most.
	locations []location
	// isOptional says that the part was selected with `.?`.
	isOptional bool
}

// location is one place in the object's JSON.
type location struct {
	Value
	// guards are the tests that the place exists.
	guards []string
	path   string
	// schema is nil for the key of a map.
	schema *openapi.Schema
}

func text(cel string) operand { return operand{text: cel} }

func at(l location) operand {
	l.guards = nil
	return operand{locations: []location{l}}
}

func (o operand) isLocated() bool { return o.locations != nil }

// is reports whether the operand is a part of the object, of one of the kinds.
func (o operand) is(kinds ...kind) bool {
	return o.isLocated() && slices.Contains(kinds, o.locations[0].kind())
}

// mustExist is the `absent` of an operand whose absence is an error.
const mustExist = ""

// each reads an operand wherever it is, and gives `absent` if it is nowhere.
func (w *walker) each(o operand, absent string, read func(location) string) string {
	result := absent
	for _, l := range slices.Backward(o.locations) {
		if w.isTooLong(result) {
			return "false"
		}
		guard := strings.Join(l.guards, " && ")
		present := read(l)
		switch {
		case guard == "" || result == mustExist:
			result = present
		case present == "true" && result == "false":
			result = "(" + guard + ")"
		case result == "false":
			result = "(" + guard + " && " + present + ")"
		case result == "true":
			result = "(!(" + guard + ") || " + present + ")"
		default:
			result = "(" + guard + " ? " + present + " : " + result + ")"
		}
	}
	return result
}

// exists tests that an object has the operand, even as a zero.
func (w *walker) exists(o operand) string {
	var tests []string
	for _, l := range o.locations {
		if l.guards == nil {
			return "true"
		}
		tests = append(tests, strings.Join(l.guards, " && "))
	}
	return "(" + strings.Join(tests, " || ") + ")"
}

// mostLocations bounds the spellings of one path, which double at each step.
const mostLocations = 32

// field selects a field of a message. It returns false if the schema has none of that name.
func (w *walker) field(message operand, name string) (operand, bool) {
	selected := operand{isOptional: message.isOptional}
	for _, parent := range message.locations {
		for _, property := range w.spellings(parent.schema, name) {
			identifier, ok := servercel.Escape(property)
			if !ok {
				w.fail("the server's CEL cannot spell the property %q; give the field another json_name", property)
			}
			path := parent.path + "." + identifier
			schema := parent.schema.Properties[property]
			w.reveal(schema)
			selected.locations = append(selected.locations, location{
				Value:  w.Values[schema],
				guards: append(slices.Clip(parent.guards), "has("+path+")"),
				path:   path,
				schema: schema,
			})
		}
	}
	if len(selected.locations) > mostLocations {
		w.fail("the path to %s has too many spellings; move the rule nearer to that field", name)
		selected.locations = selected.locations[:1]
	}
	return selected, selected.isLocated()
}

// spellings returns the properties of a field, the usual one first. A marker may
// name the field as JSON does.
func (w *walker) spellings(message *openapi.Schema, name string) []string {
	var usual, others []string
	for _, property := range slices.Sorted(maps.Keys(message.Properties)) {
		value := w.Values[message.Properties[property]]
		if value.Field == nil {
			continue
		}
		isJSONName := property == name || value.Field.JSONName() == name
		switch {
		case string(value.Field.Name()) != name && (w.dialect != kubernetes || !isJSONName):
		case value.IsOtherSpelling:
			others = append(others, property)
		default:
			usual = append(usual, property)
		}
	}
	if w.oneSpelling && usual != nil && others != nil {
		w.skippedSpelling = true
		if slices.Contains(others, name) {
			return []string{name}
		}
		return usual
	}
	return append(usual, others...)
}

// element returns the place of one item or value of a collection.
func (w *walker) element(collection location, path string) location {
	schema := collection.schema.Element()
	return location{Value: w.Values[schema], guards: collection.guards, path: path, schema: schema}
}

// key returns the place of one key of a map.
func key(collection location, path string) location {
	return location{Value: Value{Field: collection.Field.MapKey(), IsElement: true}, path: path}
}

// reveal makes sure that the server's CEL can see a value. It sees none without
// a type, so a float or a Quantity must give up some of its forms.
func (w *walker) reveal(s *openapi.Schema) {
	if s.HasType() {
		return
	}
	if element := s.Element(); element != nil {
		w.reveal(element)
		return
	}
	switch w.Values[s].kind() {
	case kindFloat:
		w.reveals[s] = openapi.Number
	case kindQuantity:
		w.reveals[s] = IntOrString
	default:
		w.fail("the server's CEL cannot see a value that may be any JSON, such as a google.protobuf.Value; use a Struct or a message")
	}
}
