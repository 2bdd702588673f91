package objects

import (
	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/base/yamldoc"
)

// applyDefaults gives a message what the server would fill in before it
// validates. The document is left as it is.
func (w *walker) applyDefaults(at *place, message protoreflect.Message, seen usage) {
	descriptor := message.Descriptor()
	// A CRD is opaque where a type repeats, so the server fills in nothing there.
	if w.open[descriptor.FullName()] > 1 {
		return
	}
	for i := range descriptor.Fields().Len() {
		field := descriptor.Fields().Get(i)
		_, isGiven := seen.set[field.FullName()]
		if isGiven || w.defaults.Of(field) == "" {
			continue
		}
		nodes, err := yamldoc.Parse([]byte(w.defaults.Of(field)))
		// A default of null parses to no document.
		if err != nil || len(nodes) == 0 {
			continue
		}
		moveTo(nodes[0], at.node)
		seen.add(field, field.TextName(), true)
		w.field(at.child(string(field.FullName()), nodes[0], "."+field.TextName()), message, field)
	}
}

// moveTo places a default, and all in it, at the object that lacks the field.
func moveTo(node, object *yaml.Node) {
	node.Line = object.Line
	node.Column = object.Column
	for _, child := range node.Content {
		moveTo(child, object)
	}
}
