package objects

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/dynamicpb"

	"berth.dev/berth/internal/base/yamldoc"
	"berth.dev/berth/internal/crdgen"
	"berth.dev/berth/internal/crdgen/annotation"
	"berth.dev/berth/internal/crdgen/diag"
)

// walker checks one object and strips it. protojson stops at its first fault
// and knows no YAML positions, so the walker follows the structure itself and
// asks protojson about each value.
type walker struct {
	*validator
	file string
	// name is the object's kind and name, for messages.
	name   string
	failed bool
	// open counts the times that each message lies on the current path.
	open map[protoreflect.FullName]int
}

// place is a value in the document. The walk leaves a tree of them, in which a
// violation's path can be looked up.
type place struct {
	node *yaml.Node
	// path is spelt as the document spells it. It is empty for the root.
	path string
	// children are by a field's full name, an item's index or an entry's key.
	children map[string]*place
}

func (p *place) child(id string, node *yaml.Node, step string) *place {
	if p.children == nil {
		p.children = map[string]*place{}
	}
	p.children[id] = &place{node: node, path: p.path + step}
	return p.children[id]
}

// beside returns a place that only names a fault, such as a key.
func (p *place) beside(node *yaml.Node, step string) *place {
	return &place{node: node, path: p.path + step}
}

func (v *validator) check(file string, node *yaml.Node, root annotation.Root) {
	name := strings.TrimSpace(root.CRD.GetKind() + " " + yamldoc.Scalar(node, "metadata", "name"))
	w := &walker{validator: v, file: file, name: name, open: map[protoreflect.FullName]int{}}
	top := &place{node: node}
	message := dynamicpb.NewMessage(root.Message)
	w.message(top, message, "apiVersion", "kind", "metadata")
	// Rules would take a value that could not be read for one that is missing.
	if !w.failed {
		w.checkRules(top, message)
	}
}

func (w *walker) fail(at *place, format string, args ...any) {
	w.failed = true
	where := w.name
	if at.path != "" {
		where += ": " + strings.TrimPrefix(at.path, ".")
	}
	position := diag.Position{File: w.file, Line: at.node.Line, Column: at.node.Column}
	w.report.Errorf(position, "%s: %s", where, fmt.Sprintf(format, args...))
}

// message reads a mapping into a message, and passes over the keys in others.
func (w *walker) message(at *place, message protoreflect.Message, others ...string) {
	descriptor := message.Descriptor()
	if at.node.Kind != yaml.MappingNode {
		w.fail(at, "expected an object (%s)", descriptor.FullName())
		return
	}
	w.open[descriptor.FullName()]++
	defer func() { w.open[descriptor.FullName()]-- }()

	seen := newUsage()
	keep(at.node, func(key, value *yaml.Node) bool {
		name := keyAsJSON(key)
		if slices.Contains(others, name) {
			return true
		}
		holder, field := w.findField(message, name)
		if field == nil {
			w.unknown(at, key, descriptor)
			return name != crdgen.FakeMergeKey
		}
		isSet := !yamldoc.IsNull(value) || takesNull(field)
		if conflict := seen.add(field, name, isSet); conflict != "" {
			w.fail(at.beside(key, "."+name), "%s", conflict)
		}
		if isSet {
			w.field(at.child(string(field.FullName()), value, "."+name), holder, field)
		}
		return !annotation.OfField(field).ClientOnly
	})
	w.applyDefaults(at, message, seen)
	for _, field := range seen.missing(descriptor) {
		if !mayBeAbsent(field, at.path == "") {
			w.fail(at, "the required field %s is missing", field.Name())
		}
	}
}

// mayBeAbsent reports whether a manifest may lack a field even if it is required.
func mayBeAbsent(field protoreflect.FieldDescriptor, atRoot bool) bool {
	// The server drops status from a new object, and checks the envelope itself.
	if atRoot && (field.Name() == "status" || crdgen.IsEnvelope(field.JSONName())) {
		return true
	}
	// An object is still valid once it is stripped.
	return annotation.OfField(field).ClientOnly
}

func (w *walker) field(at *place, message protoreflect.Message, field protoreflect.FieldDescriptor) {
	switch {
	case field.IsList():
		w.list(at, message.Mutable(field).List(), field)
	case field.IsMap():
		w.entries(at, message.Mutable(field).Map(), field)
	default:
		if value := w.value(at, field); value.IsValid() {
			message.Set(field, value)
		}
	}
}

func (w *walker) list(at *place, list protoreflect.List, field protoreflect.FieldDescriptor) {
	if at.node.Kind != yaml.SequenceNode {
		w.fail(at, "expected a list")
		return
	}
	for i, node := range at.node.Content {
		item := at.child(fmt.Sprint(i), node, fmt.Sprintf("[%d]", i))
		if value := w.value(item, field); value.IsValid() {
			list.Append(value)
		}
	}
}

func (w *walker) entries(at *place, entries protoreflect.Map, field protoreflect.FieldDescriptor) {
	if at.node.Kind != yaml.MappingNode {
		w.fail(at, "expected a map")
		return
	}
	for pair := range slices.Chunk(at.node.Content, 2) {
		name := keyAsJSON(pair[0])
		step := fmt.Sprintf("[%q]", name)
		key, isKey := parseKey(field.MapKey(), name)
		if !isKey {
			w.fail(at.beside(pair[0], step), "expected a key that is %s", expectation(field.MapKey()))
			w.value(at.beside(pair[1], step), field.MapValue())
			continue
		}
		if at.children[key.String()] != nil {
			w.fail(at.beside(pair[0], step), "an earlier key means the same; remove one")
		}
		if value := w.value(at.child(key.String(), pair[1], step), field.MapValue()); value.IsValid() {
			entries.Set(key, value)
		}
	}
}
