package objects

import (
	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/reflect/protoreflect"

	"berth.dev/berth/internal/base/yamldoc"
	"berth.dev/berth/internal/crdgen"
)

// applyDefaults gives a message what the server would fill in before it
// validates. The document is left as it is.
func (w *walker) applyDefaults(at *place, message protoreflect.Message, seen usage) {
	name := message.Descriptor().FullName()
	// A CRD is opaque where a type repeats, so the server fills in nothing there.
	if w.open[name] > 1 {
		return
	}
	defaults, known := w.defaults[name]
	if !known {
		defaults = crdgen.DefaultsOf(message.Descriptor(), w.options)
		w.defaults[name] = defaults
	}
	for _, d := range defaults {
		_, isGiven := seen.set[d.Field.FullName()]
		// The fields of an inline message are listed too, but belong to another message.
		if isGiven || d.Field.ContainingMessage().FullName() != name {
			continue
		}
		nodes, err := yamldoc.Parse(d.JSON)
		if err != nil || len(nodes) == 0 {
			continue
		}
		moveTo(nodes[0], at.node)
		seen.add(d.Field, d.Field.TextName(), true)
		w.field(at.child(string(d.Field.FullName()), nodes[0], "."+d.Field.TextName()), message, d.Field)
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
