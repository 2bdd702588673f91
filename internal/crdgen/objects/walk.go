package objects

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/base/suggest"
	"berth.dev/berth/internal/crdgen"
	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/diag"
	"berth.dev/berth/internal/crdgen/scalar"
)

// walker checks one object and strips it. protojson stops at its first fault
// and knows no YAML positions, so the walker follows the structure itself and
// asks protojson about each value.
type walker struct {
	*validator
	file, object string
}

func (w walker) fail(node *yaml.Node, path, format string, args ...any) {
	where := w.object
	if path != "" {
		where += ": " + strings.TrimPrefix(path, ".")
	}
	w.report.Errorf(diag.Position{File: w.file, Line: node.Line, Column: node.Column}, "%s: %s", where, fmt.Sprintf(format, args...))
}

// message checks a mapping against a message, and passes over the keys in others.
func (w walker) message(node *yaml.Node, message protoreflect.MessageDescriptor, path string, others ...string) {
	if node.Kind != yaml.MappingNode {
		w.fail(node, path, "expected an object (%s)", message.FullName())
		return
	}
	seen := usage{keys: map[protoreflect.FullName]string{}, set: map[protoreflect.FullName]string{}}
	keep(node, func(key, value *yaml.Node) bool {
		name := keyAsJSON(key)
		if path == "" && crdgen.IsEnvelope(name) || slices.Contains(others, name) {
			return true
		}
		field := w.findField(message, name)
		if field == nil {
			w.unknown(key, name, message, path)
			return name != crdgen.FakeMergeKey
		}
		isSet := !isNull(value) || scalar.TakesNull(field) && !field.IsList()
		if conflict := seen.add(field, name, isSet); conflict != "" {
			w.fail(key, path+"."+name, "%s", conflict)
		}
		if isSet {
			w.field(value, field, path+"."+name)
		}
		return !annotation.OfField(field).ClientOnly
	})
	for _, name := range seen.missing(message) {
		if path != "" || name != "status" && !crdgen.IsEnvelope(crdgen.JSONName(name)) {
			w.fail(node, path, "the required field %s is missing", name)
		}
	}
}

func (w walker) findField(message protoreflect.MessageDescriptor, name string) protoreflect.FieldDescriptor {
	if inner, ok := strings.CutPrefix(name, "["); ok && strings.HasSuffix(inner, "]") {
		extension, err := w.types.FindExtensionByName(protoreflect.FullName(strings.TrimSuffix(inner, "]")))
		if err != nil || extension.TypeDescriptor().ContainingMessage().FullName() != message.FullName() {
			return nil
		}
		return extension.TypeDescriptor()
	}
	if field := message.Fields().ByJSONName(name); field != nil {
		return field
	}
	return message.Fields().ByTextName(name)
}

func (w walker) unknown(key *yaml.Node, name string, message protoreflect.MessageDescriptor, path string) {
	for i := range message.ReservedNames().Len() {
		if reserved := string(message.ReservedNames().Get(i)); name == reserved || name == crdgen.JSONName(reserved) {
			return
		}
	}
	var known []string
	for i := range message.Fields().Len() {
		known = append(known, message.Fields().Get(i).TextName(), message.Fields().Get(i).JSONName())
	}
	switch {
	case name == crdgen.FakeMergeKey:
	case name != key.Value:
		w.fail(key, path+"."+key.Value, "kubectl reads this key as %s; put it in quotes", name)
	default:
		w.fail(key, path+"."+name, "%s has no such field%s", message.Name(), suggest.Hint(name, known))
	}
}

func (w walker) field(node *yaml.Node, field protoreflect.FieldDescriptor, path string) {
	switch {
	case field.IsList() && node.Kind != yaml.SequenceNode:
		w.fail(node, path, "expected a list")
	case field.IsMap() && node.Kind != yaml.MappingNode:
		w.fail(node, path, "expected a map")
	case field.IsList():
		for i, item := range node.Content {
			w.value(item, field, fmt.Sprintf("%s[%d]", path, i))
		}
	case field.IsMap():
		w.entries(node, field, path)
	default:
		w.value(node, field, path)
	}
}

func (w walker) entries(node *yaml.Node, field protoreflect.FieldDescriptor, path string) {
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		name := keyAsJSON(pair[0])
		at := fmt.Sprintf("%s[%q]", path, name)
		switch key, ok := canonicalKey(field.MapKey(), name); {
		case !ok:
			w.fail(pair[0], at, "expected a key that is %s", expectation(field.MapKey()))
		case seen[key]:
			w.fail(pair[0], at, "an earlier key means the same; remove one")
		default:
			seen[key] = true
		}
		w.value(pair[1], field.MapValue(), at)
	}
}

// value checks a singular field, an item of a list or a value of a map.
func (w walker) value(node *yaml.Node, field protoreflect.FieldDescriptor, path string) {
	if !scalar.Is(field) {
		w.message(node, field.Message(), path)
		return
	}
	if url := child(node, "@type"); url != nil && scalar.TypeName(field) == "google.protobuf.Any" {
		packed, err := w.types.FindMessageByURL(url.Value)
		if err != nil {
			w.fail(url, path, "no proto file defines this @type; name its file on the command line too")
			return
		}
		if message := packed.Descriptor(); !scalar.IsWellKnown(message) && message.FullName() != "google.protobuf.Empty" {
			w.message(node, message, path, "@type")
			return
		}
	}
	if !w.parses(node, field) {
		w.fail(node, path, "expected %s", expectation(field))
	}
}

// usage is the keys of one message so far.
type usage struct {
	// keys has the key of each field, and set that of each field or oneof that has a value.
	keys, set map[protoreflect.FullName]string
}

// add records a key, and describes its conflict with an earlier one, if any.
func (u usage) add(field protoreflect.FieldDescriptor, key string, isSet bool) string {
	if earlier, ok := u.keys[field.FullName()]; ok {
		return fmt.Sprintf("%s is the same field; remove one", earlier)
	}
	if u.keys[field.FullName()] = key; !isSet {
		return ""
	}
	u.set[field.FullName()] = key
	if oneof := field.ContainingOneof(); oneof != nil {
		if earlier, ok := u.set[oneof.FullName()]; ok {
			return fmt.Sprintf("%s is set too, and the oneof %s takes one field; remove one", earlier, oneof.Name())
		}
		u.set[oneof.FullName()] = key
	}
	return ""
}

// missing spares client-only fields, so that a stripped object is still valid.
func (u usage) missing(message protoreflect.MessageDescriptor) []string {
	var names []string
	for i := range message.RequiredNumbers().Len() {
		field := message.Fields().ByNumber(message.RequiredNumbers().Get(i))
		if _, ok := u.set[field.FullName()]; !ok && !annotation.OfField(field).ClientOnly {
			names = append(names, string(field.Name()))
		}
	}
	return names
}
